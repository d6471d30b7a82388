// What tabroost costs where no peer can be compared: inside the browser, to an idle page, and when it has to wake.
import { Site } from '../e2e/rig/index.mjs';
import { until } from '../e2e/rig/waiting.mjs';
import { median, memoryOf, report, withBrowser } from './measure.mjs';
import { shelf } from './speed/steps.mjs';

const ROUNDS = 61;

/** Runs in the page: what an application does to draw a list again, with its timers, promises and messages. */
async function work() {
  const [start, { port1, port2 }] = [performance.now(), new MessageChannel()];
  for (let turn = 0; turn < 20; turn++) {
    const books = Array.from({ length: 5000 }, (_, n) => ({ title: `Book ${(n * 7919 + turn) % 5000}`, n }));
    const sorted = JSON.parse(JSON.stringify(books)).sort((a, b) => a.title.localeCompare(b.title));
    const row = async ({ title }) => Object.assign(document.createElement('li'), { textContent: await title });
    document.querySelector('ul').replaceChildren();
    for (const item of await Promise.all(sorted.slice(0, 100).map(row))) document.querySelector('ul').append(item);
    for (let n = 0; n < 20; n++) clearTimeout(setTimeout(() => {}, 1000));
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
  }
  return performance.now() - start;
}

const sockets = {};
const site = await Site.start({
  '/shelf': `<button onclick="this.textContent++">0</button>${shelf(1000)}`,
  '/work': `<ul></ul><script>const socket = new WebSocket(location.href.replace('http', 'ws').replace('work', 'turns'));
    socket.onmessage = async () => socket.send(await (${work})())</script>`,
  '/turns': { socket: (socket, { url }) => Object.assign(sockets, { [url.split('?')[1]]: socket }) },
});

/** The page is told to work over a socket, as a debugger would itself be a cost. */
async function timeOf(browser, name) {
  const { targetId } = (await browser.cdp.targets()).find(({ url }) => url.endsWith(`?${name}`));
  await browser.cdp.send('Target.activateTarget', { targetId });
  sockets[name].send('');
  return Number(await new Promise((resolve) => sockets[name].once('message', resolve)));
}

await withBrowser(async (client, browser) => {
  await client.call('browser_navigate', { url: site.url('/shelf') });
  await client.call('browser_click', { selector: 'body > button' });
  const { wasm, heap } = await memoryOf(await browser.worker());
  report("the worker's Wasm memory", wasm, 'MiB');
  report("the worker's JavaScript heap", heap, 'MiB');
  await client.call('execute', { code: 'return 1' });
  for (const [what, path] of Object.entries({
    'the offscreen page': 'offscreen.html',
    "a script's sandbox": 'runner.js',
  })) {
    const memory = await memoryOf(await browser.cdp.attach(({ url }) => url.endsWith(`/sandbox/${path}`)));
    report(what, memory.wasm + memory.heap, 'MiB');
  }

  await client.call('browser_navigate', { url: site.url('/work?attached') });
  await browser.cdp.send('Target.createTarget', { url: site.crossUrl('/work?alone') });
  await until('both pages', () => sockets.attached && sockets.alone);
  const ratios = [];
  for (let round = 0; round < ROUNDS; round++) {
    const times = {};
    for (const name of round % 2 ? ['attached', 'alone'] : ['alone', 'attached'])
      times[name] = await timeOf(browser, name);
    ratios.push(times.attached / times.alone);
  }
  report('what an idle attached tab costs its page', 100 * (median(ratios) - 1), '%', 2);

  const wakes = [];
  while (wakes.length < 7) {
    await browser.stopWorker();
    const start = performance.now();
    await client.call('list_tabs');
    wakes.push(performance.now() - start);
  }
  report('from a stopped worker to its answer', median(wakes), 'ms', 300);
}).finally(() => site.close());
