// Grafana's own code for transformations, overrides and units. It is large, so it is installed here on first use.
import { execSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { ROOT } from '../../scripts/lab/programs.js';
import { framesOf, type View } from './datasource.js';

const PACKAGES = join(import.meta.dirname, 'node_modules');

/** Installs aside and moves the result in whole, since test files run at once and any may be cut short. */
function install() {
  mkdirSync(join(ROOT, '.tools'), { recursive: true });
  const folder = mkdtempSync(join(ROOT, '.tools', 'grafana-'));
  for (const file of ['package.json', 'package-lock.json'])
    copyFileSync(join(import.meta.dirname, file), join(folder, file));
  execSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel=error', { cwd: folder, stdio: ['ignore', 2, 2] });
  try {
    renameSync(join(folder, 'node_modules'), PACKAGES);
  } catch (error) {
    if (!existsSync(PACKAGES)) throw error;
  }
  rmSync(folder, { recursive: true });
}

if (!existsSync(PACKAGES)) install();

// The library is written for browsers: it reads `navigator` as it loads, and `window` as it transforms.
globalThis.navigator ??= { userAgent: '', languages: ['en-US'] };
export const grafana = createRequire(import.meta.url)('@grafana/data');
globalThis.window = {};

grafana.standardTransformersRegistry.setInit(() =>
  Object.values(grafana.standardTransformers)
    .filter(({ id }, index, all) => all.findIndex((other) => other.id === id) === index)
    .map((transformation) => ({
      id: transformation.id,
      name: transformation.name,
      transformation: () => transformation,
    })),
);

const STANDARD_OPTIONS = ['unit', 'decimals', 'min', 'max', 'noValue', 'mappings', 'thresholds', 'color', 'links'];
const TABLE_OPTIONS = ['width', 'minWidth', 'inspect', 'cellOptions'];
const option = (id, path, isCustom) => ({
  id,
  name: id,
  path,
  isCustom,
  process: (value) => value,
  shouldApply: () => true,
});

/** Grafana's server registers these; all of them exist from version 10 on. */
export const fieldOptions = new grafana.FieldConfigOptionsRegistry(() => [
  ...STANDARD_OPTIONS.map((path) => option(path, path, false)),
  ...TABLE_OPTIONS.map((path) => option(`custom.${path}`, path, true)),
]);

const theme = grafana.createTheme();

async function displayedFrames(panel, view: View) {
  const transformed = grafana.transformDataFrame(panel.transformations ?? [], await framesOf(panel, view));
  const data = await new Promise((next, error) => transformed.subscribe({ next, error }));
  const { fieldConfig } = panel;
  return grafana.applyFieldOverrides({
    data,
    fieldConfig,
    fieldConfigRegistry: fieldOptions,
    theme,
    replaceVariables: (text) => text,
  });
}

const textOf = (field, value) => grafana.formattedValueToString(field.display(value));

/** A table's rows as a reader sees them, by heading; or the text that stands in their place. */
export async function readTable(panel, view: View) {
  const frames = await displayedFrames(panel, view);
  if (frames.length > 1) throw new Error(`"${panel.title}" falls apart into ${frames.length} tables`);
  const [frame] = frames;
  if (!frame?.length) return panel.fieldConfig.defaults.noValue;
  return Array.from({ length: frame.length }, (_, row) =>
    Object.fromEntries(
      frame.fields.map((field) => [grafana.getFieldDisplayName(field, frame), textOf(field, field.values[row])]),
    ),
  );
}

/** The series of a graph or stat with their last values, highest first as in the legend. */
export async function readSeries(panel, view: View) {
  const series = (await displayedFrames(panel, view)).map((frame) => {
    const field = frame.fields[1];
    const value = field.values.at(-1);
    const isRed = field.display(value).color.toLowerCase() === theme.visualization.getColorByName('red').toLowerCase();
    return {
      name: grafana.getFieldDisplayName(field, frame),
      value,
      text: textOf(field, value),
      isRed,
      points: frame.length,
    };
  });
  return series.toSorted((a, b) => b.value - a.value);
}
