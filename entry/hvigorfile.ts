import { getNode } from '@ohos/hvigor';
import { hapTasks, type OhosAppContext, type OhosHapContext, OhosPluginId } from '@ohos/hvigor-ohos-plugin';

// A target cannot have permissions of its own, so the stock product's are cut from the one manifest.
getNode(__filename).afterNodeEvaluate((entry) => {
  const app = entry.getParentNode()?.getContext(OhosPluginId.OHOS_APP_PLUGIN) as OhosAppContext;
  if (app.getCurrentProduct().getProductName() !== 'stock') return;
  const hap = entry.getContext(OhosPluginId.OHOS_HAP_PLUGIN) as OhosHapContext;
  const manifest = hap.getModuleJsonOpt();
  manifest.module.requestPermissions = manifest.module.requestPermissions?.filter(
    ({ name }) => name !== 'ohos.permission.ACCESS_OHMCP',
  );
  hap.setModuleJsonOpt(manifest);
});

export default { system: hapTasks, plugins: [] };
