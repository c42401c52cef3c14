import type { Scenario } from '../harness/report.ts';
import { breadthScenarios } from './breadth.ts';
import { commandLine } from './command-line.ts';
import { guardScenarios } from './guard.ts';
import { peerScenarios } from './peers.ts';
import { serverScenarios } from './servers.ts';

/** Run only when named, since they take long or need more than Node. They load then, too. */
export interface Group {
  name: string;
  about: string;
  load(): Promise<Scenario[]>;
}

export const USUAL = [...peerScenarios, ...guardScenarios, ...serverScenarios, ...breadthScenarios, commandLine];

export const GROUPS: Group[] = [
  {
    name: 'soak',
    about: 'Memory over ten minutes of mixed load',
    load: async () => [(await import('./soak.ts')).soak],
  },
  {
    name: 'kit',
    about: "The ArkTS Kit's chain on this host; needs Linux and g++",
    load: async () => [(await import('../device/kit.ts')).kitScenario],
  },
  {
    name: 'console',
    about: 'The web page under load; needs Chromium',
    load: async () => (await import('../console/scenario.ts')).consoleScenarios,
  },
  {
    name: 'framework',
    about: 'The server framework and the built-in tools',
    load: async () => (await import('../framework/scenarios.ts')).frameworkScenarios,
  },
  {
    name: 'workflow',
    about: 'Workflows, and search in documents',
    load: async () => [
      ...(await import('../workflow/workflows.ts')).workflowScenarios,
      (await import('../workflow/knowledge.ts')).knowledgeScenario,
    ],
  },
  {
    name: 'cluster',
    about: 'What Redis costs a call; needs redis-server',
    load: async () => [(await import('../cluster/scenario.ts')).clusterScenario],
  },
  {
    name: 'search',
    about: 'Quality, token savings, speed and memory of tool search; needs the public data set',
    async load() {
      const { speed, memory } = await import('../search/speed.ts');
      return [
        (await import('../search/quality.ts')).quality,
        (await import('../search/tokens.ts')).tokens,
        speed,
        memory,
      ];
    },
  },
];
