import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Those that take a minute or more, longest first. One that began late would run alone at the end. */
const LONG_FILES = [
  'awkward',
  'scoreboard-load',
  'scoreboard-memory',
  'access',
  'holds',
  'alerts',
  'scoreboard-field',
  'scoreboard-libraries',
  'steady',
  'scoreboard-clients',
  'scoreboard-nodes',
  'harmless',
  'ratios',
  'commands',
  'true-alerts',
  'slot-moves',
  'trials',
].map((name) => `test/servers/${name}.test.ts`);

function rankOf({ moduleId }: TestSpecification): number {
  const rank = LONG_FILES.findIndex((file) => moduleId.endsWith(file));
  if (rank >= 0) return rank;
  return LONG_FILES.length + Number(!/test\/(servers|deploy)\/|(live|timing|append-only)\.test/.test(moduleId));
}

/** Vitest's own order needs the durations of an earlier run, which a fresh clone lacks. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}
