import { Redis, type RedisOptions } from 'ioredis';
import { SLOT_COUNT, slotOf } from '../../src/model/keys/slot.js';
import { Child, freePort, scratchFolder, until } from './process.js';
import { defaultServer, mainServers, type ServerBuild } from './programs.js';

export interface ServerOptions {
  build?: ServerBuild;
  /** Extra directives, such as `{ maxmemory: '20mb' }`. A function gets the server's port. */
  config?: Record<string, string> | ((port: number) => Record<string, string>);
  /** For our own connection, where the config asks for a password or TLS. */
  client?: RedisOptions;
}

/** A real server on loopback. */
export class Server {
  child!: Child;
  client!: Redis;
  readonly folder = scratchFolder();

  private constructor(
    readonly port: number,
    private readonly options: ServerOptions,
  ) {}

  static async start(options: ServerOptions = {}): Promise<Server> {
    // Another process may take the port between our check and the server's bind.
    for (let attempt = 1; ; attempt++) {
      const server = new Server(await freePort(), options);
      if (await server.launch()) return server;
      if (attempt === 3) throw new Error(`The server did not start:\n${server.child.stdout}${server.child.stderr}`);
    }
  }

  get address(): string {
    return `127.0.0.1:${this.port}`;
  }

  /** Starts the process, also again after `kill`. */
  async launch(): Promise<boolean> {
    const { build = defaultServer(), config, client } = this.options;
    const own = typeof config === 'function' ? config(this.port) : config;
    const base = { port: `${this.port}`, bind: '127.0.0.1', dir: this.folder, save: '', appendonly: 'no' };
    const args = Object.entries({ ...base, 'repl-diskless-sync-delay': '0', ...own });
    const child = new Child(
      build.path,
      args.flatMap(([name, value]) => [`--${name}`, value]),
    );
    this.child = child;
    await until('the server to start', () => !child.alive || /ready to accept|server initialized/i.test(child.stdout));
    if (!child.alive) return false;
    const quiet = { protocol: 2, disableClientInfo: true, enableReadyCheck: false, retryStrategy: null } as const;
    this.client = new Redis({ host: '127.0.0.1', port: this.port, ...quiet, ...client }).on('error', () => {});
    return true;
  }

  async call(command: string, ...args: (string | number | Buffer)[]): Promise<unknown> {
    return this.client.call(command, ...args);
  }

  /** One numeric field of INFO. */
  async info(field: string): Promise<number> {
    return Number(new RegExp(`^${field}:(.*)$`, 'm').exec(await this.client.info('all'))?.[1]);
  }

  async id(): Promise<string> {
    return String(await this.call('CLUSTER', 'MYID'));
  }

  async kill(): Promise<void> {
    this.client.disconnect();
    await this.child.kill();
  }
}

export interface ClusterOptions extends ServerOptions {
  shards?: number;
  /** How many slots each shard owns, in place of `shards` even ones. */
  slots?: number[];
  /** The server of each shard by its name, in place of one `build` for all. */
  builds?: string[];
  /** For each replica, the index of its primary. */
  replicasOf?: number[];
  /** Once the cluster has formed, go back to the default node timeout, and so to as little gossip as in production. */
  quiet?: boolean;
}

/** A real Redis Cluster on loopback. With three shards, their labels are 5460, 10922 and 16383. */
export class Cluster {
  readonly primaries: Server[] = [];
  readonly replicas: Server[] = [];
  /** The primary of each slot. */
  readonly owners: Server[] = [];

  private constructor(private readonly options: ClusterOptions) {}

