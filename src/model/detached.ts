/** A copy of latin1 text. A substring would keep all of the text that it came from alive in memory. */
export const detached = (part: string): string => Buffer.from(part, 'latin1').toString('latin1');
