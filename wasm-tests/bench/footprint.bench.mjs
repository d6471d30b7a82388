// What tabroost costs where no peer can be compared: inside the browser, to an idle page, and when it has to wake.
import { setTimeout as sleep } from 'node:timers/promises';
import { Site } from '../e2e/rig/index.mjs';
import { descendantsOf } from '../e2e/rig/processes.mjs';
import { until } from '../e2e/rig/waiting.mjs';
import { median, memoryOf, report, withBrowser } from './measure.mjs';
import { shelf } from './speed/steps.mjs';

/** A process has a speed of its own, so there are many trials, each in new ones. */
const [TRIALS, ROUNDS] = [25, 45];
const PAGES = ['attached', 'alone', 'control'];

/** Runs in the page: what an application does to draw a list again, with its timers, promises and messages. */
async function work() {
  const [start, { port1, port2 }] = [performance.now(), new MessageChannel()];
  for (let turn = 0; turn < 2; turn++) {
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
    socket.onmessage = ({ data }) => data ? location.replace(data) : setTimeout(async () => socket.send(await (${work})()), 4)</script>`,
  '/turns': { socket: (socket, { url }) => Object.assign(sockets, { [url.split('?')[1]]: socket }) },
});

/** It holds the worker, the offscreen page and its sandboxes, and much that all of Chrome's processes share. */
async function residentMiB(workspace) {
  const all = await descendantsOf(workspace.browserPid());
  return (
    Math.max(...all.filter(({ command }) => command.includes('--extension-process')).map((it) => it.kilobytes)) / 1024
  );
}

/** The page is told to work over a socket, as a debugger would itself be a cost. It lets the news of that message pass first. */
async function timeOf(name) {
  sockets[name].send('');
  return Number(await new Promise((resolve) => sockets[name].once('message', resolve)));
}

await withBrowser(async (client, browser, workspace) => {
  await client.call('browser_navigate', { url: site.url('/shelf') });
  await client.call('browser_click', { selector: 'body > button' });
  const { wasm, heap } = await memoryOf(await browser.worker());
  report("the worker's Wasm memory", wasm, 'MiB');
  report("the worker's JavaScript heap", heap, 'MiB');
  for (const code of ['return 1', 'return 2']) await client.call('execute', { code });
  const offscreen = await memoryOf(await browser.cdp.attach(({ url }) => url.endsWith('/offscreen.html')));
  report("the offscreen page's heap", offscreen.heap, 'MiB');
  report("the extension's process, resident", await residentMiB(workspace), 'MiB');

  const trials = [];
  for (let trial = 0; trial < TRIALS; trial++) {
    const names = PAGES.map((page) => page + trial);
    const urls = names.map((name) => site.url(`/work?${name}`).replace('127.0.0.1', `${name}.localhost`));
    for (const [at, url] of urls.entries()) {
      if (trial) sockets[PAGES[at] + (trial - 1)].send(url);
      else await browser.cdp.send('Target.createTarget', { url, newWindow: true });
    }
    await until('the pages', () => names.every((name) => sockets[name]));
    if (!trial) await client.call('connect_tab', { url: urls[PAGES.indexOf('attached')], background: true });
    await client.call('browser_press_key', { key: 'Shift' });
    const rounds = Array.from({ length: ROUNDS }, () => []);
    for (const [round, times] of rounds.entries())
      for (const at of names.map((_, step) => (round + step) % names.length)) times[at] = await timeOf(names[at]);
    trials.push(PAGES.map((_, at) => median(rounds.map((times) => times[at] / times[PAGES.indexOf('alone')]))));
  }
  const excess = (page) => 100 * (median(trials.map((ratios) => ratios[PAGES.indexOf(page)])) - 1);
  report('what an idle attached tab costs its page', excess('attached'), '%', 2);
  report('the same for a tab that is not attached', excess('control'), '%');

  const wakes = [];
  while (wakes.length < 7) {
    // One that is stopped as soon as it has started is woken later.
    await sleep(500);
    await browser.stopWorker();
    const start = performance.now();
    await client.call('list_tabs');
    wakes.push(performance.now() - start);
  }
  report('from a stopped worker to its answer', median(wakes), 'ms', 300);
}).finally(() => site.close());
