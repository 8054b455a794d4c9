// The shell commands that carry out a plan. No key name and no password appears in them.
import { parseAddress } from '../config/address.js';
import type { Access } from '../config/cluster.js';
import type { Move } from '../plan/moves.js';
import type { SurveyedShard } from '../plan/survey.js';

/** Commands on several keys of a slot may get TRYAGAIN while it is open, so only a few are open at a time. */
const SLOTS_AT_A_TIME = 32;

const quoted = (word: string): string => (/^[\w./:@=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** The user is left out: whoever moves slots needs more rights than the account that made the plan. */
function cliWords({ tls }: Access): string[] {
  const valued = { '--cacert': tls?.caFile, '--cert': tls?.certFile, '--key': tls?.keyFile, '--sni': tls?.serverName };
  return [
    ...(tls ? ['--tls'] : []),
    ...Object.entries(valued).flatMap(([name, value]) => (value === undefined ? [] : [name, value])),
  ];
}

function nodeWords({ node, id = '' }: SurveyedShard): string {
  const { host, port } = parseAddress(node);
  return [host, `${port}`, id].map(quoted).join(' ');
}

/**
 * `redis-cli --cluster reshard` cannot be told which slots to take. So the slots are opened by hand, and
 * `--cluster fix` finishes them: it moves keys of any name, and tells every primary.
 */
export function moveCommands(moves: Move[], access: Access): string[] {
  const routes = new Map<string, number[]>();
  for (const { from, to, slot } of moves) {
    const route = `from ${nodeWords(from)}; to ${nodeWords(to)}`;
    routes
      .set(route, routes.get(route) ?? [])
      .get(route)
      ?.push(slot);
  }
  const batches = [...routes].flatMap(([route, slots]) => [
    route,
    ...Array.from(
      { length: Math.ceil(slots.length / SLOTS_AT_A_TIME) },
      (_, n) => `move ${slots.slice(n * SLOTS_AT_A_TIME, (n + 1) * SLOTS_AT_A_TIME).join(' ')}`,
    ),
  ]);
  return [
    '(',
    'set -e',
    `cli() { ${['redis-cli', '-e', ...cliWords(access).map(quoted)].join(' ')} "$@"; }`,
    'from() { from_host=$1 from_port=$2 from_id=$3; }',
    'to() { to_host=$1 to_port=$2 to_id=$3; }',
    'move() {',
    '  for slot; do',
    '    cli -h "$to_host" -p "$to_port" cluster setslot "$slot" importing "$from_id" >/dev/null',
    '    cli -h "$from_host" -p "$from_port" cluster setslot "$slot" migrating "$to_id" >/dev/null',
    '  done',
    '  cli --cluster fix "$from_host:$from_port" </dev/null',
    '}',
    ...batches,
    ')',
  ];
}
