import { join } from 'node:path';
import { Child, freePort, until } from './process.js';
import { ROOT } from './programs.js';

const MAIN = join(ROOT, 'dist', 'main.js');

/** On a busy machine a healthy node can take longer than the default, and would count as down. */
export const PATIENT = ['--redis.timeout', '10s'];

/** Starts the built command line. */
export function startCli(args: string[], env?: NodeJS.ProcessEnv): Child {
  return new Child(process.execPath, [MAIN, ...args], { env });
}

export async function runCli(
  args: string[],
  env?: NodeJS.ProcessEnv,
): Promise<{ status: number | null; stdout: string; stderr: string }> {
  const child = startCli(args, env);
  return { status: await child.exited, stdout: child.stdout, stderr: child.stderr };
}

export interface Series {
  name: string;
  labels: Record<string, string>;
  value: number;
}

export class Scrape {
  readonly series: Series[];

  constructor(readonly text: string) {
    this.series = [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name = '', labels = '', value]) => ({
      name,
      labels: Object.fromEntries(
        [...labels.matchAll(/(\w+)=("(?:[^"\\]|\\.)*")/g)].map(([, k, v = '']) => [k, JSON.parse(v)]),
      ),
      value: Number(value),
    }));
  }

  /** The series of `redis_skew_<name>` that have the given labels. */
  all(name: string, labels: Record<string, string> = {}): Series[] {
    const wanted = Object.entries(labels);
    return this.series.filter((s) => s.name === `redis_skew_${name}` && wanted.every(([k, v]) => s.labels[k] === v));
  }

  value(name: string, labels?: Record<string, string>): number | undefined {
    return this.all(name, labels)[0]?.value;
  }
}

/** A running `serve`. */
export class Exporter {
  private constructor(
    readonly child: Child,
    readonly address: string,
  ) {}

  static async start(args: string[], env?: NodeJS.ProcessEnv): Promise<Exporter> {
    const address = `127.0.0.1:${await freePort()}`;
    const child = startCli([...args, '--web.listen-address', address], env);
    await until('the exporter to listen', () => !child.alive || child.stderr.includes(`://${address}`));
    if (!child.alive) throw new Error(`The exporter did not start: ${child.stderr}`);
    return new Exporter(child, address);
  }

  get url(): string {
    return `http://${this.address}`;
  }

  async scrape(query = ''): Promise<Scrape> {
    const response = await fetch(`${this.url}/metrics${query}`);
    if (!response.ok) throw new Error(`The scrape gave status ${response.status}`);
    return new Scrape(await response.text());
  }

  /** Scrapes until `check` holds, and gives that scrape. */
  async scrapeUntil(what: string, check: (scrape: Scrape) => unknown, timeoutMs?: number): Promise<Scrape> {
    const attempt = async (): Promise<Scrape> => {
      if (!this.child.alive) throw new Error(`The exporter has ended: ${this.child.stderr}`);
      const scrape = await this.scrape();
      if (check(scrape)) return scrape;
      throw new Error(`${scrape.text.replace(/^(#|redis_skew_node_(?!up)|$).*\n/gm, '')}\n${this.child.stderr}`);
    };
    return until(what, attempt, timeoutMs);
  }

  stop(): Promise<void> {
    return this.child.kill();
  }
}
