import { writeFileSync } from 'node:fs';
import { CONNECTIONS } from './boards/connections.js';
import { MEMORY } from './boards/memory.js';
import { OVERVIEW } from './boards/overview.js';
import { BANDWIDTH, CPU } from './boards/traffic.js';

/** The text of each file in grafana/dashboards/, by name. */
export function dashboardFiles(): Record<string, string> {
  return Object.fromEntries(
    [OVERVIEW, MEMORY, CPU, BANDWIDTH, CONNECTIONS].map((board) => [
      `${board.uid}.json`,
      `${JSON.stringify(board, null, 2)}\n`,
    ]),
  );
}

export function writeDashboards(): void {
  for (const [name, text] of Object.entries(dashboardFiles())) {
    writeFileSync(new URL(`dashboards/${name}`, import.meta.url), text);
  }
}
