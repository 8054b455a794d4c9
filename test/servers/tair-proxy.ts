// A stand-in for Tair's proxy: it speaks nodecount, IINFO and ISCAN as Alibaba Cloud documents them, before real servers.
import type { Server } from '../../scripts/lab/redis.js';
import { slotOf } from '../../src/model/keys/slot.js';
import { listener } from './helpers.js';

const KEY_POSITION = {
  MEMORY: 2,
  OBJECT: 2,
  TYPE: 1,
  PTTL: 1,
  STRLEN: 1,
  LLEN: 1,
  HLEN: 1,
  SCARD: 1,
  ZCARD: 1,
  XLEN: 1,
};

function encode(reply): string {
  if (reply instanceof Error) return `-${reply.message}\r\n`;
  if (reply === null) return '$-1\r\n';
  if (typeof reply === 'number') return `:${reply}\r\n`;
  if (Array.isArray(reply)) return `*${reply.length}\r\n${reply.map(encode).join('')}`;
  return `$${reply.length}\r\n${reply.toString('latin1')}\r\n`;
}

/** The first whole request in `text`, and what follows it. */
function takeRequest(text: string) {
  const head = /^\*(\d+)\r\n/.exec(text);
  if (!head) return undefined;
  const args: string[] = [];
  let rest = text.slice(head[0].length);
  while (args.length < Number(head[1])) {
    const length = /^\$(\d+)\r\n/.exec(rest);
    const end = length && length[0].length + Number(length[1]);
    if (!length || rest.length < end + 2) return undefined;
    args.push(rest.slice(length[0].length, end));
    rest = rest.slice(end + 2);
  }
  return { args, rest };
}

export async function tairProxy(shards: Server[], password: string) {
  /** Commands that the proxy could not have aimed at a shard. */
  const unknown = new Set<string>();
  const forward = (shard, command, args) =>
    shard.client.callBuffer(
      command,
      args.map((arg) => Buffer.from(arg, 'latin1')),
    );
  async function answer(request: string[]) {
    const [command, ...args] = request;
    if (command === 'AUTH')
      return Buffer.from(args.at(-1), 'latin1').toString() === password ? 'OK' : new Error('ERR invalid password');
    if (command === 'CLIENT' && args[0] === 'SETNAME') return 'OK';
    if (command === 'INFO')
      return `# Server\r\nredis_version:5.0.5\r\n# Cluster\r\ncluster_enabled:0\r\ndatabases:256\r\nnodecount:${shards.length}\r\n`;
    // A shard's INFO is reported to lack the run id and the main thread's CPU.
    if (command === 'IINFO')
      return String(await forward(shards[args[0]], 'INFO', args.slice(1))).replace(
        /^(run_id|\w+_main_thread):.*\r\n/gm,
        '',
      );
    if (command === 'ISCAN' && !args.includes('TYPE')) return forward(shards[args[0]], 'SCAN', args.slice(1));
    if (command in KEY_POSITION)
      return forward(
        shards[slotOf(Buffer.from(request[KEY_POSITION[command]], 'latin1')) % shards.length],
        command,
        args,
      );
    unknown.add(command);
    return new Error('ERR unknown command');
  }
  const address = await listener((socket) => {
    let [pending, written] = ['', Promise.resolve(true)];
    socket
      .setNoDelay()
      .setEncoding('latin1')
      .on('data', (text: string) => {
        pending += text;
        for (let taken = takeRequest(pending); taken; taken = takeRequest(pending)) {
          pending = taken.rest;
          const reply = answer(taken.args).catch((error) => error);
          written = written.then(async () => socket.write(encode(await reply), 'latin1'));
        }
      });
  });
  return { address, unknown };
}
