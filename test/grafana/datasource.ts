// Stands in for Grafana's Prometheus data source, since no Grafana server is packaged:
// it fills in variables, asks a real Prometheus, and shapes the replies into data frames.

export interface View {
  prometheus: string;
  /** Dashboard variables. Those that are left out stand at "All". */
  variables: Record<string, string>;
  /** The end of the time range, in seconds since the epoch. */
  time: number;
  rangeSeconds: number;
  stepSeconds: number;
}

export function interpolate(text: string, { variables, rangeSeconds, stepSeconds }: Omit<View, 'prometheus' | 'time'>) {
  const values = {
    job: '.+',
    instance: '.+',
    redis_cluster: '.+',
    __range: `${rangeSeconds}s`,
    __interval: `${stepSeconds}s`,
    __rate_interval: `${4 * stepSeconds}s`,
    ...variables,
  };
  return text.replace(/\$([a-z_]+)/g, (all, name) => values[name] ?? all);
}

async function ask(view: View, path: string, parameters: Record<string, string | number>) {
  const search = new URLSearchParams(Object.entries(parameters).map(([name, value]) => [name, `${value}`]));
  const reply = await (await fetch(`http://${view.prometheus}/api/v1/${path}?${search}`)).json();
  if (reply.status !== 'success') throw new Error(`${reply.error} in ${JSON.stringify(parameters)}`);
  return reply.data;
}

export function variableOptions(variable, view: View): Promise<string[]> {
  const [, selector, label] = /^label_values\((.+), (\w+)\)$/.exec(interpolate(variable.query, view));
  return ask(view, `label/${label}/values`, { 'match[]': selector });
}

export async function runQuery({ expr, instant = false }, view: View) {
  const { time, rangeSeconds, stepSeconds: step } = view;
  const query = interpolate(expr, view);
  const { result } = instant
    ? await ask(view, 'query', { query, time })
    : await ask(view, 'query_range', { query, start: time - rangeSeconds, end: time, step });
  return result.map(({ metric, value, values = [value] }) => ({
    labels: metric,
    times: values.map(([seconds]) => seconds * 1000),
    values: values.map(([, number]) => Number(number)),
  }));
}

const field = (name, type, values, rest = {}) => ({ name, type, values, config: {}, ...rest });
const frame = (refId, fields) => ({ refId, fields, length: fields[0]?.values.length ?? 0 });

function tableFrame(refId, series, isOnlyQuery) {
  if (series.length === 0 && isOnlyQuery) return frame(refId, []);
  const labels = new Set(series.flatMap((one) => Object.keys(one.labels).toSorted()));
  const column = (name, type, cell) => field(name, type, series.map(cell));
  return frame(refId, [
    column('Time', 'time', ({ times }) => times[0]),
    ...[...labels].map((label) => column(label, 'string', (one) => one.labels[label] ?? '')),
    column(isOnlyQuery ? 'Value' : `Value #${refId}`, 'number', ({ values }) => values[0]),
  ]);
}

function seriesFrame({ refId, legendFormat }, { labels, times, values }) {
  const displayNameFromDS = legendFormat.replace(/\{\{(\w+)\}\}/g, (_, label) => labels[label] ?? '');
  return frame(refId, [
    field('Time', 'time', times),
    field('Value', 'number', values, { labels, config: { displayNameFromDS } }),
  ]);
}

export async function framesOf({ targets }, view: View) {
  const frames = targets.map(async (target) => {
    const series = await runQuery(target, view);
    if (target.format === 'table') return [tableFrame(target.refId, series, targets.length === 1)];
    return series.map((one) => seriesFrame(target, one));
  });
  return (await Promise.all(frames)).flat();
}
