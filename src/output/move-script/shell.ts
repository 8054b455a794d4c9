/** Shell code as it is written, but for `\${`, which stands for the shell's own `${`. */
export const shell = ({ raw }: TemplateStringsArray): string => raw.join('').replaceAll('\\${', '${').trim();

export const quoted = (word: string): string =>
  /^[\w./:@=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
