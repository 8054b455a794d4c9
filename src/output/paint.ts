import { styleText } from 'node:util';

/** Colour only on a terminal. `hasColors` follows NO_COLOR. */
export const paint = (style: 'bold' | 'dim' | 'yellow' | 'red' | 'green', text: string): string =>
  process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
