// Stands for Ark's module loader. HOST_MODULE is the compiled module, and is unset on a stock device.
import { createRequire } from 'node:module';

export function loadNativeModule(name) {
  if (name === '@ohos.ohmcp' && process.env.HOST_MODULE)
    return createRequire(process.execPath)(process.env.HOST_MODULE);
  throw Object.assign(new Error('Loading native module failed.'), { code: 10200301 });
}
