import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/sequencer.js';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/install.ts',
    setupFiles: 'test/setup.ts',
    // These only end a test that hangs. Each wait has a limit of its own.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 30_000, interval: 200 } },
    // Real-server tests mostly wait for timers and gossip, so more workers than cores pay off.
    maxWorkers: 7,
    sequence: { sequencer: LongestFirst },
  },
});
