import { RESOURCES, type SkewResource, type Unit } from '../model/resources.js';

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(Math.abs(bytes), 1)) / 10), BYTE_UNITS.length - 1);
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power === 0 || amount >= 100 ? 0 : amount >= 10 ? 1 : 2)} ${BYTE_UNITS[power]}`;
}

export const formatCount = (count: number): string => `${Math.round(count)}`.replace(/\B(?=(\d{3})+$)/g, ',');
export const formatPercent = (share: number): string => `${Math.round(share * 100)}%`;

const FORMATS: Record<Unit, (amount: number) => string> = {
  bytes: formatBytes,
  cores: (amount) => `${amount.toFixed(amount < 0.1 ? 3 : 2)} cores`,
  bytesPerSecond: (amount) => `${formatBytes(amount)}/s`,
  count: formatCount,
};

export const formatAmount = (resource: SkewResource, amount: number): string =>
  FORMATS[RESOURCES[resource].unit](amount);

/** Four significant digits are more than any estimate here deserves. */
function rounded(_name: string, value: unknown): unknown {
  if (typeof value !== 'number') return value;
  return Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4));
}

export const toJson = (document: object): string => `${JSON.stringify(document, rounded, 2)}\n`;
