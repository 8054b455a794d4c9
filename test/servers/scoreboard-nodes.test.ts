import { NODE_SCENARIOS } from '../../scripts/lab/scenarios/nodes.js';
import { testScenarios } from './scoreboard.js';

testScenarios(NODE_SCENARIOS);
