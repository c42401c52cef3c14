import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: `${import.meta.dirname}/..`,
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/announce-skipped.ts',
    testTimeout: 30_000,
    hookTimeout: 60_000,
    // Most suites wait on child processes, so even a small machine has room for three.
    maxWorkers: 3,
  },
});
