// What the clients of a node notice while the exporter searches there and samples its traffic.
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../../src/model/compare.js';
import { Exporter } from '../lab/exporter.js';
import { plantKey } from '../lab/plant.js';
import { Child } from '../lab/process.js';
import { program } from '../lab/programs.js';
import type { Cluster } from '../lab/redis.js';
import { TRAFFIC_SAMPLING } from '../lab/scenarios.js';
import { millisecondsOf, quantile, succeeded } from './measure.js';
import { type Row, underLimit } from './row.js';

const ROUNDS = 5;
const REQUESTS_TIMED = 8000;

/** The cluster must have a memory skew that takes minutes to explain. */
export async function benchClients(cluster: Cluster): Promise<Row[]> {
  const [node, key] = [cluster.primary(0), cluster.keyOn(0, 'banner:')];
  await plantKey(cluster, key, 'string', 2000);

  // A request goes out every millisecond whether or not the last has come back, so a stall delays all that it would.
  const p99 = async (): Promise<number> => {
    const times: Promise<number>[] = [];
    for (let n = 0; n < REQUESTS_TIMED; n++) {
      times.push(millisecondsOf(() => node.client.get(key)));
      await sleep(1);
    }
    return quantile(await Promise.all(times), 0.99);
  };
  const throughput = async (): Promise<number> => {
    const load = new Child(program('redis-benchmark'), [
      '-p',
      `${node.port}`,
      '-c',
      '10',
      '-n',
      '600000',
      '--csv',
      'GET',
      key,
    ]);
    return Number(/^"GET[^"]*","([\d.]+)"/m.exec(await succeeded(load))?.[1]);
  };

  const changeOf = async (measure: () => Promise<number>): Promise<[number, number]> => {
    const [alone, watched]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      alone.push(await measure());
      const exporter = await Exporter.start(['--redis.addr', cluster.url, '--rate.window', '4s', ...TRAFFIC_SAMPLING]);
      // The work that may be spent ahead is a one-off. The load then sets off a traffic sample.
      await sleep(1500);
      watched.push(await measure());
      await exporter.stop();
      if (!exporter.child.stderr.includes('hot key'))
        throw new Error(`No traffic was sampled: ${exporter.child.stderr}`);
    }
    return [median(alone), median(watched)];
  };
  const [latency, rate] = [await changeOf(p99), await changeOf(throughput)];
  return [
    underLimit('Clients during a search and a traffic sample: p99 up by', latency[1] - latency[0], 'ms', 1),
    underLimit(
      'Clients during a search and a traffic sample: throughput down by',
      100 * (1 - rate[1] / rate[0]),
      '%',
      5,
    ),
  ];
}
