import { availableServers, condaProgram, program } from '../scripts/lab/programs.js';

/** Installs everything once, before parallel workers could race to do it. */
export default function install() {
  availableServers();
  for (const name of ['prometheus', 'alertmanager', 'chromium', 'systemd-analyze'] as const) program(name);
  for (const name of ['kustomize', 'docker-compose'] as const) condaProgram(name);
}
