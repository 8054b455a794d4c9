import { LIBRARY_SCENARIOS } from '../../scripts/lab/scenarios/libraries.js';
import { testScenarios } from './scoreboard.js';

testScenarios(LIBRARY_SCENARIOS);
