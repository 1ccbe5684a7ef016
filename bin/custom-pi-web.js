#!/usr/bin/env node
require('../scripts/bootstrap/launch.cjs').launch('custom-pi-web');
