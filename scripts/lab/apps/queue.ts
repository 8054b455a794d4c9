import assert from 'node:assert/strict';
import { type JobsOptions, Queue, Worker } from 'bullmq';
import { type Traffic, value } from '../plant.js';
import { until } from '../process.js';
import type { Cluster } from '../redis.js';
import { connectTo } from './app.js';

const JOBS_AT_ONCE = 500;

/** A BullMQ queue whose name is its hash tag. */
export class Jobs implements Traffic {
  private added = 0;
  private done = 0;
  private readonly connection;
  private readonly queue: Queue;
  private readonly workers: Worker[] = [];

  constructor(
    cluster: Cluster,
    readonly tag: string,
    defaultJobOptions: JobsOptions = { removeOnComplete: true },
  ) {
    this.connection = connectTo(cluster, 'mailer');
    const options = { connection: this.connection, defaultJobOptions, streams: { events: { maxLen: 100 } } };
    this.queue = new Queue(tag, options).on('error', () => {});
  }

  async add(count: number, bytes: number): Promise<void> {
    const job = { name: 'send', data: { body: value(bytes) } };
    for (let left = count; left > 0; left -= JOBS_AT_ONCE)
      await Promise.all(Array.from({ length: Math.min(left, JOBS_AT_ONCE) }, () => this.queue.add(job.name, job.data)));
    this.added += count;
  }

  addWorker(): void {
    const options = { connection: this.connection, concurrency: 50 };
    this.workers.push(new Worker(this.tag, async () => ++this.done, options).on('error', () => {}));
  }

  async finish(mostLeft = 0): Promise<void> {
    await until('the jobs to be done', () => this.added - this.done <= mostLeft, 120_000);
  }

  /** Every job is done once, those that are added afterwards too. */
  async drain(): Promise<void> {
    this.addWorker();
    await this.add(10, 100);
    await this.finish();
    assert.equal(await this.queue.getFailedCount(), 0);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.workers.map((worker) => worker.close(true)), this.queue.close()]);
    this.connection.disconnect();
  }
}
