// False alarms and missed changes, ours and changedetection.io's. Each page is checked ten times, and changes twice.
//   CHECKS=10 scripts/bench monitors
import { Site } from '../e2e/rig/index.mjs';
import { median, report, withPage } from './measure.mjs';
import { VERSION, withChangedetection } from './monitors/changedetection.mjs';
import { NOISY, SUBTLE } from './monitors/pages.mjs';

const PAGES = Object.entries({ ...NOISY, ...SUBTLE });
const PRICES = ['49.00', '49.00', '49.00', '39.00', '39.00', '39.00', '39.00', '49.00', '49.00', '49.00'];
const AMOUNTS = PRICES.slice(0, process.env.CHECKS ?? PRICES.length);
/** changedetection.io puts a repeated check before a first one, so with all pages at once some never get their turn. */
const AT_ONCE = 8;

/** `watch` starts a monitor, and gives a function that checks it. */
async function tryOut(watch, [name, render]) {
  const now = { amount: AMOUNTS[0], check: 0, load: 0 };
  const page = (_, response) => {
    const either = (first, second) => (now.amount === AMOUNTS[0] ? first : second);
    const made = render({ ...now, load: ++now.load, price: `<p>Price $${now.amount}</p>`, either });
    const { type = 'text/html', page = `<h1>Lamp</h1>${made}<p>All rights reserved</p>` } = made.page ? made : {};
    response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(page);
  };
  const [site, results] = [await Site.start({ '/page': page }), []];
  const check = await watch(site.url('/page'));
  for (const amount of AMOUNTS) {
    const [isChange, start] = [amount !== now.amount, performance.now()];
    Object.assign(now, { amount, check: now.check + 1 });
    const { changed, diff, detail } = await check();
    // An alert for the noise alone does not tell of the price.
    const isTold = changed && (diff === undefined || name in SUBTLE || new RegExp(`^\\+.*${amount}`, 'm').test(diff));
    const fault = isChange ? !isTold && 'missed' : changed && 'false alarm';
    results.push({ name, isChange, fault, detail: detail || diff || '', ms: performance.now() - start });
  }
  site.close();
  return results;
}

function summarize(who, results, target) {
  const [missed, alarms] = ['missed', 'false alarm'].map((kind) => results.filter(({ fault }) => fault === kind));
  for (const { name, detail } of missed) console.log(`${who} missed: ${name} ${detail}`);
  if (alarms.length) console.log(`${who} had false alarms: ${[...new Set(alarms.map(({ name }) => name))].join(', ')}`);
  const changes = results.filter(({ isChange }) => isChange).length;
  report(`${who}: false alarms in ${results.length - changes}`, alarms.length, '', target);
  report(`${who}: missed of ${changes}`, missed.length, '', target);
}

report('kinds of page', PAGES.length, '');
await withPage({ '/': '' }, async (client) => {
  const results = [];
  const watch = async (url) => {
    await client.call('monitor_page', { action: 'clear' });
    await client.call('monitor_page', { action: 'start', monitorId: 'page', url });
    return async () => {
      const { snapshot } = await client.json('monitor_page', { action: 'check', monitorId: 'page' });
      return { changed: snapshot.alerted, diff: snapshot.diff, detail: snapshot.error };
    };
  };
  for (const page of PAGES) results.push(...(await tryOut(watch, page)));
  summarize('tabroost', results, 0);
  report('tabroost: median check', median(results.map(({ ms }) => ms)), 'ms');
});

const blank = await Site.start({ '/': '<p>Nothing</p>' });
await withChangedetection(blank.url('/'), async (watch) => {
  const [waiting, results] = [[...PAGES], []];
  const work = async () => {
    while (waiting.length) results.push(...(await tryOut(watch, waiting.shift())));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  summarize(`changedetection.io ${VERSION}`, results);
}).finally(() => blank.close());
