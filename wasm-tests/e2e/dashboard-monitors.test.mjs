// Monitors and alerts in the dashboard, with no native host installed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openDashboard } from './rig/dashboard.mjs';
import { Rig, until } from './rig/index.mjs';
import { removeHost } from './rig/panel.mjs';
import { webhook } from './rig/webhook.mjs';

const rig = await Rig.start();
await removeHost(rig);

const lamp = (price, note = 'Ships tomorrow', id = 'offer') => `<title>Desk lamp</title>
  <body style="font: 18px sans-serif; margin: 40px"><h1>Desk lamp</h1>
  <div id="${id}"><p class="price">$${price}</p><p class="note">${note}</p></div>`;

test('a monitor is edited, shows its changes word by word, alerts a webhook, and is mended by pointing', async () => {
  const hook = webhook(404);
  const site = await rig.site({ '/lamp': lamp('64.00'), '/hook': hook.route });
  const [url, board] = [site.url('/lamp'), await openDashboard(rig, 'settings/alerts')];
  await board.press('Add a place');
  await board.choose('Service', 'Telegram');
  await board.sees('need the tabroost program');
  await board.choose('Service', 'A webhook of your own');
  await board.fill('Name', 'office');
  await board.fill('Webhook address', site.url('/hook'));
  await board.review('channel');
  await board.press('Save');
  await board.press('Send a test');
  await board.sees('The test message was not delivered. The service answered “not found”.');
  await board.press('Send a test');
  await board.sees('office took the test message');

  const { monitor } = await board.call('monitor_page', { action: 'start', url, selector: '#offer', picture: true });
  await board.open(`monitors/${monitor.monitorId}`);
  await board.press('Edit');
  await board.fill('Name', 'Desk lamp');
  await board.fill('Tags', 'home, deals');
  await board.choose('Alert me when', 'The number falls below');
  await board.fill('Number', '50');
  await board.choose('Check', 'Every hour');
  await board.review('monitor-form');
  await board.press('Save');
  await board.sees('It falls below $50.00');
  for (const [price, note] of [['69.00'], ['49.00', 'Ships &lt;img src=x&gt; tomorrow']]) {
    site.routes['/lamp'] = lamp(price, note);
    await board.press('Check now');
    await board.sees(`$${price}`);
  }
  await board.sees('Lowest $49.00');
  const marked = await board.eval(
    `[...document.querySelector('.diff').querySelectorAll('ins')].map((it) => it.innerText)`,
  );
  assert.equal(marked.join('|').replace(/\s/g, ''), '49|<imgsrc=x>');
  await board.focus('Enlarge: The page, with what changed marked');
  await board.review('monitor');
  await hook.posts.find('the alert', ({ body }) => body.label === 'Desk lamp');

  await board.open('alerts');
  await board.sees('Sent to office');
  await board.review('alerts');
  assert.equal(await board.eval('chrome.action.getBadgeText({})'), '1');
  await board.press('Mark all as read');
  await until('the badge to go', async () => !(await board.eval('chrome.action.getBadgeText({})')));

  site.routes['/lamp'] = lamp('47.00', 'Ships today', 'deal');
  await board.press('Desk lamp');
  await board.press('Check now');
  await board.sees('The part that you watch is no longer on the page.');
  await board.review('monitor-trouble');
  await board.point('Point at it again', url, '.price');
  await board.sees('Now watching “$47.00”');
  await board.lacks('no longer on the page');

  await board.press('Delete');
  await board.sees('No page is being watched');
  await board.press('Undo');
  await board.press('Desk lamp');
  await board.sees('Lowest $47.00');
  await board.sees('<img src=x>');
  await board.call('monitor_page', { action: 'clear' });
});

test('500 monitors are searched, tagged, paused and deleted in bulk, and the address keeps the search', async () => {
  const [site, board] = [await rig.site({}), await openDashboard(rig, 'monitors')];
  // Turned off, as Distill's export can say, so that none is checked.
  const data = Array.from({ length: 498 }, (_, at) => ({ uri: site.url(`/${at}`), name: `Chair ${at}`, state: 90 }));
  await board.press('Import');
  await board.give('Choose a file', rig.file('distill.json', JSON.stringify({ client: {}, data })));
  await board.press('Import them');
  await board.sees('Imported: 498.');
  await board.press('Close');
  await board.press('Import');
  await board.fill('Addresses, one on each line', `${site.url('/a')} Oak table\n${site.url('/b')} Pine table`);
  await board.press('Import them');
  await board.sees('Imported: 2.');
  await board.press('Close');
  await board.sees('Select all 500');
  assert.equal(await board.eval(`document.querySelectorAll('li.entry').length`), 50);

  await board.fill('Search', 'TABLE');
  await board.tick('Select all 2');
  await board.press('Pause');
  await board.sees('Done for 2 of 2.');
  await board.press('Tag or change');
  await board.fill('Tag', 'wood');
  await board.press('Apply');
  await board.lacks('Apply');
  await board.review('monitors');
  await board.fill('Search', '');
  await board.choose('Tag', 'wood');
  await board.send('Page.reload');
  await board.tick('Select all 2');
  // What a filter hides is no longer selected.
  await board.fill('Search', 'oak');
  await board.press('Delete');
  await board.sees('Monitors deleted: 1.');
  const tables = async () =>
    (await board.call('person.monitors')).filter(({ tags }) => tags).map(({ label, status }) => `${label} ${status}`);
  assert.deepEqual(await tables(), ['Pine table paused']);
  await board.press('Undo');
  await board.sees('Oak table');
  assert.equal((await tables()).length, 2);
});
