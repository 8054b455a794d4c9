// A node's totals beside its peers', without the commands whose cost is part of something else.
import { isCompanion, isGreeting, isPublish, isScript, takesKeys } from '../../model/commands.js';
import { largest, median, sumOf } from '../../model/compare.js';
import type { Evidence, NodeEvidence } from '../../model/evidence.js';
import type { Counter } from '../../model/reading.js';
import { CALLS_PER_CONNECTION, FEWEST_BYTES_PER_CALL, FLOOD_OF_COMPANIONS, MOST_CALLS_IN_SCRIPT } from '../tuning.js';
import { Model, NONE, totalOf, type Totals, type Work } from './model.js';

/** Of several nodes, the median of each figure. */
export function totalsOf(nodes: NodeEvidence[]): Totals {
  const rate = (counter: Counter): number => median(nodes.flatMap(({ rates }) => rates.get(counter) ?? []));
  const known = nodes.flatMap(({ commands }) => commands ?? []);
  const commands = Array.from(new Set(known.flatMap((rates) => [...rates.keys()])), (command) => {
    const of = (field: 'calls' | 'seconds'): number => median(known.map((rates) => rates.get(command)?.[field] ?? 0));
    return [command, { calls: of('calls'), seconds: of('seconds') }] as const;
  });
  return {
    cpu: rate('cpuSeconds'),
    bytesIn: rate('bytesIn'),
    bytesOut: rate('bytesOut'),
    connections: rate('connections'),
    misses: rate('misses'),
    redirects: rate('redirects'),
    changes: rate('changes'),
    commands: new Map(commands),
  };
}

/** With every command as the server counts it. */
export const wholeModelOf = ({ node, peers }: Evidence): Model => new Model(totalsOf([node]), totalsOf(peers));

/** Sent along with other calls, or on each new connection. A flood of PINGs alone stays what it is. */
function companionsOf(model: Model): string[] {
  const names = [...model.own.commands.keys()];
  const keyedCalls = sumOf(names.filter(takesKeys), (name) => model.extra(name).calls);
  const greetings = (3 * model.connecting.calls) / CALLS_PER_CONNECTION;
  return names.filter(
    (name) =>
      (isCompanion(name) && model.extra(name).calls <= FLOOD_OF_COMPANIONS * keyedCalls) ||
      (isGreeting(name) && model.extra(name).calls < greetings),
  );
}

/**
 * Commandstats counts what a script runs both under the script and by itself. Where the script is cheap, the commands
 * with keys stay, since their calls lead to the key.
 */
function commandsInScripts(model: Model): string[] {
  const names = [...model.own.commands.keys()];
  const scripts = totalOf(names.filter(isScript).map((name) => model.extra(name)));
  const isCheap = !names.some((name) => isScript(name) && model.extra(name).calls > 0 && model.isExpensive(name));
  const mostSent = model.surplus('bytesIn') / FEWEST_BYTES_PER_CALL;
  let timeLeft = scripts.seconds;
  return largest(names, (name) => model.extra(name).seconds).filter((name) => {
    const { calls, seconds } = model.extra(name);
    const mayBeSent = calls > scripts.calls * MOST_CALLS_IN_SCRIPT && calls <= mostSent;
    if (isScript(name) || (isCheap && takesKeys(name)) || calls < scripts.calls / 2 || mayBeSent) return false;
    if (seconds >= timeLeft) return false;
    timeLeft -= seconds;
    return true;
  });
}

/** The overhead of the commands that are left out falls on the calls that they come with. */
export function modelOf(whole: Model, delivering?: Work): Model {
  const commands = new Map([...whole.own.commands].filter(([name]) => !delivering || !isPublish(name)));
  const bytesOut = Math.max(0, whole.own.bytesOut - (delivering?.bytes ?? 0));
  for (const name of commandsInScripts(whole)) commands.set(name, whole.peers.commands.get(name) ?? NONE);
  for (const name of companionsOf(whole)) commands.delete(name);
  return new Model(
    { ...whole.own, bytesOut, commands: new Map([...commands].filter(([, { calls }]) => calls > 0)) },
    whole.peers,
    delivering,
  );
}
