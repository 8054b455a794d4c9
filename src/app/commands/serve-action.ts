import type { ClusterConfig } from '../../config/cluster.js';
import type { WebConfig } from '../../config/web-file.js';
import { messageOf, UserError } from '../../model/errors.js';
import type { KeyNameStyle } from '../../model/keys/name.js';
import { Fleet } from '../fleet.js';
import { clusterAt, clustersIn } from '../from-flags.js';
import { listen, type ListenAddress } from '../http/server.js';
import { serviceLog } from '../log.js';
import { settingsFrom, type WatchFlags } from '../shared-flags.js';
import { exitOn } from '../signals.js';

export interface ServeFlags extends WatchFlags {
  'redis.addr'?: string;
  'cluster.name'?: string;
  'web.listenAddress': ListenAddress;
  'web.config.file'?: string;
  'rate.window': number;
  keyNames: KeyNameStyle;
}

const WEB_REREAD_MS = 60_000;

async function readClusters(flags: ServeFlags): Promise<ClusterConfig[]> {
  const { 'redis.addr': seeds, 'config.file': file, 'cluster.name': name } = flags;
  if (file === undefined) {
    if (seeds) return [clusterAt(seeds, flags, name)];
    throw new UserError('No cluster to watch. Give --redis.addr redis://HOST:PORT or --config.file FILE; see --help.');
  }
  if ((seeds ?? name) !== undefined)
    throw new UserError('--config.file names the clusters. Leave out --redis.addr and --cluster.name.');
  return clustersIn(file, flags);
}

async function readWeb({ 'web.config.file': file }: ServeFlags): Promise<WebConfig | undefined> {
  return file === undefined ? undefined : (await import('../../config/web-file.js')).readWebFile(file);
}

export async function serve(flags: ServeFlags): Promise<void> {
  const log = serviceLog(flags['log.level']);
  const { keyNames } = flags;
  const fleet = new Fleet(settingsFrom(flags, flags['rate.window']), log, keyNames);
  exitOn({ SIGTERM: 0, SIGINT: 0 }, () => fleet.close());
  const [clusters, web] = [await readClusters(flags), await readWeb(flags)];
  let reloadSucceeded = (flags['config.file'] ?? flags['web.config.file']) === undefined ? undefined : true;
  const options = { fleet, keyNames, log, reloadSucceeded: () => reloadSucceeded };
  const server = await listen(flags['web.listenAddress'], web, options);
  fleet.configure(clusters);

  const reloadWeb = async (): Promise<void> => {
    const next = await readWeb(flags);
    if (next) await server.reconfigure(next);
  };
  const reload = async (): Promise<void> => {
    try {
      const next = await readClusters(flags);
      await reloadWeb();
      fleet.configure(next);
      reloadSucceeded = true;
      log.info('Reloaded the config.');
    } catch (error) {
      reloadSucceeded = false;
      log.error(`Keeping the old config, since the new one is bad. ${messageOf(error)}`);
    }
  };
  process.on('SIGHUP', () => void reload());
  // Certificates are renewed by tools that send no signal.
  if (web?.tls)
    setInterval(() => void reloadWeb().catch((error: unknown) => log.error(messageOf(error))), WEB_REREAD_MS);
  log.info(`Serving metrics and the report at ${server.url}`);
}
