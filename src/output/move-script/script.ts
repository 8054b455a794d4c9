// The bash script that carries out a plan. No key name and no password appears in it.
import { type Access, parseAddress } from '../../model/address.js';
import type { Plan, SizedShard } from '../../model/plan.js';
import { ATOMIC } from './atomic.js';
import { BASICS } from './basics.js';
import { type Batch, batchMoves } from './batches.js';
import { CHECKS } from './checks.js';
import { LOOK } from './look.js';
import { RUN } from './run.js';
import { SESSIONS } from './sessions.js';
import { quoted } from './shell.js';
import { STEPS } from './steps.js';

const SHEBANG = '#!/usr/bin/env bash';
const HEADER = `${SHEBANG}
# Moves slots as planned by redis-skew-exporter. The plan is at the end. It needs redis-cli or valkey-cli.
# Export REDISCLI_AUTH for a password, and REDISCLI_USER for an ACL user that may move slots.
# Ctrl-C stops it cleanly, and it goes on when run again. It exits 0 only when every move is done.`;
const SLOTS_PER_LINE = 8;

/** The user is left out: whoever moves slots needs more rights than the account that made the plan. */
function cliWords({ tls }: Access): string[] {
  const valued = { '--cacert': tls?.caFile, '--cert': tls?.certFile, '--key': tls?.keyFile, '--sni': tls?.serverName };
  return [
    ...(tls ? ['--tls'] : []),
    ...Object.entries(valued).flatMap(([name, value]) => (value === undefined ? [] : [name, value])),
  ];
}

function nodeLine({ node, id = '', dial }: SizedShard, number: number): string {
  const { host, port } = dial ?? parseAddress(node);
  const hosts = dial?.fallbackHost ? [host, dial.fallbackHost] : [host];
  return `node ${number} ${[id, `${port}`, ...hosts].map(quoted).join(' ')}`;
}

function moveLine({ from, to, keysPerMigrate, moves }: Batch, numbers: Map<string, number>): string {
  const words = moves.map(({ slot, bytes }) => `${slot}:${Math.round(bytes)}`);
  const lines = Array.from({ length: Math.ceil(words.length / SLOTS_PER_LINE) }, (_, n) =>
    words.slice(n * SLOTS_PER_LINE, (n + 1) * SLOTS_PER_LINE).join(' '),
  );
  return `move ${numbers.get(from.node)} ${numbers.get(to.node)} ${keysPerMigrate} ${lines.join(' \\\n  ')}`;
}

/** Nothing runs before the last line, so a script that was cut short does nothing. */
export function moveScript({ shards, moves }: Pick<Plan, 'shards' | 'moves'>, access: Access): string {
  const numbers = new Map(shards.map(({ node }, number) => [node, number]));
  const plan = [
    `cli_flags=(${cliWords(access).map(quoted).join(' ')})`,
    ...shards.map(nodeLine),
    ...batchMoves(moves).map((batch) => moveLine(batch, numbers)),
    'main',
  ];
  return `${[HEADER, BASICS, LOOK, CHECKS, SESSIONS, STEPS, ATOMIC, RUN, plan.join('\n')].join('\n\n')}\n`;
}

/** For a plan without moves: it only says why. */
export function messageScript(message: string, succeeds: boolean): string {
  return `${SHEBANG}\necho ${quoted(message)}${succeeds ? '' : ' >&2\nexit 1'}\n`;
}

/** In a bash of its own, so that it can be pasted into any shell, and its `exit` does not close that shell. */
export const pasteable = (script: string): string => `(\nexec bash <<'END_OF_SCRIPT'\n${script}END_OF_SCRIPT\n)`;
