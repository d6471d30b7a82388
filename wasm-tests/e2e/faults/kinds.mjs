// The faults. Each resolves once it has taken effect. Only processes that the run started are killed, by their ids.
import { setTimeout as sleep } from 'node:timers/promises';
import { EXTENSION_ID } from '../rig/own-pages.mjs';
import { descendantsOf, hostOf } from '../rig/processes.mjs';
import { until } from '../rig/waiting.mjs';
import { isRunning } from '../rig/workspace.mjs';

const ORIGIN = `chrome-extension://${EXTENSION_ID}`;
const OF_EXTENSION = '--extension-process';
const OFFSCREEN = 'sandbox/offscreen.html';

const gone = (pid) => until(`process ${pid} to end`, () => !isRunning(pid));

async function kill(pid) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
  await gone(pid);
}

async function closeTarget({ browser: { cdp } }, path) {
  const find = async () => (await cdp.targets()).find(({ url }) => url === `${ORIGIN}/${path}`);
  const { targetId } = await until(path, find);
  await cdp.send('Target.closeTarget', { targetId });
  return targetId;
}

/** Runs in the worker, and fails its writes as a full disk would. No quota can, as the store is exempt from them. */
function refuseWrites() {
  const { put } = IDBObjectStore.prototype;
  IDBObjectStore.prototype.put = function () {
    this.transaction.abort();
    throw new DOMException('The disk is full.', 'QuotaExceededError');
  };
  globalThis.allowWrites = () => void Object.assign(IDBObjectStore.prototype, { put });
}

export const KINDS = {
  async client(world, random) {
    const [actor, client] = random.pick([...world.clients]);
    world.clients.delete(actor);
    await kill(client.process.pid);
  },

  async host({ workspace }) {
    await kill((await until('a host', () => hostOf(workspace))).pid);
  },

  async worker(world) {
    const host = await until('a host', () => hostOf(world.workspace));
    await closeTarget(world, 'worker.js');
    await gone(host.pid);
  },

  async offscreen(world) {
    const closed = await closeTarget(world, OFFSCREEN);
    const isOpen = async () => (await world.browser.cdp.targets()).some(({ targetId }) => targetId === closed);
    await until('the offscreen page to close', async () => !(await isOpen()));
  },

  async renderer({ workspace }, random) {
    const isOfPages = ({ command }) => command.includes('--type=renderer') && !command.includes(OF_EXTENSION);
    const renderers = (await descendantsOf(workspace.browserPid())).filter(isOfPages);
    // The newest is Chrome's spare, which shows no page.
    const victim = random.pick(renderers.slice(0, -1)) ?? renderers[0];
    if (victim) await kill(victim.pid);
  },

  /** The renderer that holds the worker and the offscreen page. */
  async extension({ workspace }) {
    const host = await until('a host', () => hostOf(workspace));
    const own = (await descendantsOf(workspace.browserPid())).filter(({ command }) => command.includes(OF_EXTENSION));
    await Promise.all(own.map(({ pid }) => kill(pid)));
    await gone(host.pid);
  },

  async browser({ workspace, browser }) {
    await kill(workspace.browserPid());
    await browser.stop();
    await browser.start();
  },

  /** Every write fails for a while, or until the worker is stopped. */
  async store(world, random) {
    const [holdMs, stopsWorker] = [200 + random() * 800, random() < 0.3];
    const worker = await world.browser.worker();
    await worker.eval(`(${refuseWrites})()`);
    await sleep(holdMs);
    if (!stopsWorker) await worker.eval('allowWrites()');
    await worker.detach();
    if (stopsWorker) await KINDS.worker(world);
  },
};
