import manifest from '../../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;
export const PI_VERSION: string = manifest.dependencies['@earendil-works/pi-coding-agent'];
