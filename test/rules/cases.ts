// Histories of clusters, and the only alerts that each may raise.
import fc from 'fast-check';
import { cluster, from, GiB, labelled, memorySkew, node, type Sample } from './scrapes.js';

export const MINUTES = 85;
type Between = [earliest: number, latest: number];

/** One unbroken time of firing, in minutes. Without `ends`, it lasts to the end. */
export interface Episode {
  alert: string;
  shard?: string;
  starts: Between;
  ends?: Between;
}

export interface Case {
  scrape: (minute: number) => Sample[];
  fires?: Episode[];
  /** Prometheus’s name for the job, where it matters. */
  job?: string;
}

const AFTER_15: Between = [14.5, 16];
const AFTER_5: Between = [4.75, 6];
const shardAlert = (name: string, starts: Between, ends?: Between, shard = '5460'): Episode => ({
  alert: `RedisSkew${name}`,
  shard,
  starts,
  ends,
});
const memory = (ends?: Between) => shardAlert('Memory', AFTER_15, ends);
const blind = (starts: Between, ends?: Between): Episode => ({ alert: 'RedisSkewBlind', starts, ends });

const NOISE = fc.sample(fc.integer({ min: -100, max: 100 }), { numRuns: MINUTES * 4 + 1, unbiased: true, seed: 1 });
const noise = (minute: number): number => NOISE[Math.round(minute * 4)] / 100;

const resharding = (active: boolean): Sample[] => [['redis_skew_cluster_resharding', {}, Number(active)]];
const up = (value: number): Sample[] => [['up', { redis_cluster: '' }, value]];
const UNREACHABLE: Sample[] = [['redis_skew_cluster_up', {}, 0]];
const filled = (fullness: number, more = {}) => ({ memory: fullness * GiB, gauges: { fullness }, ...more });

const cache = (minute: number, crowding: number, keys: number, evictions: number) => ({
  keys,
  evictions,
  gauges: { fullness: 1, crowding },
  totals: { evicted_keys: minute * 60 * evictions },
});

/** Only fullness, so that no other alert fires. */
const fullnesses = (...all: number[]): Sample[] => {
  const [first, ...peers] = all.map((fullness) => ({ gauges: { fullness } }));
  return cluster(first, peers);
};
/** From 30% at minute 35, at a rate that would fill it in so many hours. */
const rising = (minute: number, hours: number): number => 0.3 + (0.7 * Math.max(0, minute - 35)) / 60 / hours;

