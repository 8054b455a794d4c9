// A random cluster with a background that is even: what every shard has, and what no cause may be blamed on.
import { Dice } from '../dice.js';
import {
  type Command,
  driveAtRandom,
  driveInStep,
  fill,
  type Flow,
  type KeyType,
  MiB,
  plantKey,
  type Traffic,
  value,
} from '../plant.js';
import { mainServers } from '../programs.js';
import { Cluster, type Server } from '../redis.js';

export type Namer = (dice: Dice) => string;

const id = (dice: Dice): number => dice.whole(1, 9_999_999);
const ORDINARY_NAMES: Namer[] = [
  (dice) => `user:${id(dice)}`,
  (dice) => `session:${dice.hex(32)}`,
  (dice) => `app:v2:product:${id(dice)}:detail`,
  (dice) => `cart:{${id(dice)}}:items`,
  (dice) => `profile_${dice.letters(8)}`,
  (dice) => `cache/page/${dice.hex(8)}-${dice.hex(4)}-${dice.hex(12)}`,
];
const WORDS = 'report render feed banner ledger export index queue audit rank menu price stock quota'.split(' ');
/** The services that send the background traffic. */
const [BACKGROUND, OF_TWINS] = ['storefront', 'gateway'];
/** The busiest keys are among the smaller ones, or else chance alone would skew the bandwidth. */
const [BUSIEST_KEYS, BUSY_KEY_BYTES, LARGEST_ORDINARY_BYTES] = [100, 800, 40_000];

export class Stage {
  readonly dice: Dice;
  cluster!: Cluster;
  /** The families that all shards have. */
  readonly ordinary: Namer[];
  readonly isBatched: boolean;
  private readonly wordsLeft = [...WORDS];

  constructor(readonly seed: number) {
    const dice = (this.dice = new Dice(seed));
    const first = dice.whole(0, ORDINARY_NAMES.length - 1);
    this.ordinary = [...ORDINARY_NAMES, ...ORDINARY_NAMES].slice(first, first + dice.whole(2, 4));
    this.isBatched = dice.chance(0.25);
  }

  /** Gives the background's traffic, and a few words on what was drawn. */
  async start(): Promise<{ traffic: Traffic; drawn: string }> {
    const { dice } = this;
    const builds = mainServers();
    const [build, shards, hasReplicas] = [builds[this.seed % builds.length], dice.whole(2, 8), dice.chance(0.25)];
    const replicasOf = hasReplicas ? Array.from({ length: shards }, (_, shard) => shard) : [];
    this.cluster = await Cluster.start({ build, shards, replicasOf, quiet: true });
    const flows = [...(await this.plantOrdinaryKeys()), ...(await this.plantTwins())];
    const drawn = [build?.name, `${shards} shards`, hasReplicas && 'replicas', this.isBatched && 'batched'];
    return { traffic: this.drive(flows), drawn: drawn.filter(Boolean).join(', ') };
  }

  drive(flows: Flow[]): Traffic {
    return this.isBatched ? driveInStep(flows) : driveAtRandom(flows);
  }

  /** A family that nothing else belongs to. */
  newFamily(): Namer {
    const [first, second] = [this.newWord(), this.dice.pick(WORDS)];
    return this.dice.pick<Namer>([
      (dice) => `${first}:${id(dice)}`,
      (dice) => `${first}:${second}:${dice.hex(12)}`,
      (dice) => `${first}:${dice.letters(7)}:${second}`,
      (dice) => `${first}-${second}-${id(dice)}`,
    ]);
  }

  /** At times one that has even traffic too. */
  anyService(): string {
    return this.dice.chance(0.25) ? BACKGROUND : this.newWord();
  }

  podOf(service: string): string {
    return `${service}-${this.dice.whole(1, 99)}`;
  }

  newWord(): string {
    return this.wordsLeft.splice(this.dice.whole(0, this.wordsLeft.length - 1), 1)[0] ?? '';
  }

  nameOn(server: Server, namer: Namer): string {
    for (;;) {
      const name = namer(this.dice);
      if (this.cluster.ownerOf(name) === server) return name;
    }
  }

  private async plantOrdinaryKeys(): Promise<Flow[]> {
    const { dice, cluster } = this;
    const [count, usualBytes, expiring] = [dice.whole(2000, 6000), dice.scale(60, 600), dice.pick([0, 0.3, 1])];
    const [perSecond, exponent] = [dice.scale(150, 600), dice.scale(0.7, 1.1)];
    const keys = Array.from({ length: count * cluster.primaries.length }, (_, rank) => {
      const most = rank < BUSIEST_KEYS * cluster.primaries.length ? BUSY_KEY_BYTES : LARGEST_ORDINARY_BYTES;
      const bytes = Math.round(Math.min(most, usualBytes / (1 - dice.next()) ** 0.6));
      return { name: dice.pick(this.ordinary)(dice), bytes, expiry: dice.chance(expiring) ? ['EX', 3600] : [] };
    });
    const write = ({ name, bytes, expiry }: (typeof keys)[number]): Command => ['SET', name, value(bytes), ...expiry];
    await fill(cluster, keys.length, (n) => write(keys[n]!));
    return cluster.primaries.map((server) => {
      const own = keys.filter(({ name }) => cluster.ownerOf(name) === server);
      const next = zipf(own, exponent);
      return {
        server,
        perSecond,
        client: this.podOf(BACKGROUND),
        commandOf: (n) => (n % 10 === 0 ? write(next()) : ['GET', next().name]),
      };
    });
  }

  private async plantTwins(): Promise<Flow[]> {
    const { dice, cluster } = this;
    if (dice.chance(0.5)) {
      const [namer, type, bytes] = [
        this.newFamily(),
        dice.pick<KeyType>(['string', 'list', 'hash']),
        dice.scale(2, 8) * MiB,
      ];
      for (const server of cluster.primaries)
        await plantKey(cluster, this.nameOn(server, namer), type, Math.round(bytes * dice.scale(0.97, 1.03)), 2000);
    }
    const flows: Flow[] = [];
    const [namer, bytes, perSecond] = [this.newFamily(), Math.round(dice.scale(5000, 20_000)), dice.scale(40, 120)];
    for (let left = dice.pick([0, 1, 2]); left > 0; left--) {
      for (const server of cluster.primaries) {
        const key = this.nameOn(server, namer);
        await plantKey(cluster, key, 'string', bytes);
        flows.push({ server, perSecond, client: OF_TWINS, commandOf: () => ['GET', key] });
      }
    }
    return flows;
  }
}

/** Draws the first of the items most often. */
export function zipf<T>(items: T[], exponent: number): () => T {
  let total = 0;
  const ends = items.map((_, rank) => (total += (rank + 1) ** -exponent));
  return () => {
    const at = Math.random() * total;
    let [low, high] = [0, ends.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle]! < at) low = middle + 1;
      else high = middle;
    }
    return items[low]!;
  };
}
