// Stands for the test runner that hvigor generates: it runs the app's suites and reports as `aa test` does.
import { Hypium } from '@ohos/hypium';
import suites from '../../../../entry/src/ohosTest/ets/test/List.test.ets';
import registry from '../ark/ability-delegator-registry.ts';

// On a device this goes to hilog, not to the terminal.
console.info = () => {};
Hypium.hypiumTest(registry.getAbilityDelegator(), registry.getArguments(), suites);
