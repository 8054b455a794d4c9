// Building blocks for Prometheus's Go templates. A template is a list of lines. Each line starts with an action that
// trims the line break before it, so the result is one paragraph, and a sentence brings its own leading space.
import { CLUSTER } from './promql.js';

export const act = (action: string, text = ''): string => `{{- ${action} }}${text}`;
export const say = (text: string): string => act('""', text);

const indent = (body: string[]): string[] => body.map((line) => `  ${line}`);

export function block(opening: string, body: string[], otherwise: string[] = []): string[] {
  const alternative = otherwise.length > 0 ? [act('else'), ...indent(otherwise)] : [];
  return [act(opening), ...indent(body), ...alternative, act('end')];
}

/** Runs PromQL whose `%s` and `%q` are filled from template values. `%q` makes any text a safe string. */
export const query = (promql: string, ...values: string[]): string =>
  `query (printf \`${promql}\` ${values.join(' ')})`;

/** Other people's text, made harmless. */
export const asText = (value: string): string => `{{ template "text" ${value} }}`;

/**
 * Defines `asText`, and `$cluster` as the matchers of the alert's cluster.
 * A line break would forge a line, `<!channel>` pings a Slack channel, and a backtick would end the quotation.
 * They are written as `\xHH`, like the bytes that the exporter escapes.
 */
export const PRELUDE = [
  ...block('define "text"', [
    act(
      [
        '.',
        String.raw`reReplaceAll "[\\pC\\p{Zl}\\p{Zp}]" "?"`,
        ...['<', '>', '`'].map((mark) => `reReplaceAll "${mark}" "\\\\x${Buffer.from(mark).toString('hex')}"`),
      ].join(' | '),
    ),
  ]),
  act(`$cluster := printf "${CLUSTER.replace(/\w+/g, '$&=%q')}" ${CLUSTER.replace(/(\w+),?/g, '$$labels.$1')}`),
];
