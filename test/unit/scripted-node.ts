// A node whose replies and their cost are scripted, on a clock that moves only when someone waits.
import { Gate } from '../../src/probes/gate.js';
import { parseInfo } from '../../src/redis/info.js';
import { noUsage } from '../../src/redis/session.js';

/** Waiting takes no time: the clock just jumps ahead. */
export class FakeClock {
  time = 0;
  now = () => this.time;
  sleep = async (milliseconds, signal?) => {
    signal?.throwIfAborted();
    this.time += milliseconds;
  };
  nap = () => this.sleep(0.06);
}

const toReply = (reply) =>
  typeof reply === 'string' ? Buffer.from(reply, 'latin1') : Array.isArray(reply) ? reply.map(toReply) : reply;

/** `answer` gives a request's reply, and calls `work` with the seconds that it takes the node. */
export function scriptedNode(answer, info = '', share = 1, clock = new FakeClock()) {
  const node = { calls: [], info, cpu: 0, running: 0, mostRunning: 0, isClosed: false, logged: [] };
  const work = (seconds) => {
    node.cpu += seconds;
    clock.time += seconds * 1000;
  };
  const link = {
    usage: noUsage(),
    reading: parseInfo(info),
    readAt: 0,
    async read() {
      [link.reading, link.readAt] = [parseInfo(node.info), clock.time];
      return { reading: link.reading, own: link.usage };
    },
    prepareProbe: async () => ({ noTouch: false }),
    close: () => (node.isClosed = true),
    async send(_purpose, requests) {
      node.mostRunning = Math.max(node.mostRunning, ++node.running);
      await Promise.resolve();
      node.running--;
      const [before, own] = [node.cpu, requests.filter(([command]) => command !== 'INFO')];
      const call = { requests: own, at: clock.time, seconds: 0 };
      if (own.length > 0) node.calls.push(call);
      const replies = requests.map((request) => {
        if (request[0] !== 'INFO') return toReply(answer(request, work));
        return toReply(request[1] === 'cpu' ? `used_cpu_sys:0\r\nused_cpu_user:${node.cpu}\r\n` : node.info);
      });
      call.seconds = node.cpu - before;
      clock.time += 0.1;
      return replies;
    },
  };
  const gate = new Gate(link, share, clock, (probe) => node.logged.push(probe));
  return Object.assign(node, { gate, clock, link });
}
