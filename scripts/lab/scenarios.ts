// Skew with a known cause, and balanced look-alikes. All skew is planted on the first shard.
import { BALANCED_SCENARIOS } from './scenarios/balanced.js';
import { CLIENT_SCENARIOS } from './scenarios/clients.js';
import { FIELD_SCENARIOS } from './scenarios/field.js';
import { LIBRARY_SCENARIOS } from './scenarios/libraries.js';
import { LOAD_SCENARIOS } from './scenarios/load.js';
import { MEMORY_SCENARIOS } from './scenarios/memory.js';
import { NODE_SCENARIOS } from './scenarios/nodes.js';

export type { Expected, Planted, Scenario } from './scenarios/parts.js';

export const SCENARIOS = {
  ...MEMORY_SCENARIOS,
  ...LOAD_SCENARIOS,
  ...FIELD_SCENARIOS,
  ...BALANCED_SCENARIOS,
  ...CLIENT_SCENARIOS,
  ...NODE_SCENARIOS,
  ...LIBRARY_SCENARIOS,
};
export type ScenarioName = keyof typeof SCENARIOS;

/** Limits that suit the small scale of these scenarios. */
export const SCENARIO_FLOORS = ['--floor.memory', '2MiB'];
export const SCENARIO_FLAGS = ['--rate.window', '2s', ...SCENARIO_FLOORS];
/** A planted load reaches this even when it shares its core with many. */
export const LOW_CPU_FLOOR = ['--floor.cpu', '0.01'];
export const TRAFFIC_SAMPLING = ['--traffic-sampling', 'on'];
