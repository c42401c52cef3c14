import type { MethodHandler } from '../../core/methods/registry.ts';
import type { Daemon } from '../../daemon/daemon.ts';

/** Tasks spend the owner's models, so only the owner starts one. */
export function addModels(daemon: Daemon): void {
  const handler =
    (name: 'runTask' | 'resumeTask'): MethodHandler =>
    async (params, caller) => {
      const { methods, servicesOf } = await import('../workflow/task-services.ts');
      return methods[name](servicesOf(daemon), params, caller);
    };
  daemon.broker.methods.addForOwner({
    'ohmcp/task.run': handler('runTask'),
    'ohmcp/task.resume': handler('resumeTask'),
  });
}
