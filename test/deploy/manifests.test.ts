import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { deploymentFiles } from '../../deploy/generate.js';
import { runCli } from '../../scripts/lab/exporter.js';
import { Child, scratchFolder } from '../../scripts/lab/process.js';
import { condaProgram, program } from '../../scripts/lab/programs.js';
import { VERSION } from '../../src/model/version.js';
import { succeed } from './shell.js';

const read = (file: string) => readFileSync(file, 'utf8');
const documentsOf = (text: string) => parseAllDocuments(text).map((document) => document.toJS());

test.each(Object.entries(deploymentFiles()))('%s is up to date (else run `npm run generate`)', (path, text) => {
  expect(read(path) === text).toBe(true);
});

describe('Kubernetes', async () => {
  const folder = 'deploy/kubernetes';
  const kustomization = parse(read(join(folder, 'kustomization.yaml')));
  const kustomize = condaProgram('kustomize');
  // Without micromamba there is no kustomize, and the same assertions go to the files as written.
  const objects = kustomize
    ? documentsOf(await succeed(kustomize, ['build', folder]))
    : kustomization.resources.flatMap((file) => documentsOf(read(join(folder, file))));
  const one = (kind: string) => objects.find((object) => object.kind === kind);
  const pod = one('Deployment').spec.template;
  const [container] = pod.spec.containers;

  test('the pod is not root, is read-only, and has probes and a memory limit', () => {
    expect(pod.spec.securityContext.runAsNonRoot).toBe(true);
    expect(container).toMatchObject({
      securityContext: { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false },
      livenessProbe: { httpGet: { path: '/-/healthy', port: container.ports[0].name } },
      readinessProbe: { httpGet: { path: '/-/ready', port: container.ports[0].name } },
      resources: { limits: { memory: '384Mi' } },
    });
    expect(kustomization.images).toEqual([{ name: container.image.split(':')[0], newTag: VERSION }]);
  });

  test('the ServiceMonitor finds the Service, and the Service the pod', () => {
    const [service, monitor] = [one('Service'), one('ServiceMonitor')];
    expect(service.metadata.labels ?? kustomization.labels[0].pairs).toMatchObject(monitor.spec.selector.matchLabels);
    expect(pod.metadata.labels).toMatchObject(service.spec.selector);
    expect(service.spec.ports[0]).toMatchObject({ name: monitor.spec.endpoints[0].port, targetPort: 'metrics' });
    expect(container.ports).toEqual([{ name: 'metrics', containerPort: 10121 }]);
  });

  test('the exporter accepts the config file, which is mounted where it looks', async () => {
    expect(container.args).toContain(`--config.file=${container.volumeMounts[0].mountPath}/config.yml`);
    expect(await runCli(['check-config', join(folder, 'config.yml')])).toMatchObject({ status: 0 });
  });

  test('the rules and the dashboards are those of the package', () => {
    expect(one('PrometheusRule').spec).toEqual(parse(read('alerts/redis-skew.rules.yml')));
    const boards = objects.filter(({ metadata }) => metadata.labels?.grafana_dashboard === '1');
    expect(boards).toHaveLength(5);
    for (const [file, json] of boards.flatMap(({ data }) => Object.entries<string>(data))) {
      expect(JSON.parse(json)).toEqual(JSON.parse(read(join('grafana/dashboards', file))));
      // `kubectl apply` keeps a copy in an annotation, which holds 256 KiB.
      expect(JSON.stringify(json).length).toBeLessThan(250 * 1024);
    }
  });
});

describe('Compose', () => {
  const { services } = parse(read('deploy/compose.yaml'));
  const mounts = (service): string[][] =>
    (service.volumes ?? []).filter((volume) => volume.startsWith('.')).map((volume) => volume.split(':'));

  test('every port is bound to loopback, and every mounted path exists and is read-only', () => {
    expect(Object.keys(services)).toEqual(['exporter', 'prometheus', 'alertmanager', 'grafana']);
    for (const service of Object.values<{ ports: string[] }>(services)) {
      expect(service.ports).toEqual([expect.stringMatching(/^127\.0\.0\.1:\d+:\d+$/)]);
      for (const [path, , mode] of mounts(service))
        expect([path, existsSync(join('deploy', path)), mode]).toEqual([path, true, 'ro']);
    }
  });

  const compose = condaProgram('docker-compose');
  test.for(compose ? [compose] : [])('docker-compose reads the same services', async (command) => {
    const args = ['--file=deploy/compose.yaml', 'config', '--services'];
    const listed = await succeed(command, args, undefined, { REDIS_ADDR: '127.0.0.1:7000' });
    expect(listed.trim().split('\n').toSorted()).toEqual(Object.keys(services).toSorted());
  });

  test('promtool accepts what the Prometheus container would see', async () => {
    const root = scratchFolder();
    for (const [from, to] of mounts(services.prometheus)) cpSync(join('deploy', from), join(root, to));
    const config = join(root, services.prometheus.command[0].split('=')[1]);
    expect(await succeed(program('promtool'), ['check', 'config', config])).toContain('1 rule files found');
  });

  test('the services call each other by their names and ports', () => {
    const calls = read('deploy/prometheus.yml') + read('grafana/provisioning/datasources/prometheus.yml');
    for (const name of ['exporter', 'prometheus', 'alertmanager']) {
      expect(calls).toContain(`${name}:${services[name].ports[0].split(':')[2]}`);
    }
    const [provider] = parse(read('grafana/provisioning/dashboards/redis-skew.yml')).providers;
    expect(mounts(services.grafana)).toContainEqual(['../grafana/dashboards', provider.options.path, 'ro']);
  });
});

describe('the systemd unit', () => {
  const unit = read('deploy/systemd/redis-skew-exporter.service');

  /** systemd-analyze only warns of an unknown key, so any line about the unit counts. */
  async function verify(text: string) {
    const [analyze, path] = [program('systemd-analyze'), join(scratchFolder(), 'redis-skew-exporter.service')];
    writeFileSync(path, text);
    // An unpacked systemd has its targets beside the launcher. The last colon keeps the system's folders.
    const targets = ['lib', 'usr/lib'].map((folder) => join(dirname(analyze), folder, 'systemd', 'system'));
    const check = new Child(analyze, ['verify', path], { env: { SYSTEMD_UNIT_PATH: `${targets.join(':')}:` } });
    return { status: await check.exited, complaints: check.stderr.match(/.*redis-skew-exporter\.service.*/g) ?? [] };
  }

  test('is not root, and reloads by SIGHUP', () => {
    expect(unit).toMatch(/^User=redis-skew$.*^ExecReload=.*kill -HUP.*^ProtectSystem=strict$/ms);
  });

  test('passes systemd-analyze, and would not with a mistyped key', async () => {
    expect(await verify(unit)).toEqual({ status: 0, complaints: [] });
    expect((await verify(unit.replace('PrivateTmp', 'PrivateTemp'))).complaints).toEqual([
      expect.stringContaining('PrivateTemp'),
    ]);
  });
});
