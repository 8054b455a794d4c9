import { UserError } from '../../model/errors.js';

export interface LinkBases {
  runbookUrl?: string;
  grafanaUrl?: string;
}

/** A link ends up in a template and in every notification. The error does not repeat it, as it may hold a password. */
function baseOf(flag: string, text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || /[?#{}]/.test(url.href) || url.username || url.password) {
    throw new UserError(`${flag} is no base for links. Use an http:// or https:// address without password or query.`);
  }
  return url.href.replace(/\/+$/, '');
}

/** The annotations that lead to an alert's runbook and dashboard. */
export function links(alert: string, board: string, { runbookUrl, grafanaUrl }: LinkBases): Record<string, string> {
  const runbooks = runbookUrl === undefined ? 'alerts/runbooks' : baseOf('--runbook-url', runbookUrl);
  const runbook = { runbook_url: `${runbooks}/${alert}.md` };
  if (grafanaUrl === undefined) return runbook;
  const cluster = '{{ with $labels.redis_cluster }}?var-redis_cluster={{ urlquery . }}{{ end }}';
  return { ...runbook, dashboard_url: `${baseOf('--grafana-url', grafanaUrl)}/d/redis-skew-${board}${cluster}` };
}
