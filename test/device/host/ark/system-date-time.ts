// Stands for @ohos.systemDateTime.
export default {
  TimeType: { ACTIVE: 1 },
  getUptime: (_type, inNanoseconds) => Math.round(performance.now() * (inNanoseconds ? 1e6 : 1)),
};
