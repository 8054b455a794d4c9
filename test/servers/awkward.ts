import { onTestFinished } from 'vitest';
import { type KeyspaceName, plantAwkward } from '../../scripts/lab/awkward.js';
import { startAwkwardCluster } from '../../scripts/lab/harm.js';
import { defaultServer } from '../../scripts/lab/programs.js';
import { during } from './helpers.js';

export const searchEnded = (exporter, resource = 'memory') =>
  exporter.scrapeUntil(
    'the search to end',
    (s) => s.all('search_progress_ratio', { resource }).some(({ labels }) => labels.state !== 'searching'),
    60_000,
  );

export async function awkward(name: KeyspaceName, build = defaultServer(), scale = 0.25) {
  const target = await startAwkwardCluster(build);
  onTestFinished(() => target.stop());
  during(await plantAwkward(target, name, scale));
  return target;
}

export const withoutScripts = (target) =>
  Promise.all(target.servers.map((node) => node.call('ACL', 'SETUSER', 'default', '-@scripting')));
