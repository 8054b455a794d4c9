import { RESOURCES } from '../../src/model/resources.js';
import { board } from '../board.js';
import { graph } from '../panels.js';
import { byShard, ofCluster } from '../promql.js';
import { COUNT } from './columns.js';
import { leadingRows } from './resource.js';

const OPEN = byShard(ofCluster(RESOURCES.connections.metrics.value));

const connections = graph(
  {
    title: 'Connections by shard',
    description:
      'The clients of the node that has the most in each shard. A line that keeps climbing is a leak. A step is a deploy, or clients that all chose one node.',
  },
  'none',
  OPEN,
);

export const CONNECTIONS = board('connections', 'Which shard has too many connections, and who holds them.', [
  ...leadingRows({
    resource: 'connections',
    shardColumns: [{ heading: 'Connections', expr: OPEN, look: COUNT }],
    shardHint: 'The node is the one with the most, which may be a replica.',
  }),
  { height: 8, panels: [connections] },
]);
