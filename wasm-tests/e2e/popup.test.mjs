// The extension's face: the popup, Stop and the shortcuts.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { keyboardAt, openOwnPage } from './rig/own-pages.mjs';

const rig = await Rig.start();
const { browser } = rig;

test('the popup shows who does what, and its Stop holds until the person resumes', async () => {
  const popup = await openOwnPage(rig.cdp, 'popup');
  await popup.sees('Ready');
  const tab = await rig.page(`<title>Checkout &lt;b></title><button>Pay</button>`);
  for (const text of ['Connected', 'rig', 'Checkout <b>']) await popup.sees(text);
  await popup.photograph('popup');
  const { jobId } = await tab.json('execute', { code: 'await sleep(15000)', background: true });
  const waiting = fails(
    tab.call('browser_evaluate', { expression: `report('begun', 1); new Promise(() => {})` }),
    'permission_denied',
    /has stopped/,
  );
  await tab.site.event('begun');

  await popup.press('Stop');
  await waiting;
  await popup.sees('Stopped');
  await popup.photograph('popup-stopped');
  assert.deepEqual(await browser.attachedUrls(), []);
  await rig.stopWorker();
  const other = await rig.client();
  for (const [name, args] of [
    ['list_tabs'],
    ['connect_tab', { url: tab.site.url('/') }],
    ['create_tab', { url: tab.site.url('/') }],
  ])
    await fails(other.call(name, args), 'permission_denied', /Resume/);
  assert.equal((await other.json('get_capabilities')).stopped, true);

  await popup.press('Resume');
  await popup.sees('Connected');
  assert.match(await tab.call('browser_click', { text: 'Pay' }), /^clicked/);
  assert.doesNotMatch(await tab.call('list_jobs'), new RegExp(`${jobId}","status":"running`));
});

test('the popup has the questions that wait, and the name of the profile', async () => {
  const site = await rig.site({ '/': 'Balance' });
  const env = { TABROOST_ACTION_POLICY: rig.file('asking.json', JSON.stringify({ sites: { ask: ['localhost'] } })) };
  const waiting = (await rig.client({ env })).call('browser_navigate', { url: site.crossUrl('/') });
  const popup = await openOwnPage(rig.cdp, 'popup');
  await popup.eval(`chrome.runtime.sendMessage({ command: 'person.nameProfile', args: { name: 'Work' } })`);
  await popup.sees('tabroost Work');
  await popup.press('Allow');
  assert.match(await waiting, /Balance/);
});

test("Cancel on Chrome's bar is Stop", async () => {
  const tab = await rig.page('Hello');
  const { connectedTabId: tabId } = await tab.json('list_tabs');
  await browser.raise('debugger.onDetach', { tabId }, 'canceled_by_user');
  await fails(tab.call('connect_tab', { tabId }), 'permission_denied', /has stopped/);
  const popup = await openOwnPage(rig.cdp, 'popup');
  await popup.press('Resume');
  await popup.sees('Connected');
  assert.match(await tab.call('browser_snapshot'), /Hello/);
});

test('closing the bar with a monitor running says so, in a window and on the dashboard, and one press resumes', async () => {
  const tab = await rig.page('Lamp');
  await tab.call('monitor_page', { action: 'start', url: tab.site.url('/'), intervalMinutes: 600 });
  const { connectedTabId: tabId } = await tab.json('list_tabs');
  await browser.raise('debugger.onDetach', { tabId }, 'canceled_by_user');
  const notice = await keyboardAt(rig.cdp, ({ url }) => url.endsWith('/stopped.html'));
  await notice.sees('Your monitors and schedules have stopped');
  await notice.photograph('stopped');
  const dashboard = await openOwnPage(rig.cdp, 'dashboard');
  await dashboard.sees('tabroost is stopped');
  await dashboard.photograph('dashboard-stopped');
  await dashboard.press('Resume');
  await until('the window to close', async () => !(await browser.urls()).some((url) => url.endsWith('/stopped.html')));
  const [{ monitorId }] = (await tab.json('monitor_page', { action: 'status' })).monitors;
  await tab.call('monitor_page', { action: 'clear', monitorId });
});

test('the store is exempt from eviction, and no page of ours can make a request', async () => {
  const site = await rig.site({ '/': 'Private' });
  for (const name of ['popup', 'panel', 'dashboard']) {
    const page = await openOwnPage(rig.cdp, name);
    assert.equal(await page.eval(`chrome.permissions.contains({ permissions: ['unlimitedStorage'] })`), true);
    assert.equal(await page.eval(`fetch('${site.url('/')}').then(() => 'sent', () => 'refused')`), 'refused', name);
  }
});

test('the shortcuts give a tab to the agent, save it, and stop a recording', async () => {
  const [site, client] = await Promise.all([rig.site({ '/': '<title>Mine</title><h1>Invoice</h1>' }), rig.client()]);
  const worker = await browser.worker();
  const commands = await worker.eval('chrome.commands.getAll()');
  assert.equal(commands.filter(({ name }) => !name.startsWith('_')).length, 4);
  await rig.cdp.send('Target.createTarget', { url: site.url('/') });
  await until('the tab', async () => (await client.call('list_tabs')).includes('Mine'));

  const folder = join(rig.workspace.home, 'artifacts/captures');
  const saved = (type) =>
    until(`a ${type} file`, () =>
      Promise.resolve()
        .then(() => readdirSync(folder).find((name) => name.endsWith(type)))
        .catch(() => {}),
    );
  await browser.raise('commands.onCommand', 'take-screenshot');
  assert.equal(readFileSync(join(folder, await saved('.png'))).toString('latin1', 1, 4), 'PNG');
  await browser.raise('commands.onCommand', 'capture-page');
  assert.equal(JSON.parse(readFileSync(join(folder, await saved('.json')))).title, 'Mine');
  assert.deepEqual(await browser.attachedUrls(), []);

  await browser.raise('commands.onCommand', 'connect-tab');
  await until(
    'the current tab',
    async () => (await client.json('get_connection_status')).connectedTab?.title === 'Mine',
  );
  await client.call('start_recording');
  await browser.raise('commands.onCommand', 'stop-recording');
  await until('the recording to end', async () => !(await client.json('get_recording_status')).active);
});
