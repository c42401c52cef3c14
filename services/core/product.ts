import manifest from '../../package.json' with { type: 'json' };
import type { Implementation } from './protocol/types.ts';

export const PRODUCT: Implementation = { name: 'ohmcp', version: manifest.version };
