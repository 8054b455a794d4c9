// The CPU and bandwidth dashboards. Clients may read from replicas, so a shard's figure is its busiest node's.
import { RESOURCES } from '../../src/model/resources.js';
import { board } from '../board.js';
import { graph } from '../panels.js';
import { byShard, ofCluster, rate, viaNodes } from '../promql.js';
import { BYTES_A_SECOND, COMMAND, CORES, COUNT, nameColumn } from './columns.js';
import { leadingRows, topTable } from './resource.js';

const CORES_USED = byShard(ofCluster(RESOURCES.cpu.metrics.value));
const COMMANDS = viaNodes('all', rate('redis_skew_node_commands_total'));
const BYTES_IN = viaNodes('all', rate('redis_skew_node_network_receive_bytes_total'));
const BYTES_OUT = viaNodes('all', rate('redis_skew_node_network_transmit_bytes_total'));

const KEY_AND_COMMAND = [nameColumn('Key', 'key'), COMMAND];
const NO_HOT_KEYS = 'None. Traffic is sampled only on a skewed shard.';

const hotKeysByCpu = topTable(
  {
    title: 'Hot keys',
    description:
      "The keys that take the most CPU on shards with CPU or bandwidth skew, estimated from short samples. A key matters when its cores are near the shard's excess.",
    empty: NO_HOT_KEYS,
  },
  'all',
  KEY_AND_COMMAND,
  [['Cores', 'redis_skew_hot_key_cpu_cores', CORES]],
);

const commandTime = topTable(
  {
    title: 'Time by command',
    description:
      "Each shard's costliest commands, in cores. A command that is far ahead on one shard is an expensive command. Cheap commands show little here, since most of their cost lies in the network.",
    empty: 'No time by command is reported.',
  },
  'all',
  [COMMAND],
  [['Cores', 'redis_skew_command_cpu_cores', CORES]],
);

const cores = graph(
  {
    title: 'Cores by shard',
    description:
      "The main thread of each shard's busiest node. It cannot pass one core, and latency climbs as it gets near.",
  },
  'none',
  CORES_USED,
);

const commands = graph(
  {
    title: 'Commands a second by shard',
    description:
      "More CPU with more commands points to a hot key; with as many as the others, to an expensive command. The exporter's own commands count too, mostly on a skewed shard.",
  },
  'ops',
  COMMANDS,
);

export const CPU = board('cpu', 'Which shard works too hard, and the keys or commands behind it.', [
  ...leadingRows({
    resource: 'cpu',
    shardColumns: [
      { heading: 'Cores', expr: CORES_USED, look: CORES },
      { heading: 'Commands/s', expr: COMMANDS, look: { ...COUNT, 'custom.width': 120 } },
    ],
    shardHint: "The node is the shard's busiest, which may be a replica.",
  }),
  { height: 8, panels: [hotKeysByCpu, commandTime] },
  { height: 8, panels: [cores, commands] },
]);

const hotKeysByBytes = topTable(
  {
    title: 'Keys and commands behind the traffic',
    description:
      'The keys that move the most bytes on shards with CPU or bandwidth skew, estimated from short samples. Many bytes for little CPU means large values, read or written whole.',
    empty: NO_HOT_KEYS,
  },
  'all',
  KEY_AND_COMMAND,
  [
    ['Bandwidth', 'redis_skew_hot_key_bandwidth_bytes_per_second', BYTES_A_SECOND],
    ['Cores', 'redis_skew_hot_key_cpu_cores', CORES],
  ],
);

const bytesIn = graph(
  {
    title: 'Bytes in by shard',
    description:
      'What clients send, without replication. One line above the others means writes to one key or tag, or very many requests for it.',
  },
  'binBps',
  BYTES_IN,
);

const bytesOut = graph(
  {
    title: 'Bytes out by shard',
    description:
      'What clients are sent, without replication. One line above the others means that a hot or large key is being read.',
  },
  'binBps',
  BYTES_OUT,
);

export const BANDWIDTH = board(
  'bandwidth',
  'Which shard moves too many bytes, and the keys and commands behind them.',
  [
    ...leadingRows({
      resource: 'bandwidth',
      shardColumns: [
        { heading: 'In', expr: BYTES_IN, look: BYTES_A_SECOND },
        { heading: 'Out', expr: BYTES_OUT, look: BYTES_A_SECOND },
      ],
      shardHint: 'Mostly out means reads, and mostly in means writes.',
    }),
    { height: 7, panels: [hotKeysByBytes] },
    { height: 8, panels: [bytesIn, bytesOut] },
  ],
);
