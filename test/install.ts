import { availableServers, program } from '../scripts/lab/programs.js';

/** Installs everything once, before parallel workers could race to do it. */
export default function install() {
  availableServers();
  for (const name of ['prometheus', 'alertmanager', 'chromium'] as const) program(name);
}
