// A few seeds of the blind trial. `npm run trials` runs hundreds.
import { expect, test } from 'vitest';
import { runTrial } from '../../scripts/lab/trials/trial.js';

test.for([3, 7, 8])('seed %i gets the right culprit, and no innocent one', async (seed) => {
  // On a shared machine, a server's CPU says more about its neighbours than about itself.
  const trial = await runTrial(seed, ['--floor.cpu', '1']);
  expect(trial, JSON.stringify(trial)).toMatchObject({ innocents: [], bystanders: [], isTopRight: true });
});
