// npm run bench [-- NAME...]: times each feature through the interface that users call, on a small and a large input.
import { cpus } from 'node:os';
import { PLAIN_PI, PROGRAM } from '../support/home.ts';
import { COCKPIT_CASES } from './cases.ts';
import { median } from './measure.ts';
import { MEMORY_CASES } from './memory-cases.ts';
import { SAFETY_CASES } from './safety-cases.ts';

const CASES = { ...COCKPIT_CASES, ...SAFETY_CASES, ...MEMORY_CASES };
const RUNS = Number(process.env.BENCH_RUNS ?? 3);

async function once(measure, program, size) {
  const cleanUps = [];
  try {
    return await measure({ t: { after: (cleanUp) => cleanUps.push(cleanUp) }, program, size });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

const rounded = (value) => (value === undefined ? '' : String(Number(value.toPrecision(value < 10 ? 2 : 3))));

const names = process.argv.slice(2);
const chosen = Object.entries(CASES).filter(([name]) => names.length === 0 || names.includes(name));
if (chosen.length === 0) throw new Error(`The cases are: ${Object.keys(CASES).join(', ')}`);

console.log('| Figure | Input | custom-pi | Pi | Ratio |\n|---|---|--:|--:|--:|');
for (const [, { sizes = [undefined], unit = '', againstPi = false, runs = RUNS, measure }] of chosen) {
  for (const size of sizes) {
    const samples = { ours: [], pi: [] };
    for (let run = 0; run < runs; run++) {
      samples.ours.push(await once(measure, PROGRAM, size));
      if (againstPi) samples.pi.push(await once(measure, PLAIN_PI, size));
    }
    for (const figure of Object.keys(samples.ours[0])) {
      const [ours, pi] = [samples.ours, samples.pi].map((all) => median(all.map((sample) => sample[figure])));
      const input = size === undefined ? '' : `${size.toLocaleString('en')} ${unit}`;
      console.log(`| ${[figure, input, rounded(ours), rounded(pi), pi ? (ours / pi).toFixed(2) : ''].join(' | ')} |`);
    }
  }
}
console.log(`\nMedians of ${RUNS}. ${cpus().length} cores (${cpus()[0].model}), Node ${process.versions.node}.`);
