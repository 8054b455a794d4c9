// The advice for the expensive commands that have a known replacement.
import { isScript, isTopologyRequest } from '../../model/commands.js';
import type { Advice } from './words.js';

const BY_COMMAND = {
  topology: {
    remedyName: 'fix_client',
    remedy: 'Have the client ask for the topology less often, and of a node at random.',
    forNow: 'Have the client refresh the topology less often, and ask a node at random.',
    forGood: 'Share one cluster client in each process, and refresh only after MOVED or a failure.',
  },
  keys: {
    remedyName: 'smaller_requests',
    remedy: 'Use SCAN in place of KEYS, or keep an index of the names.',
    forNow: 'Call KEYS less often: each call goes over every key of the node.',
    forGood: 'Use SCAN, or keep the names in a set. Disable KEYS in the ACL only once no application needs it.',
  },
  scan: {
    remedyName: 'smaller_requests',
    remedy: 'Lower its COUNT, and pause between calls.',
    forNow: 'Lower its COUNT, and pause between calls.',
    forGood: 'Keep an index of what the scans look for.',
  },
  whole: {
    remedyName: 'smaller_requests',
    remedy: 'Ask only for the fields or members that are needed.',
    forNow: 'Read it whole less often.',
    forGood: 'Ask only for the fields or members that are needed, as with HMGET or SISMEMBER, or read it in pages.',
    isPinned: true,
  },
  range: {
    remedyName: 'smaller_requests',
    remedy: 'Ask for a shorter range.',
    forNow: 'Ask for a shorter range, or less often.',
    forGood: 'Read it in pages, and only those that are needed.',
    isPinned: true,
  },
  script: {
    remedyName: 'smaller_requests',
    remedy: 'Have the script do less in each call, or call it less often.',
    forNow: 'Call the script less often.',
    forGood: 'Have it do less in each call. Take out only steps that need not be atomic with the rest.',
    isPinned: true,
  },
  publish: {
    remedyName: 'fix_client',
    remedy: 'Spread the publishers over the nodes.',
    forNow: 'Connect some of the publishers to other nodes, since any node takes PUBLISH.',
    forGood: 'Have each client pick its node at random, or use SPUBLISH from Redis 7.0 on.',
  },
} satisfies Record<string, Advice>;

export function adviceForCommand(command: string): Advice | undefined {
  if (isTopologyRequest(command)) return BY_COMMAND.topology;
  if (isScript(command)) return BY_COMMAND.script;
  if (command === 'keys' || command === 'publish') return BY_COMMAND[command];
  if (/^[hsz]?scan$/.test(command)) return BY_COMMAND.scan;
  if (/^(hgetall|hkeys|hvals|smembers)$/.test(command)) return BY_COMMAND.whole;
  return /^[lxz](rev)?range/.test(command) ? BY_COMMAND.range : undefined;
}
