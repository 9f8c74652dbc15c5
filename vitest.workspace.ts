import type { TestProjectConfiguration } from 'vitest/config';

const folders = [
  'packages/core',
  'packages/journal',
  'packages/runtime',
  'packages/claude',
  'packages/workspace',
  'packages/testing',
  'packages/bridges',
  'apps/bench',
  'apps/chaos',
  'apps/cli',
  'apps/examples',
  'apps/inspector',
  'apps/simulation',
  'scripts',
];

const desk = 'apps/examples/src/support-desk';

/** One vitest project for each folder that has tests. */
export const projects: TestProjectConfiguration[] = [
  ...folders.map((folder) => ({
    extends: true as const,
    test: { name: folder, include: [`${folder}/test/**/*.test.{js,ts}`] },
  })),
  // It has a config of its own, as a user's project would. Vitest lets only a group of its own differ in `maxWorkers`.
  { extends: `${desk}/vitest.config.ts`, root: desk, test: { sequence: { groupOrder: 1 } } },
];
