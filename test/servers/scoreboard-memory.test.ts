import { BALANCED_SCENARIOS } from '../../scripts/lab/scenarios/balanced.js';
import { MEMORY_SCENARIOS } from '../../scripts/lab/scenarios/memory.js';
import { testScenarios } from './scoreboard.js';

testScenarios({ ...MEMORY_SCENARIOS, ...BALANCED_SCENARIOS });
