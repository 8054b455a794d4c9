import { sumOf } from '../model/compare.js';

export type Request = readonly [command: string, ...args: (string | number | Buffer)[]];
export type Reply = Buffer | number | null | Refusal | Reply[];

/** An error reply. Its text can repeat a command's arguments, so only `code` is ever shown. */
export class Refusal {
  readonly code: string;

  constructor(readonly text: string) {
    this.code = /^[A-Z]{2,16}\b/.exec(text)?.[0] ?? 'ERR';
  }
}

/** One character a byte, so this serves for keys too. */
export const asText = (reply: Reply | undefined): string | undefined =>
  Buffer.isBuffer(reply) ? reply.toString('latin1') : undefined;
export const asNumber = (reply: Reply | undefined): number | undefined =>
  typeof reply === 'number' ? reply : undefined;
export const asList = (reply: Reply | undefined): Reply[] => (Array.isArray(reply) ? reply : []);
export const asTexts = (reply: Reply | undefined): string[] => asList(reply).flatMap((item) => asText(item) ?? []);

/** A flat list of names and values. */
export function asMap(reply: Reply | undefined): Map<string, Reply> {
  const items = asList(reply);
  return new Map(
    items.flatMap((item, at) => (at % 2 === 0 ? [[asText(item) ?? '', items[at + 1] ?? null] as const] : [])),
  );
}

type Sendable = string | Reply | readonly Sendable[];
/** The type, length and line ends around each item. */
const FRAME_BYTES = 7;

/** About how many bytes requests or replies take on the wire. */
export function bytesOf(item: Sendable): number {
  if (typeof item === 'string' || Buffer.isBuffer(item)) return FRAME_BYTES + item.length;
  if (!Array.isArray(item)) return FRAME_BYTES + 3;
  return 4 + sumOf(item as Sendable[], bytesOf);
}
