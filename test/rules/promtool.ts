import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { Child, scratchFolder } from '../../scripts/lab/process.js';
import { program } from '../../scripts/lab/programs.js';
import { type Sample, selector } from './scrapes.js';

export async function run(tool: 'promtool' | 'amtool', args: string[], cwd?: string) {
  const child = new Child(program(tool), args, { cwd });
  return { status: await child.exited, output: child.stdout + child.stderr };
}

/** Runs one group of promtool's unit tests. Its complaints are the output, which is empty on success. */
export async function testRules(rules: string, evaluationInterval: string, test: object): Promise<string> {
  const folder = scratchFolder();
  const file = { rule_files: ['rules.yml'], evaluation_interval: evaluationInterval, tests: [test] };
  writeFileSync(join(folder, 'rules.yml'), rules);
  writeFileSync(join(folder, 'test.yml'), stringify(file, { lineWidth: 0 }));
  const { status, output } = await run('promtool', ['test', 'rules', 'test.yml'], folder);
  return status === 0 ? '' : `promtool ended with ${status}: ${output}`;
}

/** promtool's notation for a list of scrapes. As in Prometheus, a series that vanishes gets one stale marker. */
export function inputSeries(scrapes: Sample[][]) {
  const columns = new Map<string, (number | undefined)[]>();
  scrapes.forEach((samples, index) => {
    for (const [name, labels, value] of samples) {
      const series = selector(name, labels);
      if (!columns.has(series)) columns.set(series, []);
      columns.get(series)![index] = value;
    }
  });
  return [...columns].map(([series, values]) => ({
    series,
    values: Array.from(
      { length: values.length + 1 },
      (_, index) => values[index] ?? (values[index - 1] === undefined ? '_' : 'stale'),
    ).join(' '),
  }));
}
