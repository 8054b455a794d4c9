import { FIELD_SCENARIOS } from '../../scripts/lab/scenarios/field.js';
import { testScenarios } from './scoreboard.js';

testScenarios(FIELD_SCENARIOS);
