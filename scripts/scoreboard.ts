// Scores every scenario on every server, and prints a table. docs/scoreboard.md has the rules.
// Arguments narrow it down: `npm run scoreboard -- hot-key redis-7.0`.
import { stopAll } from './lab/process.js';
import { mainServers } from './lab/programs.js';
import { type Scenario, type ScenarioName, SCENARIOS } from './lab/scenarios.js';
import { Scorer } from './lab/score.js';

const words = process.argv.slice(2);
const chosen = <T>(all: T[], nameOf: (item: T) => string): T[] => {
  const named = all.filter((item) => words.includes(nameOf(item)));
  return named.length > 0 ? named : all;
};

const builds = chosen(mainServers(), ({ name }) => name);
const scorers = builds.map((build) => new Scorer(build));
console.log(`| Scenario | ${builds.map(({ name }) => name).join(' | ')} |\n|---|${'---|'.repeat(builds.length)}`);
for (const name of chosen(Object.keys(SCENARIOS) as ScenarioName[], String)) {
  const cells: string[] = [];
  for (const [index, scorer] of scorers.entries()) {
    if ((SCENARIOS[name] as Scenario).notOn === builds[index]?.name) {
      cells.push('');
      continue;
    }
    const { mistake, seconds, share } = await scorer.score(name);
    if (mistake) process.exitCode = 1;
    cells.push(
      mistake
        ? `**${mistake}**`
        : share === undefined
          ? 'no cause'
          : `${Math.round(share * 100)}%, ${seconds.toFixed(1)} s`,
    );
  }
  console.log(`| ${name} | ${cells.join(' | ')} |`);
}
await stopAll();
