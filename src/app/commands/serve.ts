import { type Command, Option } from 'commander';
import { parseAddress } from '../../model/address.js';
import { UserError } from '../../model/errors.js';
import { KEY_NAME_STYLES } from '../../model/keys/name.js';
import { choice, command, durationBetween, flag } from '../flags.js';
import type { ListenAddress } from '../http/server.js';
import { watchFlags } from '../shared-flags.js';
import type { ServeFlags } from './serve-action.js';

const EXAMPLES = `
Examples:
  redis-skew-exporter --redis.addr redis://10.0.0.1:6379
  REDIS_PASSWORD=... redis-skew-exporter --redis.addr rediss://a.example:6379,rediss://b.example:6379 --cluster.name orders
  redis-skew-exporter --config.file clusters.yml --web.listen-address :10121`;

function parseListenAddress(text: string): ListenAddress {
  const { host, port } = parseAddress(text.replace(/^:/, 'any:'), { lowestPort: 0 });
  return { host: text.startsWith(':') ? undefined : host, port };
}

export function serveCommand(): Command {
  const options = [
    new Option('--redis.addr <url>', 'a node of the cluster; several with commas').env('REDIS_ADDR'),
    new Option('--cluster.name <name>', 'the redis_cluster label (default: the first seed’s host:port)'),
    ...watchFlags('0.02'),
    flag('--web.listen-address <address>', 'where to serve', parseListenAddress, '127.0.0.1:10121').env(
      'WEB_LISTEN_ADDRESS',
    ),
    new Option('--web.config.file <file>', 'TLS and basic auth, in exporter-toolkit’s format'),
    flag('--rate.window <duration>', 'the time that rates trail over', durationBetween('200ms', '1h'), '60s'),
    choice('--key-names <style>', 'how keys appear in metrics, the log and the page', KEY_NAME_STYLES),
  ];
  const serve = command('serve', 'watch clusters and export their metrics (the default command)', EXAMPLES, options);
  return serve.allowExcessArguments().action(async (flags: ServeFlags) => {
    // As the default command, it also gets whatever is no command.
    if (serve.args.length > 0)
      throw new UserError('Unknown command. See --help for the commands; serve takes its URL with --redis.addr.');
    const addressIsFromEnvironment = serve.getOptionValueSource('redis.addr') === 'env';
    const chosen =
      flags['config.file'] !== undefined && addressIsFromEnvironment ? { ...flags, 'redis.addr': undefined } : flags;
    (await import('../heap.js')).keepHeapSmall();
    await (await import('./serve-action.js')).serve(chosen);
  });
}
