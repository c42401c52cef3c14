import { addAdmin } from '../../daemon/admin.ts';
import { addAudit } from '../../daemon/audit/feature.ts';
import { addAuth } from '../../daemon/auth/feature.ts';
import { addCluster } from '../../daemon/cluster/feature.ts';
import type { Feature } from '../../daemon/daemon.ts';
import { addOpenApi } from '../../daemon/openapi/feature.ts';
import { addSearch } from '../../daemon/search/feature.ts';
import { addTelemetry } from '../../daemon/telemetry/feature.ts';
import { addBuiltins } from './builtins.ts';
import { addConsole } from './console.ts';
import { addKnowledge } from './knowledge.ts';
import { addModels } from './models.ts';
import { addWorkflows } from './workflows.ts';

/** All that the daemon has beyond the broker. Each only registers itself here, and loads its weight on first use. */
export const FEATURES: readonly Feature[] = [
  addAdmin,
  addAudit,
  addAuth,
  addTelemetry,
  addOpenApi,
  addSearch,
  addBuiltins,
  addKnowledge,
  addModels,
  addWorkflows,
  addConsole,
  // Last, since it wraps the methods of the others.
  addCluster,
];
