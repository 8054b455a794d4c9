import { UserError } from '../model/errors.js';

const MILLISECONDS = { y: 31_536e6, w: 6048e5, d: 864e5, h: 36e5, m: 6e4, s: 1000, ms: 1 };
const PARTS = Object.keys(MILLISECONDS).map((unit) => `(?:(\\d+)${unit})?`);
const DURATION = new RegExp(`^${PARTS.join('')}$`);

/** Milliseconds from a duration as Prometheus writes it, such as `200ms` or `1h30m`. */
export function parseDuration(text: string): number {
  const counts = DURATION.exec(text.trim())?.slice(1) ?? [];
  if (!counts.some(Boolean)) throw new UserError('Write a duration with a unit, such as 200ms, 30s or 15m.');
  return Object.values(MILLISECONDS).reduce((sum, size, index) => sum + size * Number(counts[index] ?? 0), 0);
}

/** Bytes from a size such as `64MiB` (powers of 1024) or `8GB` (powers of 1000), in any letter case. */
export function parseSize(text: string): number {
  const [, amount, prefix = '', binary] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])(i)?)?b$/.exec(text.trim().toLowerCase()) ?? [];
  if (amount === undefined && text.trim() === '0') return 0;
  if (amount === undefined) throw new UserError('Write a size with a unit, such as 512KiB, 64MiB or 8GB.');
  return Math.round(Number(amount) * (binary ? 1024 : 1000) ** ['', 'k', 'm', 'g', 't'].indexOf(prefix));
}
