import { FULL } from '../../src/model/limits.js';
import { board } from '../board.js';
import { againstLimit, graph, ratioGraph } from '../panels.js';
import { byShard, ofCluster, rate, viaNodes } from '../promql.js';
import { table } from '../table.js';
import { BYTES, COUNT, nameColumn, SHARD } from './columns.js';
import { leadingRows, topTable } from './resource.js';

const USED = viaNodes('primary', ofCluster('redis_skew_node_memory_used_bytes'));
const KEYS = viaNodes('primary', ofCluster('redis_skew_node_keys'));

const top = leadingRows({
  resource: 'memory',
  shardColumns: [
    { heading: 'Used', expr: USED, look: BYTES },
    { heading: 'Keys', expr: KEYS, look: COUNT },
    {
      heading: 'Slots',
      expr: viaNodes('primary', ofCluster('redis_skew_node_slots')),
      look: { ...COUNT, 'custom.width': 70 },
    },
  ],
  shardHint:
    'More memory with even keys points to a big key. More keys with even slots points to a hash tag. More slots calls for a rebalance. If every shard is full, see Crowding below.',
});

const largestKeys = topTable(
  {
    title: 'Largest keys',
    description:
      'The keys of 1 MiB or more that samples and searches have come across on the primaries, and culprits; it is no full ranking. The length is known for keys that were named as a cause.',
    empty: 'No key of 1 MiB or more has been seen.',
  },
  'primary',
  [nameColumn('Key', 'key'), { heading: 'Type', label: 'key_type', look: { 'custom.width': 80 } }],
  [
    ['Size', 'redis_skew_big_key_bytes', BYTES],
    ['Length', 'redis_skew_big_key_elements', COUNT],
  ],
);

const hashTags = topTable(
  {
    title: 'Heaviest hash tags',
    description:
      "Estimates for keys that share a {tag}, and so a slot. A tag matters when its size is near its shard's excess.",
    empty: 'No heavy hash tag has been seen.',
  },
  'primary',
  [nameColumn('Tag', 'tag')],
  [
    ['Size', 'redis_skew_hash_tag_bytes', BYTES],
    ['Keys', 'redis_skew_hash_tag_keys', COUNT],
  ],
);

const used = graph(
  {
    title: 'Used memory by shard',
    description:
      "Each primary's used_memory. A step is a bulk write; one line that climbs alone is a key or tag that grows without bound.",
  },
  'bytes',
  USED,
);

const fullness = graph(
  {
    title: 'Share of maxmemory by shard',
    description:
      'From the dashed line a shard counts as full, and soon evicts or refuses writes. The cluster has only as much room as its highest line.',
    empty: 'No maxmemory is set.',
  },
  'percentunit',
  byShard(ofCluster('redis_skew_shard_fullness_ratio')),
).axisSoftMax(1);

const keys = graph(
  {
    title: 'Keys by shard',
    description:
      'If the skewed shard has as many keys as the others, look for a big key. If it has more, look for a hash tag. In a full cache it has fewer.',
  },
  'short',
  KEYS,
);

const keySizes = table({
  title: 'Sampled key sizes',
  description:
    "Sizes in a random sample of each primary's keys. A higher mean or 99th percentile means that many keys are larger there. A sample seldom meets one giant key.",
  empty: 'No keys have been sampled yet.',
  columns: [
    SHARD,
    ...Object.entries({ Mean: 'mean', Median: 'p50', '99th percentile': 'p99', Largest: 'max' }).map(
      ([heading, stat]) => ({
        heading,
        expr: viaNodes('primary', ofCluster('redis_skew_node_sampled_key_size_bytes', `stat="${stat}"`)),
        look: { unit: 'bytes' } as const,
      }),
    ),
  ],
  sortBy: ['Mean'],
});

const evictions = graph(
  {
    title: 'Evictions by shard',
    description:
      'Keys evicted a second. One line above the others means that this shard drops keys which the others would have room for.',
  },
  'ops',
  viaNodes('primary', rate('redis_skew_node_evicted_keys_total')),
).axisSoftMax(1);

const refusals = graph(
  {
    title: 'OOM errors by shard',
    description: 'Commands refused a second for lack of memory. Anything above zero is a write that a client lost.',
  },
  'ops',
  viaNodes('primary', rate('redis_skew_node_oom_errors_total')),
).axisSoftMax(1);

const crowding = ratioGraph(
  {
    title: 'Crowding by shard',
    description:
      'When every shard is full, memory cannot differ, and this stands in for the ratio: how much more a shard evicts than its peers, or how many more keys they hold.',
    empty: 'Shown only while every shard is full.',
  },
  byShard(ofCluster('redis_skew_shard_crowding_ratio')),
);

export const MEMORY = board('memory', 'Which shard holds too much, and the keys or hash tags behind it.', [
  ...top,
  { height: 8, panels: [largestKeys, hashTags], widths: [14, 10] },
  { height: 8, panels: [used, againstLimit(fullness, FULL)] },
  { height: 8, panels: [keys, keySizes] },
  { height: 8, panels: [evictions, refusals, crowding] },
]);
