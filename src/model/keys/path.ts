import { keyFromBytes, showKey } from './name.js';

/** A file's name is no safer on a terminal than a key's. */
export const showPath = (path: string): string => showKey(keyFromBytes(Buffer.from(path)), 'whole');
