import { LOAD_SCENARIOS } from '../../scripts/lab/scenarios/load.js';
import { testScenarios } from './scoreboard.js';

testScenarios(LOAD_SCENARIOS);
