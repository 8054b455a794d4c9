import type { KeysReport } from '../../model/keys-report.js';
import { nodesToScan } from '../../monitor/scans.js';
import { reportKeys } from '../../search/full-scan.js';
import type { ConnectionFlags } from '../flags.js';
import { visitCluster } from './one-shot.js';

export function scanLive(target: string, flags: ConnectionFlags & { node?: string; top: number }): Promise<KeysReport> {
  return visitCluster(target, flags, {}, ({ watcher, progress, interrupt }) =>
    reportKeys(nodesToScan(watcher.roster, flags.node), flags.top, {
      interrupt,
      onProgress: (done) => progress.update(done, 'Scanning'),
    }),
  );
}
