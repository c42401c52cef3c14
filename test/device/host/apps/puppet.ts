// An app that runs whatever function a test sends it, with the Kit at hand and a state that lasts between functions.
import ohmcp from '@ohos/ohmcp';
import { loadNativeModule } from '../ark/globals.ts';

const sessions = [];

async function connect(options) {
  const session = await ohmcp.connect(options);
  sessions.push(session);
  return session;
}

const state = { ohmcp: { ...ohmcp, connect }, require, loadNativeModule };

// With its sessions closed, nothing of the Kit's may keep the process alive.
process.on('disconnect', () => {
  for (const session of sessions) session.close();
});

process.on('message', async ({ id, source, input }) => {
  const reply = (outcome) => process.connected && process.send({ id, ...outcome });
  try {
    reply({ value: await new Function(`return ${source}`)()(state, input) });
  } catch (error) {
    reply({ error: { ...error, message: error.message } });
  }
});
