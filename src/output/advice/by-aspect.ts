// The advice where the node itself is to blame. Moving slots helps with none of these.
import type { Aspect } from '../../model/subject.js';
import type { Advice } from './words.js';

export const BY_ASPECT = {
  scripts: {
    remedyName: 'check_node',
    remedy: 'Have the client pass values in ARGV, and not in the text of its scripts.',
    forNow: 'SCRIPT FLUSH ASYNC frees the memory, but run it only if every client loads a script again after NOSCRIPT.',
    forGood: 'Pass keys and values in KEYS and ARGV, so that the text of a script stays the same.',
  },
  tracking: {
    remedyName: 'check_node',
    remedy: 'Lower tracking-table-max-keys, or have clients cache fewer keys.',
    forNow: 'Lower `tracking-table-max-keys`. Clients are then told to forget the keys that no longer fit.',
    forGood: 'Have clients track fewer keys, with OPTIN, or by prefix with BCAST.',
  },
  cluster_links: {
    remedyName: 'check_node',
    remedy: 'Messages wait for a slow node. CLUSTER LINKS shows which.',
    forNow: 'Find the node that does not read by send-buffer-used in CLUSTER LINKS, and check its CPU and network.',
    forGood:
      'Publish less, or with SPUBLISH. `cluster-link-sendbuf-limit` caps the buffer, and drops the messages in it.',
  },
  orphaned_keys: {
    remedyName: 'check_node',
    remedy:
      'They lie in slots that it does not own. Run redis-cli --cluster check, and keep them until you know that they are copies.',
    forNow:
      'Run `redis-cli --cluster check` to see whether a move is half done. Save a backup of this node: no other may have these keys.',
    forGood:
      'Move a slot only with its keys. Restore what the owner lacks from the backup before you rebuild this node.',
  },
  version: {
    remedyName: 'check_node',
    remedy: 'It runs another version than its peers. Bring all nodes to the same one.',
    forNow: 'Nothing is wrong with the data. Check that this node has room until it is upgraded.',
    forGood: 'Run the same version on every node.',
  },
  replicas: {
    remedyName: 'check_node',
    remedy: 'It feeds more replicas than its peers. Give each primary the same number.',
    forNow: 'Check whether this shard needs its extra replicas, for reads or for failover.',
    forGood: 'Give each primary the same number, with CLUSTER REPLICATE.',
  },
  speed: {
    remedyName: 'check_node',
    remedy: 'The same commands take longer here. Check its machine and its config.',
    forNow: 'Compare its machine with the peers’: instance type, CPU limits, steal time, and what else runs on it.',
    forGood: 'Run every node on the same kind of machine, with the same config.',
  },
} satisfies Record<Aspect, Advice>;
