// A crawl of 500 pages behind a login, and the memory of the core as it goes.
import { setTimeout as sleep } from 'node:timers/promises';
import { Site } from '../e2e/rig/index.mjs';
import { memoryOf, report, withBrowser } from './measure.mjs';

const PAGES = 500;
const PROSE = `<p>${'A page of the members’ handbook, with enough words to be an article. '.repeat(8)}</p>`.repeat(20);
const loads = [];

function page(request, response) {
  if (!request.headers.cookie?.includes('login=1')) return response.writeHead(401).end();
  const number = Number(request.url.split('=')[1]);
  loads.push(number);
  const links = [0, 2 * number + 1, 2 * number + 2]
    .filter((to) => to < PAGES)
    .map((to) => `<a href="?n=${to}">Page ${to}</a>`);
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' });
  response.end(`<nav>${links.join('')}<a href="/logout">Log out</a></nav><main><h1>Page ${number}</h1>${PROSE}</main>`);
}

async function workerMemory(browser) {
  const { wasm, heap } = await memoryOf(await browser.worker());
  return wasm + heap;
}

const site = await Site.start({ '/': '<script>document.cookie = "login=1"</script>', '/page': page });
await withBrowser(async (client, browser) => {
  await client.call('browser_navigate', { url: site.url('/') });
  const started = performance.now();
  let status = await client.json('start_crawl', { url: site.url('/page?n=0'), maxPages: PAGES, delayMs: 0 });
  let early;
  while (status.state === 'running') {
    await sleep(1000);
    status = await client.json('get_crawl_status');
    if (status.counts.completed >= 100) early ??= await workerMemory(browser);
  }
  const late = await workerMemory(browser);
  report('time for a page', (performance.now() - started) / PAGES, 'ms');
  report('pages missed', PAGES - status.counts.completed, '', 0);
  report('pages loaded twice', loads.length - new Set(loads).size, '', 0);
  report('worker memory after 100 pages', early, 'MiB');
  report('its growth up to 500 pages', late - early, 'MiB', 2);
}).finally(() => site.close());
