// Memory over 10,000 actions in 20 tabs. It is flat if the second half adds next to nothing.
//   ACTIONS=10000 TABS=20 scripts/bench soak
import { Site } from '../e2e/rig/index.mjs';
import { descendantsOf, hostOf } from '../e2e/rig/processes.mjs';
import { memoryOf, report, withBrowser } from './measure.mjs';

const ACTIONS = Number(process.env.ACTIONS ?? 10_000);
const TABS = Number(process.env.TABS ?? 20);
const SAMPLES = 10;
const MOST_GROWTH_MIB = 1;

const PAGE = `<title>Orders</title><input aria-label="Item"><button id="add">Add</button><ul></ul>
  <script>
    const [list, field] = [document.querySelector('ul'), document.querySelector('input')];
    const request = async (name) => (console.log('adding', name), (await fetch('/item.json?' + name)).json());
    add.onclick = async () => {
      const item = await request(field.value);
      list.insertAdjacentHTML('beforeend', '<li><a href="#">' + item.name + ' ' + field.value + '</a></li>');
      if (list.children.length > 10) list.firstChild.remove();
    };
  </script>`;

/** A tab keeps its latest 1,000 requests and messages. Filled first, those buffers cannot hide a leak or pass for one. */
const FILL_CAPTURE = `(async () => {
  for (let n = 0; n < 1000; n += 50) await Promise.all(Array.from({ length: 50 }, (_, at) => request('n' + (n + at))));
})()`;

const site = await Site.start({ '/': PAGE, '/item.json': '{"name": "Lamp"}' });

/** The `turn`th action in a tab. Half the tabs never load another page. */
function action(tabId, turn, reloads) {
  if (reloads && turn % 25 === 24) return ['browser_navigate', { tabId, url: site.url(`/?${turn}`) }];
  return [
    ['browser_type', { tabId, selector: 'input', text: `n${turn}`, clearFirst: true }],
    ['browser_click', { tabId, selector: '#add' }],
    ['browser_snapshot', { tabId }],
    ['browser_press_key', { tabId, key: 'Tab' }],
    ['execute', { tabId, code: `return browser.browser_click({ selector: '#add' })` }],
  ][turn % 5];
}

/** In MiB. */
async function sample(client, browser, workspace) {
  const relay = (await descendantsOf(process.pid)).find(({ pid }) => pid === client.process.pid);
  const { wasm, heap } = await memoryOf(await browser.worker());
  return Object.entries({
    'the MCP server': relay.kilobytes / 1024,
    'the host': (await hostOf(workspace)).kilobytes / 1024,
    "the worker's Wasm memory": wasm,
    "the worker's JavaScript heap": heap,
  });
}

await withBrowser(async (client, browser, workspace) => {
  const [tabs, samples] = [[], []];
  while (tabs.length < TABS) tabs.push((await client.json('create_tab', { url: site.url('/'), active: false })).tabId);
  for (const tabId of tabs)
    await client.call('browser_evaluate', { tabId, expression: FILL_CAPTURE, timeoutMs: 120_000 });
  const host = await hostOf(workspace);
  for (let done = 0; done < ACTIONS; ) {
    await client.call(...action(tabs[done % TABS], Math.floor(done / TABS), done % 2 === 0));
    if (++done % (ACTIONS / SAMPLES) > 0) continue;
    samples.push(await sample(client, browser, workspace));
    console.log(
      `${done} actions: ${samples
        .at(-1)
        .map(([what, size]) => `${what} ${size.toFixed(2)} MiB`)
        .join(', ')}`,
    );
  }
  // A new worker would have a new host, and fresh memory.
  report('restarts of the worker', Number((await hostOf(workspace)).pid !== host.pid), '', 0);
  for (const [at, [what, size]] of samples.at(-1).entries()) {
    report(`growth of ${what}`, size - samples[SAMPLES / 2 - 1][at][1], 'MiB', MOST_GROWTH_MIB);
  }
}).finally(() => site.close());
