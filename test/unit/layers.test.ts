import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Child, scratchFolder } from '../../scripts/lab/process.js';
import { ROOT } from '../../scripts/lab/programs.js';

const MAY_IMPORT = {
  app: 'output monitor search analysis probes rdb redis config model',
  output: 'model',
  monitor: 'search analysis probes redis config model',
  search: 'analysis probes model',
  analysis: 'model',
  probes: 'redis model',
  rdb: 'model',
  redis: 'config model',
  config: 'model',
  model: '',
};
const FORMS = {
  value: (path) => `import { it } from '${path}';\nexport const own = it;\n`,
  type: (path) => `import type { It } from '${path}';\nexport type Own = It;\n`,
  export: (path) => `export { it } from '${path}';\n`,
  dynamic: (path) => `export const own = await import('${path}');\n`,
};

test('the linter refuses every import against the layers, of types too, and no other', async () => {
  const layers = Object.keys(MAY_IMPORT);
  expect(readdirSync('src').toSorted()).toEqual([...layers, 'main.ts'].toSorted());
  const folder = scratchFolder();
  cpSync('.oxlintrc.json', join(folder, '.oxlintrc.json'));
  const forbidden = [];
  for (const [layer, allowed] of Object.entries(MAY_IMPORT)) {
    mkdirSync(join(folder, 'src', layer, 'deep'), { recursive: true });
    for (const other of layers) {
      for (const [form, write] of Object.entries(FORMS)) {
        const file = `src/${layer}/deep/${other}-${form}.ts`;
        writeFileSync(join(folder, file), write(`../../${other}/some/file.js`));
        if (other !== layer && !allowed.includes(other)) forbidden.push(file);
      }
    }
  }
  const linter = new Child(join(ROOT, 'node_modules/.bin/oxlint'), ['--format=json'], { cwd: folder });
  expect(await linter.exited).toBe(1);
  expect(
    JSON.parse(linter.stdout)
      .diagnostics.map(({ filename }) => filename)
      .toSorted(),
  ).toEqual(forbidden.toSorted());
});
