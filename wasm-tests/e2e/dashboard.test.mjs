// The dashboard's first page, alerts and settings, with the native host. SCREENSHOTS=FOLDER saves what the person sees.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openDashboard } from './rig/dashboard.mjs';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';
import { ordersApp, PASSWORD } from './rig/orders.mjs';
import { keyboardAt } from './rig/own-pages.mjs';

const rig = await Rig.start();

test('the first run explains three things, each empty page says what to do, and no agent can drive it', async () => {
  assert.match((await rig.cli(['dashboard'])).stdout, /dashboard/);
  await (await keyboardAt(rig.cdp, ({ url }) => url.includes('/ui/dashboard.html'))).sees('Three things to try');
  const client = await rig.client();
  const { tabId } = await client.json('open_dashboard');
  await fails(client.call('browser_evaluate', { tabId, expression: 'chrome.runtime.id' }), 'restricted_page');

  const board = await openDashboard(rig, 'start');
  await board.review('start');
  for (const [name, advice] of [
    ['Monitors', 'right-click it'],
    ['Routines', 'Do it once'],
    ['Schedules', 'Record a routine first'],
    ['Alerts', 'Choose where else alerts go'],
  ]) {
    await board.press(name);
    await board.sees(advice);
  }
  await board.send('Page.reload');
  await board.sees('No alerts yet');
  await board.open('settings/agents');
  await board.sees('rig');
  await board.review('agents');
  await board.press('Stop everything');
  await fails(client.call('list_tabs'), 'permission_denied');
  await board.press('Resume');
  await board.lacks('is stopped');
  await client.call('list_tabs');
});

test('every text comes from the messages file, and only the dashboard asks for a permission', async () => {
  const read = (file) => readFileSync(join(rig.workspace.profile, 'Tabroost/extension', file), 'utf8');
  assert.match(read('_locales/en/messages.json'), /Three things to try/);
  assert.doesNotMatch(read('ui/dashboard.js'), /Three things to try/);
  const board = await openDashboard(rig, 'settings/browser');
  // Chrome's own prompt cannot be answered from here.
  await board.eval('void (chrome.permissions.request = async (asked) => void (window.asked = asked.permissions))');
  await board.press('Allow: Downloads');
  await board.sees('It was not allowed.');
  assert.deepEqual(await board.eval('asked'), ['downloads']);
  await board.sees('Alt+Shift+K');
  assert.doesNotMatch(await board.text(), /No key/);
  await board.review('permissions');
});

test('a secret is stored, typed by a routine, deleted and brought back, and never shown', async () => {
  const [site, board] = [await ordersApp(rig), await openDashboard(rig, 'settings/secrets')];
  const listed = async () => JSON.parse((await rig.workspace.run(['secret', 'list', '--json'])).stdout).secrets;
  await board.press('Add a secret');
  await board.fill('Name', 'shop key');
  await board.fill('Site', site.url('/login'));
  await board.fill('Password or key', PASSWORD);
  await board.press('Store it');
  await board.sees('The name cannot be used');
  await board.fill('Name', 'shop');
  await board.review('secret');
  await board.press('Store it');
  await board.sees('Stored shop.');
  assert.deepEqual(await listed(), [{ name: 'shop', origins: [site.url('')], inKeychain: false }]);
  await board.press('Delete');
  await board.sees('None is stored yet.');
  assert.deepEqual(await listed(), []);
  await board.press('Undo');
  await board.sees(site.url(''));

  const steps = [
    { action: 'navigate', url: site.url('/') },
    { action: 'fill', target: { name: 'Password' }, value: '{{password}}' },
    { action: 'click', target: { name: 'Place order' } },
  ];
  await board.call('save_routine', { name: 'pay', routine: { params: [{ name: 'password', secret: true }], steps } });
  await board.open('routines/pay');
  await board.choose('Password comes from', 'The stored secret shop');
  await board.press('Run now');
  await board.sees('It passed.');
  assert.equal(site.orders[0].password, PASSWORD);
  assert.ok(!(await board.eval('document.body.outerHTML')).includes(PASSWORD));
});

test("a backup made here is the command line's too, and restores what was lost", async () => {
  const board = await openDashboard(rig, 'settings/backup');
  await board.call('save_routine', {
    name: 'home',
    routine: { steps: [{ action: 'navigate', url: 'http://127.0.0.1/' }] },
  });
  const file = rig.file('backup.json', await board.download('Download a backup'));
  await board.call('delete_routine', { name: 'home' });
  await board.give('Choose a backup', rig.file('notes.json', 'Milk'));
  await board.sees('notes.json is no backup');
  await board.give('Choose a backup', file);
  await board.sees('Restored. Routines: 1.');
  await board.review('backup');
  await board.call('delete_routine', { name: 'home' });
  assert.match((await rig.cli(['restore', file])).stdout, /Restored 1 routine/);
});
