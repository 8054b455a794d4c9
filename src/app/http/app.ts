import express, { type ErrorRequestHandler, type Express, type RequestHandler, type Response } from 'express';
import { messageOf } from '../../model/errors.js';
import type { KeyNameStyle } from '../../model/keys/name.js';
import type { Log } from '../../model/log.js';
import type { ClusterReport } from '../../model/report.js';
import { renderHtml } from '../../output/html/page.js';
import { CONTENT_TYPE, expose } from '../../output/metrics/expose.js';
import type { Fleet } from '../fleet.js';

export interface AppOptions {
  fleet: Fleet;
  keyNames: KeyNameStyle;
  log: Log;
  /** Runs before every page but the health checks. */
  guard: RequestHandler;
  /** Nothing where there is no file to reload. */
  reloadSucceeded: () => boolean | undefined;
}

/** Leaves time to write the reply. */
const SHARE_OF_SCRAPE_TIMEOUT = 0.7;
const PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'";

export function createApp({ fleet, keyNames, log, guard, reloadSucceeded }: AppOptions): Express {
  const fromReports =
    (send: (reports: ClusterReport[], response: Response) => Promise<void> | void): RequestHandler =>
    async (request, response) => {
      const { cluster } = request.query;
      if (cluster !== undefined && (typeof cluster !== 'string' || !fleet.has(cluster))) {
        response.status(404).type('text').send('No such cluster is configured. Give one name from the config.\n');
        return;
      }
      const timeoutMs = Number(request.get('X-Prometheus-Scrape-Timeout-Seconds')) * 1000;
      await send(await fleet.read(cluster, timeoutMs > 0 ? timeoutMs * SHARE_OF_SCRAPE_TIMEOUT : undefined), response);
    };
  const metrics = fromReports(async (reports, response) => {
    response.setHeader('Content-Type', CONTENT_TYPE).end(await expose(reports, keyNames, reloadSucceeded()));
  });
  const page = fromReports((reports, response) => {
    if (!response.hasHeader('Content-Security-Policy')) response.set('Content-Security-Policy', PAGE_POLICY);
    response.set('Cache-Control', 'no-store').type('html').send(renderHtml(reports, keyNames));
  });
  const onError: ErrorRequestHandler = (error, _request, response, _next) => {
    log.error(`A request failed: ${messageOf(error)}`);
    response.status(500).type('text').send('The request failed. The log says why.\n');
  };

  const app = express().disable('x-powered-by').disable('etag');
  // Ready does not wait for a cluster: one that is down must still be scraped, to be reported as down.
  app.get(['/-/healthy', '/-/ready'], (_, response) => void response.type('text').send('OK\n'));
  app.use(guard);
  app.get('/metrics', metrics).get('/', page);
  app.use((_, response) => void response.status(404).type('text').send('Not found. Try / or /metrics.\n'));
  return app.use(onError);
}