  static async start(options: ClusterOptions = {}): Promise<Cluster> {
    const { shards = 3, replicasOf = [] } = options;
    const edge = (index: number): number => Math.round((index * SLOT_COUNT) / shards);
    const slots = options.slots ?? Array.from({ length: shards }, (_, index) => edge(index + 1) - edge(index));
    const cluster = new Cluster(options);
    const servers = await Promise.all(
      [...slots, ...replicasOf].map((_, index) => cluster.startNode(options.builds?.[index])),
    );
    cluster.primaries.push(...servers.slice(0, slots.length));
    cluster.replicas.push(...servers.slice(slots.length));
    for (const [index, count] of slots.entries()) {
      const primary = cluster.primary(index);
      const owned = Array.from({ length: count }, () => cluster.owners.push(primary) - 1);
      await primary.call('CLUSTER', 'ADDSLOTS', ...owned);
      await primary.call('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
    }
    await cluster.meet();
    for (const [index, replica] of cluster.replicas.entries()) {
      await replica.call('CLUSTER', 'REPLICATE', await cluster.primary(replicasOf[index] ?? 0).id());
      await until('the replica to sync', async () => /link_status:up/.test(await replica.client.info('replication')));
    }
    await cluster.everyNode('NODES', (reply) => (reply.match(/slave/g) ?? []).length === replicasOf.length);
    for (const server of options.quiet ? servers : [])
      await server.call('CONFIG', 'SET', 'cluster-node-timeout', 15_000);
    return cluster;
  }

  get servers(): Server[] {
    return [...this.primaries, ...this.replicas];
  }

  get url(): string {
    return `redis://${this.primary(0).address}`;
  }

  primary(index: number): Server {
    const server = this.primaries[index];
    if (!server) throw new Error(`The cluster has no shard ${index}`);
    return server;
  }

  ownerOf(key: string | Buffer): Server {
    return this.owners[slotOf(Buffer.from(key))] as Server;
  }

  /** `prefix` and the first number that puts the key on the given shard. */
  keyOn(shard: number, prefix: string, suffix = ''): string {
    for (let n = 0; ; n++) {
      if (this.ownerOf(`${prefix}${n}${suffix}`) === this.primary(shard)) return `${prefix}${n}${suffix}`;
    }
  }

  /** Adds an empty primary. */
  async addPrimary(): Promise<Server> {
    const server = await this.startNode();
    this.primaries.push(server);
    await this.meet();
    return server;
  }

  /** Moves slots with their keys, as `redis-cli --cluster reshard` does. */
  async moveSlots(slots: number[], target: Server): Promise<void> {
    const targetId = await target.id();
    const password = this.options.client?.password;
    const auth = password ? ['AUTH', password] : [];
    for (const slot of slots) {
      const source = this.owners[slot] as Server;
      await target.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await source.id());
      await source.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', targetId);
      for (;;) {
        const keys = (await source.client.callBuffer('CLUSTER', 'GETKEYSINSLOT', slot, 1000)) as Buffer[];
        if (keys.length === 0) break;
        await source.call('MIGRATE', '127.0.0.1', target.port, '', 0, 30_000, ...auth, 'KEYS', ...keys);
      }
      for (const server of [target, source]) await server.call('CLUSTER', 'SETSLOT', slot, 'NODE', targetId);
      this.owners[slot] = target;
    }
  }

  /** Promotes a replica of the given shard, and swaps the two in our lists. */
  async failOver(shard: number, replicaIndex: number, ...mode: string[]): Promise<void> {
    const [old, promoted] = [this.primary(shard), this.replicas[replicaIndex] as Server];
    await promoted.call('CLUSTER', 'FAILOVER', ...mode);
    await until('the failover', async () => /role:master/.test(await promoted.client.info('replication')));
    [this.primaries[shard], this.replicas[replicaIndex]] = [promoted, old];
    this.owners.forEach((owner, slot) => (this.owners[slot] = owner === old ? promoted : owner));
  }

  async stop(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.kill()));
  }

  private startNode(buildName?: string): Promise<Server> {
    const { config } = this.options;
    return Server.start({
      ...this.options,
      build: mainServers().find(({ name }) => name === buildName) ?? this.options.build,
      config: (port) => ({
        'cluster-enabled': 'yes',
        'cluster-node-timeout': '5000',
        'cluster-require-full-coverage': 'no',
        'cluster-allow-replica-migration': 'no',
        ...(typeof config === 'function' ? config(port) : config),
      }),
    });
  }

  /** Introduces every pair, which is much quicker than gossip. */
  private async meet(): Promise<void> {
    for (const [index, server] of this.servers.entries()) {
      await Promise.all(
        this.servers.slice(0, index).map(({ port }) => server.call('CLUSTER', 'MEET', '127.0.0.1', port)),
      );
    }
    await this.everyNode(
      'NODES',
      (reply) => (reply.match(/ (myself,)?(master|slave) /g) ?? []).length === this.servers.length,
    );
    await this.everyNode('INFO', (reply) => reply.includes('cluster_state:ok') && reply.includes('slots_ok:16384'));
  }

  private async everyNode(subcommand: string, agrees: (reply: string) => boolean): Promise<void> {
    for (const server of this.servers) {
      await until('the cluster to form', async () => agrees(String(await server.call('CLUSTER', subcommand))), 60_000);
    }
  }
}