export const CASES: Record<string, Case> = {
  '3,000 connections against 100 fire, and resolve once they are closed': {
    scrape: (minute) => cluster({ connections: minute < 30 ? 3000 : 100 }, { connections: 100 }),
    fires: [shardAlert('Connections', AFTER_15, [36, 38])],
  },
  'four times the connections stay quiet under the floor': {
    scrape: () => cluster({ connections: 400 }, { connections: 100 }),
  },
  'a shard that will be full in 3 hours warns': {
    scrape: (minute) => fullnesses(rising(minute, 3), 0.3, 0.3),
    fires: [shardAlert('ShardFilling', [55, 59])],
  },
  'a shard that stops growing resolves': {
    scrape: (minute) => fullnesses(rising(Math.min(minute, 60), 2), 0.3, 0.3),
    fires: [shardAlert('ShardFilling', [52, 57], [70, 77])],
  },
  'a shard that will be full in 8 hours stays quiet': { scrape: (minute) => fullnesses(rising(minute, 8), 0.3, 0.3) },
  'shards that all fill up stay quiet': {
    scrape: (minute) => fullnesses(rising(minute, 3), rising(minute, 3.2), rising(minute, 3.4)),
  },
  ...Object.fromEntries(
    [5, 20, 40].map((period) => [
      `a sawtooth of ${period} minutes stays quiet`,
      { scrape: (minute) => fullnesses(0.3 + (0.5 * (minute % period)) / period, 0.3, 0.3) },
    ]),
  ),
  'a shard that warms up towards its peers stays quiet': {
    scrape: (minute) => fullnesses(Math.min(0.8, minute / 100), 0.8, 0.8),
  },
  'a cache that wavers at its limit is not filling': {
    scrape: (minute) => fullnesses(0.97 + minute / 4000, 0.99, 0.98),
  },
  'steady 1.25 fires in about 15 minutes': { scrape: () => memorySkew(1.25), fires: [memory()] },
  'steady 1.15 stays quiet': { scrape: () => memorySkew(1.15) },
  '1.7 with a dip every 5 minutes fires within 19': {
    scrape: (minute) => memorySkew(minute % 5 >= 4 ? 1 : 1.7),
    fires: [shardAlert('Memory', [15, 19])],
  },
  '5.0 for 5 minutes stays quiet': { scrape: (minute) => memorySkew(minute >= 10 && minute < 15 ? 5 : 1) },
  'noise around 1.2 fires at most once': {
    // The first 20 minutes lie a little higher, so that there is an alert that could flap.
    scrape: (minute) => memorySkew((minute < 20 ? 1.26 : 1.2) + 0.05 * noise(minute)),
    fires: [memory()],
  },
  'noise around 1.2 alone stays quiet': { scrape: (minute) => memorySkew(1.2 + 0.05 * noise(minute)) },
  'an exporter restart with a new instance stays one alert': {
    scrape: (minute) => (minute >= 25 && minute < 27 ? [] : from(minute < 25 ? 'old' : 'new', memorySkew(1.7))),
    fires: [memory()],
  },
  'a restart before the alert delays it only by the gap': {
    scrape: (minute) => (minute >= 8 && minute < 10 ? [] : from(minute < 8 ? 'old' : 'new', memorySkew(1.7))),
    fires: [shardAlert('Memory', [16.5, 18])],
  },
  'a failover stays one alert, and the failed node is no gap': {
    scrape: (minute) =>
      minute < 26
        ? memorySkew(1.7, { down: minute >= 25 })
        : [...memorySkew(1.7, { node: '127.0.0.1:7003' }), ...node('127.0.0.1:7000', '', 'primary', false)],
    fires: [memory()],
  },
  'two exporters make one alert': {
    scrape: () => [...from('a', memorySkew(1.7)), ...from('b', memorySkew(1.71))],
    fires: [memory()],
  },
  'one minute of data does not fire': {
    scrape: (minute) => (minute <= 1 ? memorySkew(5) : []),
    fires: [blind([6, 7], [60, 62])],
  },
  'skew that is fixed resolves within 10 minutes': {
    scrape: (minute) => memorySkew(minute < 30 ? 1.7 : 1),
    fires: [memory([36, 38])],
  },
  'an excess that falls to half the floor resolves': {
    scrape: (minute) => cluster({ memory: minute < 30 ? GiB : 2 ** 25 }, { memory: 2 ** 22 }),
    fires: [memory([36, 38])],
  },
  'skew that sinks to 1.15 resolves after 55 minutes': {
    scrape: (minute) => memorySkew(minute < 20 ? 1.7 : 1.15),
    fires: [memory([74, 76])],
  },
  'a ratio of 3 on 1% CPU stays quiet': { scrape: () => cluster({ cpu: 0.03 }, { cpu: 0.01 }) },
  'balanced clusters of 1 GB and 50 GB raise nothing': {
    scrape: () => [
      ...labelled({ redis_cluster: 'small' }, cluster({ memory: 1e9 }, { memory: 1e9 })),
      ...labelled({ redis_cluster: 'large' }, cluster({ memory: 50e9 }, { memory: 50e9 })),
    ],
  },
  'a healthy namesake in another namespace hides nothing': {
    scrape: () => [
      ...labelled({ namespace: 'live' }, memorySkew(1.7)),
      ...labelled({ namespace: 'staging' }, [...memorySkew(1), ...resharding(true)]),
    ],
    fires: [memory()],
  },
  'the ratio and excess series alone fire and resolve all three warnings': {
    scrape: (minute) => {
      const times = minute < 30 ? 2 : 1;
      const first = { memory: times * GiB, cpu: times * 0.2, bandwidth: times * 1e7 };
      return cluster(first, { cpu: 0.2, bandwidth: 1e7 }).filter(([name]) => /skew_ratio|excess/.test(name));
    },
    fires: ['Memory', 'CPU', 'Bandwidth'].map((name) => shardAlert(name, AFTER_15, [36, 38])),
  },
  'time spent resharding does not count': {
    scrape: (minute) => [...memorySkew(minute < 38 ? 2 : 1), ...resharding(minute < 40)],
  },
  'skew that outlasts resharding fires 15 minutes after it': {
    scrape: (minute) => [...memorySkew(2), ...resharding(minute < 30)],
    fires: [shardAlert('Memory', [44.5, 46])],
  },
  'a renamed shard without skew resolves within a minute, is no gap, and does not come back in one': {
    scrape: (minute) =>
      minute >= 32 && minute < 33 ? [] : minute < 30 ? memorySkew(2) : memorySkew(1, { shard: '99' }),
    fires: [memory([29.5, 31])],
  },
  'skew that goes on under a new label holds its alert until it is fixed': {
    scrape: (minute) => [
      ...memorySkew(minute < 70 ? 2 : 1, minute < 20 ? {} : { shard: '99' }),
      ...resharding(minute >= 20 && minute < 25),
    ],
    fires: [memory([76, 78]), shardAlert('Memory', [39.5, 41], [76, 78], '99')],
  },
  'a calm node that inherits the label resolves nothing while a third has the skew': {
    scrape: (minute) => [
      ...(minute < 20 ? memorySkew(2) : cluster({ shard: '99' }, [{ shard: '5460' }, { memory: 4.9 * GiB }])),
      ...resharding(minute >= 20 && minute < 25),
    ],
    fires: [memory(), shardAlert('Memory', [39.5, 41], undefined, '16383')],
  },
  'load that leaves with a shard’s last slot holds its alert while it builds up elsewhere': {
    scrape: (minute) =>
      minute < 20
        ? cluster({ cpu: 0.5 }, { cpu: 0.1 })
        : cluster({ shard: '99', cpu: minute < 21 ? 0.1 : 0.5 }, { cpu: 0.1 }),
    fires: [shardAlert('CPU', AFTER_15), shardAlert('CPU', [35.5, 37], undefined, '99')],
  },
  'a renamed skew holds its alert through a gap, though no exporter saw the move': {
    scrape: (minute) => (minute >= 22 && minute < 24 ? [] : memorySkew(2, minute < 20 ? {} : { shard: '99' })),
    fires: [memory(), shardAlert('Memory', [36.5, 38], undefined, '99')],
  },
  'a skew that a move fixed resolves, though an older alert of another shard goes on': {
    scrape: (minute) => [
      ...cluster({ memory: (minute < 30 ? 2 : 1) * GiB }, [{ memory: 2 * GiB }, {}, {}, {}]),
      ...resharding(minute >= 28 && minute < 35),
    ],
    fires: [memory([36, 38]), shardAlert('Memory', AFTER_15, undefined, '10922')],
  },
  'a reshard of over an hour does not resolve a skew that it leaves as it is': {
    scrape: (minute) => [...memorySkew(2), ...resharding(minute >= 20)],
    fires: [memory()],
  },
  'a full shard pages during a reshard': {
    scrape: () => [...cluster(filled(0.97), filled(0.5)), ...resharding(true)],
    fires: [shardAlert('ShardFull', AFTER_5)],
  },
  'a saturated shard pages during a reshard': {
    scrape: () => [...cluster({ cpu: 0.95 }, { cpu: 0.3 }), ...resharding(true)],
    fires: [shardAlert('ShardSaturated', AFTER_5)],
  },
  'a full shard whose label changes every four minutes pages once, until it has room': {
    scrape: (minute) => [
      ...cluster(filled(minute < 30 ? 0.97 : 0.5, { shard: `${Math.floor(minute / 4)}` }), filled(0.5)),
      ...resharding(true),
    ],
    fires: [shardAlert('ShardFull', AFTER_5, [32, 33], '1')],
  },
  'a full cache raises nothing while one of its shards is filling': {
    scrape: () => cluster(filled(0.1, { filling: true }), filled(1)),
  },
  'two shards, of which one is filling, are no gap': {
    scrape: () => cluster(filled(1), [filled(0.1, { filling: true })]),
  },
  'a full shard pages beside one that is filling and one with room': {
    scrape: () => cluster(filled(0.97), [filled(0.85), filled(0.1, { filling: true })]),
    fires: [shardAlert('ShardFull', AFTER_5)],
  },
  'a full shard that is flushed has room': {
    scrape: (minute) => cluster(minute < 30 ? filled(0.97) : filled(0.1, { filling: true }), filled(0.85)),
    fires: [shardAlert('ShardFull', AFTER_5, [32, 33])],
  },
  'a shard without a rate yet is not taken for renamed': {
    scrape: (minute) => (minute >= 30 && minute < 32 ? memorySkew(1) : cluster({ cpu: 0.5 }, { cpu: 0.1 })),
    fires: [shardAlert('CPU', AFTER_15)],
  },

  'a silent primary holds its alert for an hour, and is reported after 5 minutes': {
    scrape: (minute) => memorySkew(1.7, { down: minute >= 20 }),
    fires: [memory([79, 81]), blind([25, 26])],
  },
  'a cluster that is unreachable is reported until it is back': {
    scrape: (minute) => (minute >= 10 && minute < 30 ? UNREACHABLE : memorySkew(1)),
    fires: [blind([15, 16], [29.5, 31])],
  },
  'a cluster that was never reachable is reported': { scrape: () => UNREACHABLE, fires: [blind(AFTER_5)] },
  'an exporter that cannot be scraped is reported for as long as that lasts': {
    scrape: (minute) => (minute < 5 ? [...memorySkew(1), ...up(1)] : up(0)),
    fires: [blind([10, 11])],
  },
  'an exporter of a job called redis-skew is one alert when it stops': {
    scrape: (minute) => (minute < 5 ? [...memorySkew(1), ...up(1)] : up(0)),
    fires: [blind([10, 11])],
    job: 'redis-skew',
  },
  'an exporter that never answered is known by its job': {
    scrape: () => up(0),
    fires: [blind(AFTER_5)],
    job: 'monitoring/redis-skew-exporter',
  },
  'some other target that is down raises nothing': { scrape: () => up(0) },
  'one exporter of a pair that is down raises nothing': {
    scrape: (minute) => [
      ...from('a', [...memorySkew(1), ...up(1)]),
      ...from('b', minute < 5 ? [...memorySkew(1), ...up(1)] : up(0)),
    ],
    job: 'redis-skew-pair',
  },
  'one exporter of a pair that cannot reach a cluster or a primary raises nothing': {
    scrape: (minute) => [
      ...from('a', memorySkew(1)),
      ...from('b', minute < 30 ? UNREACHABLE : memorySkew(1, { down: true })),
    ],
  },
  'a cluster that was dropped from the config raises nothing': {
    scrape: (minute) => [['redis_skew_build_info', { redis_cluster: '' }, 1], ...(minute < 5 ? memorySkew(1) : [])],
  },
  'a replica that is down raises nothing': {
    scrape: () => [...memorySkew(1), ...node('127.0.0.1:7003', '5460', 'replica', false)],
  },

  'a shard that keeps fewer keys in a full cache is crowded, until the cache has room': {
    scrape: (minute) =>
      minute < 30 ? cluster(cache(minute, 2, 5e5, 0), cache(minute, 1, 1e6, 0)) : cluster(filled(0.5), filled(0.5)),
    fires: [shardAlert('Crowded', AFTER_15, [36, 38])],
  },
  'a shard that evicts more in a full cache is crowded': {
    scrape: (minute) => cluster(cache(minute, 1.5, 1e6, 300), cache(minute, 1, 1e6, 200)),
    fires: [shardAlert('Crowded', AFTER_15)],
  },
  'an even cache whose shards are all full raises nothing': {
    scrape: (minute) => cluster(cache(minute, 1.05, 1e6, 210), cache(minute, 1, 1e6, 200)),
  },

  'a full shard among peers with room pages whatever its ratio, through a gap, until it has room': {
    scrape: (minute) => (minute >= 20 && minute < 22 ? [] : cluster(filled(minute < 30 ? 0.97 : 0.85), filled(0.85))),
    fires: [shardAlert('ShardFull', AFTER_5, [32, 33])],
  },
  'noise around full pages once': {
    scrape: (minute) => cluster(filled(minute < 6 ? 0.96 : 0.95 + 0.01 * noise(minute)), filled(0.85)),
    fires: [shardAlert('ShardFull', AFTER_5)],
  },
  'a shard that evicts pages': {
    scrape: () => cluster(filled(0.92, { evictions: 50 }), filled(0.8, { evictions: 0 })),
    fires: [shardAlert('ShardFull', AFTER_5)],
  },
  'a shard that refuses writes pages': {
    scrape: (minute) => cluster(filled(0.92, { totals: { oom_errors: minute * 60 } }), filled(0.8)),
    fires: [shardAlert('ShardFull', [5, 7])],
  },
  'a full shard pages when its peers have no maxmemory': {
    scrape: () => cluster(filled(0.99), {}),
    fires: [shardAlert('ShardFull', AFTER_5)],
  },
  'the first shard to fill in an even cache does not page': { scrape: () => cluster(filled(0.96), filled(0.93)) },
  'one empty shard does not make a full cache page': {
    scrape: () => cluster(filled(1), [filled(1), filled(1), filled(1), filled(0.1)]),
  },
  'a minute of fullness does not page': { scrape: (minute) => cluster(filled(minute < 1 ? 1 : 0.8), filled(0.8)) },

  'a skewed shard near a full core pages, until it has recovered': {
    scrape: (minute) => cluster({ cpu: minute < 30 ? 0.95 : 0.6 }, { cpu: 0.3 }),
    fires: [shardAlert('ShardSaturated', AFTER_5, [32, 33]), shardAlert('CPU', AFTER_15)],
  },
  'shards that are all near a full core are not skewed': { scrape: () => cluster({ cpu: 0.95 }, { cpu: 0.9 }) },
};
