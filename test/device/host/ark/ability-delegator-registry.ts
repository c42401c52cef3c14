// Stands for @ohos.app.ability.abilityDelegatorRegistry. The process has the arguments of `aa test`.
const parameters = {};
for (const [index, word] of process.argv.entries()) {
  if (word === '-s') parameters[`-s ${process.argv[index + 1]}`] = process.argv[index + 2];
}

const delegator = {
  printSync: (text) => console.log(text),
  print: async (text) => console.log(text),
  finishTest(text, code) {
    console.log(`TestFinished-ResultCode: ${code}\nTestFinished-ResultMsg: ${text}`);
    // A case that fails leaves its sessions open.
    setTimeout(() => process.exit(1), 5000).unref();
  },
};

export default { getArguments: () => ({ parameters }), getAbilityDelegator: () => delegator };
