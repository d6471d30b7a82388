import { Browser, Site, Workspace } from '../e2e/rig/index.mjs';

/** Runs `work` with a client of a fresh headless browser, whose current tab shows the site's `/`. */
export async function withPage(routes, work, env = {}) {
  const workspace = new Workspace({ env });
  const site = await Site.start(routes);
  try {
    const client = await workspace.client(['--full', '--launch', '--headless', '--profile-dir', workspace.profile]);
    await client.call('browser_navigate', { url: site.url('/') });
    await work(client, site);
  } finally {
    site.close();
    await workspace.close();
  }
}

/** Runs `work` with a client, and a browser whose DevTools port is open. */
export async function withBrowser(work) {
  const workspace = new Workspace();
  const browser = new Browser(workspace, {});
  try {
    await browser.start();
    await work(await workspace.client(['--full', '--profile-dir', workspace.profile]), browser, workspace);
  } finally {
    await browser.close();
    await workspace.close();
  }
}

/** In MiB: a target's Wasm memory, which never shrinks, and its JavaScript heap after a collection. Ends the session. */
export async function memoryOf(session) {
  const { result } = await session.send('Runtime.evaluate', { expression: 'WebAssembly.Memory.prototype' });
  const { objects } = await session.send('Runtime.queryObjects', { prototypeObjectId: result.objectId });
  const functionDeclaration = 'function () { return this.reduce((sum, memory) => sum + memory.buffer.byteLength, 0) }';
  const wasm = await session.send('Runtime.callFunctionOn', { objectId: objects.objectId, functionDeclaration });
  await session.send('HeapProfiler.collectGarbage');
  const { usedSize } = await session.send('Runtime.getHeapUsage');
  await session.detach();
  return { wasm: wasm.result.value / 2 ** 20, heap: usedSize / 2 ** 20 };
}

export const median = (figures) => figures.toSorted((a, b) => a - b)[figures.length >> 1];

/** The median milliseconds of each task. They take turns, so that a busy machine slows them alike. */
export async function medians(rounds, ...tasks) {
  const times = tasks.map(() => []);
  for (let round = -Math.ceil(rounds / 5); round < rounds; round++) {
    for (const [index, task] of tasks.entries()) {
      const start = performance.now();
      await task();
      if (round >= 0) times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}

export function report(what, value, unit, atMost) {
  const missed = value > atMost;
  const target = atMost === undefined ? '' : `${missed ? 'MISSES' : 'meets'} the target of ${atMost}`;
  console.log(`${what.padEnd(44)} ${value.toFixed(2).padStart(8)} ${unit.padEnd(3)} ${target}`);
  if (missed) process.exitCode = 1;
}
