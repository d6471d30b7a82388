// Makes the pictures of docs/dashboard.md, which a store's listing has too.
import { writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { openDashboard } from '../e2e/rig/dashboard.mjs';
import { Rig, Site } from '../e2e/rig/index.mjs';
import { ordersApp } from '../e2e/rig/orders.mjs';

const DAY_MS = 86_400_000;
const SHOP = 'http://shop.example';

const site = await ordersApp({ site: Site.start });
after(() => site.close());
const rig = await Rig.start({ chromeArgs: [`--host-resolver-rules=MAP *.example:80 ${new URL(site.url()).host}`] });

async function save(board, name, width = 1280, height = 800) {
  await board.send('Page.bringToFront');
  await board.send('Emulation.setScrollbarsHidden', { hidden: true });
  await board.send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 1, mobile: false });
  await board.eval(
    `document.querySelector('.toast button:last-child')?.click(), document.activeElement.blur(), scrollTo(0, 0)`,
  );
  await board.eval('new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))');
  const { data } = await board.send('Page.captureScreenshot');
  writeFileSync(new URL(`../../docs/images/${name}.png`, import.meta.url), data, 'base64');
}

test('monitors', async () => {
  const [board, worker] = [await openDashboard(rig, 'monitors'), await rig.browser.worker()];
  await worker.eval('globalThis.realNow = Date.now');
  const goBack = (days) => worker.eval(`void (Date.now = () => realNow() - ${days * DAY_MS})`);
  const watch = async (url, html, settings) => {
    site.routes[new URL(url).pathname] = html;
    const args = { action: 'start', url, intervalMinutes: 10_080, ...settings };
    return (await board.call('monitor_page', args)).monitor.monitorId;
  };
  const check = (monitorId) => board.call('monitor_page', { action: 'check', monitorId });
  const lamp = (price, days) => `<h1>Desk lamp</h1><div id="offer"><p>$${price}</p><p>Ships in ${days} days</p></div>`;

  await goBack(6);
  await watch('http://jobs.example/berlin', '<ul><li><a href="/1">Baker</a><li><a href="/2">Cook</a></ul>', {
    label: 'Jobs in Berlin',
    tags: ['work'],
  });
  const slots = await watch('http://city.example/passport', '<p id="slots">No free appointment', {
    label: 'Passport appointments',
    selector: '#slots',
  });
  await watch(`${SHOP}/chair`, '<p id="offer">$219.00', { label: 'Oak chair', tags: ['home'], selector: '#offer' });
  const monitorId = await watch(`${SHOP}/lamp`, lamp('64.00', 5), {
    label: 'Desk lamp',
    tags: ['home'],
    selector: '#offer',
    when: { below: 50 },
  });
  for (const [at, price] of ['69.00', '58.50', '61.00', '49.00', '49.00'].entries()) {
    await goBack([5, 3.5, 2, 1, 0][at]);
    site.routes['/lamp'] = lamp(price, at < 3 ? 5 : 2);
    await check(monitorId);
  }
  site.routes['/passport'] = (_, response) => response.writeHead(401).end();
  await check(slots);
  await board.sees('Logged out');
  await board.sees('$49.00');
  await save(board, 'monitors');
  await board.press('Desk lamp');
  await board.sees('Lowest');
  await save(board, 'monitor');
});

test('a routine', async () => {
  const board = await openDashboard(rig, 'routines');
  const params = [
    { name: 'customer_name', default: 'Ada' },
    { name: 'shipping', default: 'Standard' },
  ];
  const steps = [
    { action: 'navigate', url: `${SHOP}/` },
    { action: 'fill', target: { role: 'textbox', name: 'Customer name' }, value: '{{customer_name}}' },
    { action: 'select', target: { role: 'combobox', name: 'Shipping' }, values: ['{{shipping}}'] },
    {
      action: 'if',
      value: '{{shipping}}',
      equals: 'Express',
      steps: [{ action: 'check', target: { name: 'Gift wrap' }, value: 'true' }],
    },
    { action: 'click', target: { role: 'button', name: 'Place order' }, expect: { requests: ['POST /api/orders'] } },
  ];
  await board.call('save_routine', { name: 'New order', routine: { params, steps } });
  await board.open('routines/New%20order/steps');
  await board.sees('Gift wrap');
  await save(board, 'steps');
  await board.press('Rows');
  await board.give(
    'Choose a file',
    rig.file('March.csv', 'Client,Shipping\nLinus,Express\nGrace,Standard\nMargaret,Express\n'),
  );
  await board.choose('Column “Client”', 'Customer name');
  await board.sees('Margaret');
  await save(board, 'rows');
});

test("a store's tile", async () => {
  const board = await openDashboard(rig, 'start');
  const html = `<div class="stack" style="height: 100vh; place-content: center; justify-items: center">
    <img src="icon.png" width="96"><h1 style="font-size: 36px">tabroost</h1><p>Show it once. It does it again.</p></div>`;
  await board.eval(`document.body.innerHTML = ${JSON.stringify(html)}, document.images[0].decode()`);
  await save(board, 'tile', 440, 280);
});
