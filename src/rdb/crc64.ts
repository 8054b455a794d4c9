/** The Jones polynomial, reflected, which Redis uses for backups. */
const POLYNOMIAL = 0x95ac9329ac4bc9b5n;

// BigInt is far too slow for the data, so the sum is kept in two 32-bit halves.
// Entry `256 * n + byte` is the effect of that byte when n more bytes follow it.
const LOW = new Int32Array(8 * 256);
const HIGH = new Int32Array(8 * 256);
for (let byte = 0; byte < 256; byte++) {
  let crc = BigInt(byte);
  for (let bit = 0; bit < 8; bit++) crc = crc & 1n ? (crc >> 1n) ^ POLYNOMIAL : crc >> 1n;
  LOW[byte] = Number(crc & 0xffffffffn);
  HIGH[byte] = Number(crc >> 32n);
}
for (let entry = 256; entry < LOW.length; entry++) {
  const low = LOW[entry - 256]!;
  const high = HIGH[entry - 256]!;
  LOW[entry] = LOW[low & 0xff]! ^ ((low >>> 8) | (high << 24));
  HIGH[entry] = HIGH[low & 0xff]! ^ (high >>> 8);
}

export class Crc64 {
  private readonly halves = new Int32Array(2);

  get value(): bigint {
    return (BigInt(this.halves[1]! >>> 0) << 32n) | BigInt(this.halves[0]! >>> 0);
  }

  /** Adds the first `length` bytes, eight at a time. */
  update(bytes: DataView, length: number): void {
    const [lows, highs] = [LOW, HIGH];
    let low = this.halves[0]!;
    let high = this.halves[1]!;
    let at = 0;
    for (; at < length - 7; at += 8) {
      low ^= bytes.getInt32(at, true);
      high ^= bytes.getInt32(at + 4, true);
      const a = 0x700 | (low & 0xff);
      const b = 0x600 | ((low >>> 8) & 0xff);
      const c = 0x500 | ((low >>> 16) & 0xff);
      const d = 0x400 | (low >>> 24);
      const e = 0x300 | (high & 0xff);
      const f = 0x200 | ((high >>> 8) & 0xff);
      const g = 0x100 | ((high >>> 16) & 0xff);
      const h = high >>> 24;
      low = lows[a]! ^ lows[b]! ^ lows[c]! ^ lows[d]! ^ (lows[e]! ^ lows[f]! ^ lows[g]! ^ lows[h]!);
      high = highs[a]! ^ highs[b]! ^ highs[c]! ^ highs[d]! ^ (highs[e]! ^ highs[f]! ^ highs[g]! ^ highs[h]!);
    }
    for (; at < length; at++) {
      const entry = (low ^ bytes.getUint8(at)) & 0xff;
      low = lows[entry]! ^ ((low >>> 8) | (high << 24));
      high = highs[entry]! ^ (high >>> 8);
    }
    this.halves[0] = low;
    this.halves[1] = high;
  }
}
