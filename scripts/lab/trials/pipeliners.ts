// A process of clients that each send their next batch of GETs as soon as the last is answered.
// Arguments: PORT CLIENTS DEPTH KEYS_FILE HOT_SHARE. The file's first key is the hot one, and the others get Zipf traffic.
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { encode } from '../pipe.js';
import { zipf } from './stage.js';

const BATCHES = 60_000;
const LONGEST_MS = 900_000;

const [port, clients, depth, keysFile = '', hotShare] = process.argv.slice(2);
const [hotKey = '', ...keys] = readFileSync(keysFile, 'latin1').split('\n');
const next = zipf(keys, 1);
const request = (): string => encode(['GET', Math.random() < Number(hotShare) ? hotKey : next()]);
const batches = Array.from({ length: BATCHES }, () =>
  Buffer.from(Array.from({ length: Number(depth) }, request).join(''), 'latin1'),
);

for (let client = 0; client < Number(clients); client++) {
  const send = (): boolean => (socket.write(batches[Math.floor(Math.random() * BATCHES)]!), true);
  const onread = { buffer: Buffer.alloc(65_536), callback: send };
  const socket = connect({ port: Number(port), host: '127.0.0.1', noDelay: true, onread }, send).on('error', () => {});
}
setTimeout(() => process.exit(), LONGEST_MS).unref();
console.log('started');
