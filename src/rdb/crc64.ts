import { endianness } from 'node:os';

/** The Jones polynomial, reflected, which Redis uses for backups. */
const POLYNOMIAL = 0x95ac9329ac4bc9b5n;
const STRIDE = 16;

/** Entry `256 * n + byte` is the effect of that byte when n more bytes follow it. */
const TABLE = new BigUint64Array(256 * STRIDE);
for (let byte = 0; byte < 256; byte++) {
  let crc = BigInt(byte);
  for (let bit = 0; bit < 8; bit++) crc = crc & 1n ? (crc >> 1n) ^ POLYNOMIAL : crc >> 1n;
  TABLE[byte] = crc;
}
const advance = (crc: bigint, byte: number): bigint => TABLE[Number(crc & 0xffn) ^ byte]! ^ (crc >> 8n);
for (let entry = 256; entry < TABLE.length; entry++) TABLE[entry] = advance(TABLE[entry - 256]!, 0);

// V8 turns BigInt arithmetic into plain 64-bit instructions only while it goes from one typed array to another,
// and drops most checks only for arrays that are constants. So the running sum lives here, and is read in halves.
const SUM = new BigUint64Array(1);
const HALVES = new Int32Array(SUM.buffer);
const [LOW, HIGH] = endianness() === 'LE' ? [0, 1] : [1, 0];

function addStrides(bytes: DataView, start: number, end: number): void {
  for (let at = start; at < end; at += STRIDE) {
    const a = bytes.getInt32(at, true) ^ HALVES[LOW]!;
    const b = bytes.getInt32(at + 4, true) ^ HALVES[HIGH]!;
    const c = bytes.getInt32(at + 8, true);
    const d = bytes.getInt32(at + 12, true);
    // prettier-ignore
    SUM[0] =
      (TABLE[d >>> 24]! ^ TABLE[0x100 | ((d >>> 16) & 255)]! ^ TABLE[0x200 | ((d >>> 8) & 255)]! ^ TABLE[0x300 | (d & 255)]!) ^
      (TABLE[0x400 | (c >>> 24)]! ^ TABLE[0x500 | ((c >>> 16) & 255)]! ^ TABLE[0x600 | ((c >>> 8) & 255)]! ^ TABLE[0x700 | (c & 255)]!) ^
      (TABLE[0x800 | (b >>> 24)]! ^ TABLE[0x900 | ((b >>> 16) & 255)]! ^ TABLE[0xa00 | ((b >>> 8) & 255)]! ^ TABLE[0xb00 | (b & 255)]!) ^
      (TABLE[0xc00 | (a >>> 24)]! ^ TABLE[0xd00 | ((a >>> 16) & 255)]! ^ TABLE[0xe00 | ((a >>> 8) & 255)]! ^ TABLE[0xf00 | (a & 255)]!);
  }
}

/** Short calls get the loop compiled sooner than one long call would. */
const BYTES_A_CALL = 4096;

/** Continues the checksum `crc`, which starts at 0, over the first `length` bytes. */
export function crc64(crc: bigint, bytes: DataView, length: number): bigint {
  const whole = length - (length % STRIDE);
  SUM[0] = crc;
  for (let at = 0; at < whole; at += BYTES_A_CALL) addStrides(bytes, at, Math.min(at + BYTES_A_CALL, whole));
  let sum = SUM[0];
  for (let at = whole; at < length; at++) sum = advance(sum, bytes.getUint8(at));
  return sum;
}
