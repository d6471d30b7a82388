// Whether 500 monitors at five minutes keep to their times, with flat memory. One page in fifty changes in each round.
//   MONITORS=500 MINUTES=5 ROUNDS=4 scripts/bench many-monitors
import { Site, until } from '../e2e/rig/index.mjs';
import { median, memoryOf, report, withBrowser } from './measure.mjs';

const [MONITORS, MINUTES, ROUNDS] = [
  process.env.MONITORS ?? 500,
  process.env.MINUTES ?? 5,
  process.env.ROUNDS ?? 4,
].map(Number);
const [HOSTS, INTERVAL_MS] = [10, MINUTES * 60_000];
/** The times of each page's loads, and its price. */
const pages = Array.from({ length: MONITORS }, () => ({ loads: [], price: 50 }));
const serve = (request, response) => {
  const page = pages[request.url.split('?')[1]];
  page.loads.push(Date.now());
  const body = `<h1>Lamp</h1><p>Price $${page.price}</p>${'<p>A sturdy lamp for any desk.</p>'.repeat(30)}`;
  response.writeHead(200, { 'content-type': 'text/html' }).end(body);
};
const sites = await Promise.all(Array.from({ length: HOSTS }, () => Site.start({ '/': serve })));
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

await withBrowser(async (client, browser) => {
  const text = pages.map((_, at) => sites[at % HOSTS].url(`/?${at}`)).join('\n');
  const start = Date.now();
  await client.call('import_monitors', { file: { text }, intervalMinutes: MINUTES });
  await until('every baseline', () => pages.every(({ loads }) => loads.length), 3_600_000);
  report('first load of every page', (Date.now() - start) / 60_000, 'min');
  // A baseline takes several loads, and the checks that it held up have to catch up.
  await pause(INTERVAL_MS);

  const [from, sizes] = [Date.now(), []];
  for (let round = 0; round <= ROUNDS; round++) {
    if (round < ROUNDS) for (let at = round; at < MONITORS; at += 50) pages[at].price += 1;
    await pause(INTERVAL_MS);
    const { wasm, heap } = await memoryOf(await browser.worker());
    sizes.push(wasm + heap);
    console.log(`round ${round + 1}: Wasm ${wasm.toFixed(1)} MiB, JavaScript ${heap.toFixed(1)} MiB`);
  }

  // Loads that follow each other closely confirm one change.
  const gapsOf = ({ loads }) => {
    const starts = loads.filter((at, index) => at > from && at - loads[index - 1] > INTERVAL_MS / 2);
    return starts.slice(1).map((at, index) => (at - starts[index] - INTERVAL_MS) / 1000);
  };
  const delays = pages.flatMap(gapsOf).sort((a, b) => a - b);
  const { total } = await client.json('list_alerts', { limit: 1 });
  report('monitors with under two checks', pages.filter((page) => !gapsOf(page).length).length, '', 0);
  report(`median delay of ${delays.length} checks`, median(delays), 's', 1);
  report('longest delay', delays.at(-1), 's', 30);
  report(
    'alerts beside or short of the changes',
    Math.abs(total - pages.filter(({ price }) => price > 50).length),
    '',
    0,
  );
  report("growth of the worker's memory", sizes.at(-1) - sizes[sizes.length >> 1], 'MiB', 1);
}).finally(() => {
  for (const site of sites) site.close();
});
