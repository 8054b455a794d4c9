// The quick part of the scoreboard: the main causes on every server, and each other scenario on one server in turn.
import { afterAll, describe, expect, test } from 'vitest';
import { mainServers } from '../../scripts/lab/programs.js';
import { type ScenarioName, SCENARIOS } from '../../scripts/lab/scenarios.js';
import { Scorer } from '../../scripts/lab/score.js';

const EVERYWHERE = ['big-key', 'hash-tag', 'hot-large-value', 'expensive-command'];
const builds = mainServers();

export function testScenarios(scenarios: Partial<typeof SCENARIOS>) {
  describe.for(builds)('$name', (build) => {
    const scorer = new Scorer(build, { isMachineShared: true });
    afterAll(() => scorer.stop());
    const names = Object.keys(SCENARIOS).filter(
      (name, index) => name in scenarios && (EVERYWHERE.includes(name) || builds[index % builds.length] === build),
    );
    test.for(names)('%s', async (name) => {
      expect((await scorer.score(name as ScenarioName)).mistake).toBe('');
    });
  });
}
