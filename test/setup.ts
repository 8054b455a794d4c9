import fc from 'fast-check';
import { afterAll } from 'vitest';
import { stopAll } from '../scripts/lab/process.js';

fc.configureGlobal({ seed: 5460 });
afterAll(stopAll);
