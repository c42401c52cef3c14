// Preloaded into the suite, whose servers would listen on every interface. They read their port straight after
// `listen`, so the look-up that naming a host brings with it must answer at once.
const dns = require('node:dns');

require('../../bench/programs/loopback.cjs');

const { lookup } = dns;
dns.lookup = (host, ...rest) => {
  if (host !== '127.0.0.1') return lookup(host, ...rest);
  const answer = rest[0].all ? [[{ address: host, family: 4 }]] : [host, 4];
  return rest.at(-1)(null, ...answer);
};
