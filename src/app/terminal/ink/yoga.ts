// Stands in for `yoga-layout`, whose top-level await a CommonJS chunk cannot hold. Call `load` before importing Ink.
import { loadYoga, type Yoga } from 'yoga-layout/load';

const yoga = {} as Yoga;

export async function load(): Promise<void> {
  Object.assign(yoga, await loadYoga());
}

export default yoga;
