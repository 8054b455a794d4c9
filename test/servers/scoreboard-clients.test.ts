import { CLIENT_SCENARIOS } from '../../scripts/lab/scenarios/clients.js';
import { testScenarios } from './scoreboard.js';

testScenarios(CLIENT_SCENARIOS);
