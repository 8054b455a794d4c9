// The image's health check. It cannot see the exporter's flags, so it tries both with and without TLS.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';

const address = process.env.WEB_LISTEN_ADDRESS.replace(/^(0\.0\.0\.0|\[::\])?:/, '127.0.0.1:');

async function isHealthy(client, scheme) {
  // The certificate is made out to the service's name, and nothing secret is sent.
  const options = { rejectUnauthorized: false, signal: AbortSignal.timeout(4000) };
  try {
    const [response] = await once(client.get(`${scheme}://${address}/-/healthy`, options), 'response');
    return response.statusCode === 200;
  } catch (error) {
    // An exporter that asks for a client certificate is alive enough to ask.
    return error.code === 'ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED';
  }
}

process.exit((await isHealthy(http, 'http')) || (await isHealthy(https, 'https')) ? 0 : 1);
