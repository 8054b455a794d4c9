// The quick part of the scoreboard: the main causes on every server, and each other scenario on one server in turn.
import { afterAll, describe, expect, test } from 'vitest';
import { mainServers } from '../../scripts/lab/programs.js';
import { type ScenarioName, SCENARIOS } from '../../scripts/lab/scenarios.js';
import { Scorer } from '../../scripts/lab/score.js';

const EVERYWHERE = ['big-key', 'hash-tag', 'hot-large-value', 'expensive-command'];
const builds = mainServers();

export function testScenarios(scenarios: Partial<typeof SCENARIOS>) {
  for (const build of builds) {
    const names = Object.entries(SCENARIOS).flatMap(([name, { notOn }], index) => {
      const able = builds.filter((one) => one.name !== notOn);
      return name in scenarios && (EVERYWHERE.includes(name) || able[index % able.length] === build) ? [name] : [];
    });
    if (names.length === 0) continue;
    describe(`on ${build.name}`, () => {
      const scorer = new Scorer(build, { isMachineShared: true });
      afterAll(() => scorer.stop());
      test.for(names)('%s', async (name) => {
        expect((await scorer.score(name as ScenarioName)).mistake).toBe('');
      });
    });
  }
}
