import { dirname, join } from 'node:path';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll } from 'vitest';
import { program } from '../../scripts/lab/programs.js';

export const PHONE = { viewport: { width: 360, height: 740 } };

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

export async function newPage(options = {}) {
  const executablePath = program('chromium');
  // Without a font no text is laid out. On a machine that has none, Debian's are unpacked beside the launcher.
  const env = { ...process.env, XDG_DATA_HOME: join(dirname(executablePath), 'usr', 'share') };
  browser ??= chromium.launch({ executablePath, env });
  return (await browser).newPage(options);
}

/** The bars of one chart as they are drawn. */
export function barsOf(page: Page, title: string) {
  return page
    .locator('figure', { hasText: title })
    .locator('.shard')
    .evaluateAll((rows) =>
      rows.map((row) => ({
        shard: row.querySelector('span').textContent,
        pastLine:
          row.querySelector('rect').getBoundingClientRect().right >
          row.querySelector('line').getBoundingClientRect().right,
        marked: row.classList.contains('bad'),
      })),
    );
}

/** The page and the tables, where they would have to be scrolled sideways. */
export function overflowing(page: Page) {
  return page
    .locator('html, .scroll')
    .evaluateAll((boxes) =>
      boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.innerText.slice(0, 40)),
    );
}
