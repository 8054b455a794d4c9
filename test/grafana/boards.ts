import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/lab/programs.js';

const FOLDER = join(ROOT, 'grafana', 'dashboards');

export const committedFiles = Object.fromEntries(
  readdirSync(FOLDER).map((name) => [name, readFileSync(join(FOLDER, name), 'utf8')]),
);

/** The committed dashboards, by the last word of their uid. */
export const boards = Object.fromEntries(
  Object.values(committedFiles)
    .map((text) => JSON.parse(text))
    .map((board) => [board.uid.replace('redis-skew-', ''), board]),
);

export function panelOf(board: string, title: string) {
  const panel = boards[board].panels.find((candidate) => candidate.title === title);
  if (!panel) throw new Error(`The ${board} dashboard has no panel "${title}"`);
  return panel;
}
