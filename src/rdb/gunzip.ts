// Node unpacks a stream only asynchronously, and the reader owes its speed to never waiting on a promise.
// So a second thread unpacks, and hands the bytes over in shared memory.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { createGunzip } from 'node:zlib';
import { messageOf } from '../model/errors.js';
import type { Source } from './input.js';

const CHUNK_BYTES = 256 * 1024;
/** The mailbox holds a count of bytes, or one of these. */
const [EMPTY, FINISHED, FAILED] = [0, -1, -2];

interface Job {
  descriptor: number;
  /** What has been read from the file already. */
  head: Uint8Array;
  mailbox: Int32Array;
  chunk: Uint8Array;
  packedBytesRead: Float64Array;
}

export interface OpenSource {
  read: Source;
  /** Of the file as it is on disk. */
  bytesRead(): number;
  close(): Promise<unknown>;
}

export async function gunzip(descriptor: number, head: Uint8Array): Promise<OpenSource> {
  const mailbox = new Int32Array(new SharedArrayBuffer(4));
  const chunk = Buffer.from(new SharedArrayBuffer(CHUNK_BYTES));
  const packedBytesRead = new Float64Array(new SharedArrayBuffer(8));
  const job: Job = { descriptor, head, mailbox, chunk, packedBytesRead };
  // A small young generation makes the thread free zlib's buffers soon.
  const resourceLimits = { maxYoungGenerationSizeMb: 1 };
  const worker = new Worker(new URL(import.meta.url), { workerData: { gunzip: job }, resourceLimits });
  await once(worker, 'message');
  let taken = 0;
  const read: Source = (target, start) => {
    while (Atomics.load(mailbox, 0) === EMPTY) Atomics.wait(mailbox, 0, EMPTY);
    const length = Atomics.load(mailbox, 0);
    if (length === FINISHED) return 0;
    if (length === FAILED) throw new Error(`gzip: ${chunk.toString('utf8', 0, chunk.indexOf(0))}`);
    const copied = chunk.copy(target, start, taken, length);
    taken = (taken + copied) % length;
    if (taken === 0) post(mailbox, EMPTY);
    return copied;
  };
  return { read, bytesRead: () => packedBytesRead[0]!, close: () => worker.terminate() };
}

function post(mailbox: Int32Array, value: number): void {
  Atomics.store(mailbox, 0, value);
  Atomics.notify(mailbox, 0);
}

async function unpackInWorker({ descriptor, head, mailbox, chunk, packedBytesRead }: Job): Promise<void> {
  const send = (bytes: Uint8Array, value: number): void => {
    for (let held; (held = Atomics.load(mailbox, 0)) !== EMPTY;) Atomics.wait(mailbox, 0, held);
    chunk.set(bytes);
    post(mailbox, value);
  };
  parentPort?.postMessage('ready');
  try {
    const unpacked = createGunzip({ chunkSize: CHUNK_BYTES });
    unpacked.write(head);
    const file = createReadStream('', { fd: descriptor, autoClose: false, highWaterMark: CHUNK_BYTES });
    file.on('error', (error) => unpacked.destroy(error)).pipe(unpacked);
    for await (const bytes of unpacked as AsyncIterable<Buffer>) {
      packedBytesRead[0] = unpacked.bytesWritten;
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
        const piece = bytes.subarray(at, at + CHUNK_BYTES);
        send(piece, piece.length);
      }
    }
    send(new Uint8Array(), FINISHED);
  } catch (error) {
    send(Buffer.from(`${messageOf(error)}\0`), FAILED);
  }
}

const ownJob = (workerData as { gunzip?: Job } | null | undefined)?.gunzip;
if (ownJob) await unpackInWorker(ownJob);
