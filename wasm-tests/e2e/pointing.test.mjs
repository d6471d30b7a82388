// From the page, by pointing: the popup, the side panel and the picker, with no native host installed.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, test } from 'node:test';
import { Rig, until } from './rig/index.mjs';
import { lampShop } from './rig/lamps.mjs';
import {
  assertAccessible,
  closePanel,
  onClick,
  openPopup,
  pickerIn,
  pointAt,
  removeHost,
  startFlow,
  thePanel,
  visit,
} from './rig/panel.mjs';
import { Person } from './rig/person.mjs';

const rig = await Rig.start();
await removeHost(rig);
afterEach(() => closePanel(rig.cdp));

async function monitorOf(panel) {
  await panel.sees('is checked whenever');
  const monitorId = await panel.eval(`document.querySelector('a').hash.replace('#/monitors/', '')`);
  return () => panel.call('monitor_page', { action: 'check', monitorId }).then(({ monitor }) => monitor);
}

const stepsIn = (panel) =>
  panel.eval(`[...document.querySelectorAll('.steps li > p:first-child')].map((p) => p.innerText)`);

test('a price is picked, widened and shown before it is watched, and a part of it is ignored', async () => {
  const { site, shop } = await lampShop(rig);
  const { person, panel } = await startFlow(rig, site.url('/lamp'), 'Watch this page');
  await pointAt(person, 'button');
  await panel.sees('What is watched');
  assert.equal(await person.tab.eval('document.title'), 'Desk lamp', 'the click reached the page');
  await panel.press('Point again');
  await pickerIn(person.tab);
  await assertAccessible(panel);
  await person.hover('.amount');
  await person.press('ArrowUp');
  await person.click('.amount');
  await panel.sees('49.00 EUR, in stock');
  await panel.press('Narrower');
  await panel.lacks('Seen by');
  await panel.press('Wider');
  await panel.sees('Seen by 3 people');
  await panel.press('Ignore a part');
  await pointAt(person, '.viewers');
  await panel.sees('Ignored: Seen by 3 people');
  await until('the reading', async () => (await panel.text()).split('Seen by').length === 2);
  await panel.choose('Tell me when', 'The number falls below…');
  await panel.fill('Below', '45');
  await assertAccessible(panel);
  await panel.press('Start watching');
  const check = await monitorOf(panel);

  shop.viewers = 8;
  assert.equal((await check()).changeCount, 0);
  shop.price = '39.00';
  const { value, selector } = await check();
  assert.deepEqual([value, selector], [39, 'div.offer']);
  assert.equal((await panel.call('list_alerts')).count, 1);
  await until('the tab to be let go of', async () => !(await rig.browser.attachedUrls()).length);
});

test('the keyboard alone reaches a closed shadow root in a frame of another site', async () => {
  const { site, shop } = await lampShop(rig);
  const { person, panel } = await startFlow(rig, site.url('/lamp'), 'Watch this page');
  await pickerIn(person.tab);
  await pickerIn(await rig.cdp.attach(({ url }) => url.endsWith('/delivery')));
  for (const key of [...'add', 'ArrowRight', 'ArrowRight']) await panel.key(key);
  await panel.sees('Delivery 4.90 EUR');
  await panel.key('Enter');
  await panel.press('Start watching');
  const check = await monitorOf(panel);
  [shop.price, shop.delivery] = ['1.00', '6.50'];
  assert.equal((await check()).value, 6.5);
});

test('a picked item is followed when its list is reordered, and what a fresh load lacks is refused', async () => {
  const { site, shop } = await lampShop(rig);
  const { person, panel } = await startFlow(rig, site.url('/lamps'), 'Watch this page');
  await person.tab.eval(`document.querySelector('h1').textContent = 'Only here'`);
  await pointAt(person, 'h1');
  await panel.press('Start watching');
  await panel.sees('this part says something else');
  await panel.press('Point again');
  await pointAt(person, '.price', '€22.00');
  await panel.sees('22.00');
  await panel.press('Start watching');
  const check = await monitorOf(panel);
  shop.names.unshift(shop.names.pop());
  const { value, changeCount } = await check();
  assert.deepEqual([value, changeCount], [22, 0]);
});

test('a task is recorded, steered and saved, and recorded again from a step', async () => {
  const { site, shop } = await lampShop(rig);
  let { person, panel } = await startFlow(rig, site.url('/order'), 'Record a task');
  await panel.sees('Do the task in the page');
  await person.type('[name=customer]', 'Ada');
  await panel.sees('Type “Ada” into “Customer”');
  await person.type('[name=note]', 'a slip');
  await panel.sees('a slip');
  await panel.press('Undo last step');
  await panel.lacks('a slip');
  await panel.press('Pause');
  await panel.sees('is left out');
  await person.retype('[name=note]', 'private');
  await panel.press('Go on');
  await panel.lacks('is left out');
  await person.type('[name=quantity]', '2');
  await panel.sees('Type “2”');

  await closePanel(rig.cdp);
  await rig.stopWorker();
  await (await openPopup(rig)).press('Show its steps');
  panel = await thePanel(rig.cdp);
  await panel.sees('Type “2”');
  await panel.eval(`document.querySelector('[name=quantity]').focus()`);
  await panel.key('ArrowDown');
  await person.type('[name=password]', 'plum-Kettle-71');
  await panel.sees('A secret');
  await person.click('button', 'Place');
  await person.sees('#word');
  await panel.press('Check a text');
  await pointAt(person, '#word');
  await panel.press('Keep a text');
  await pointAt(person, 'dd');
  await panel.sees('Now: A-101');
  assert.deepEqual((await stepsIn(panel)).slice(1), [
    'Type “Ada” into “Customer”',
    'Type “2” into “Quantity”',
    'Type ‹Password› into “Password”',
    'Click “Place the order”',
    'Check that the page shows “Thank you”',
    'Keep the text after “Number” as ‹Number›',
  ]);
  await assertAccessible(panel);
  await panel.press('Finish');
  await panel.fill('Name', 'New order');
  await panel.press('Save');
  await panel.sees('is saved');
  assert.equal(await panel.eval(`document.querySelector('a').hash`), '#/routines/New%20order');

  const routine = await panel.call('get_routine', { name: 'New order' });
  assert.doesNotMatch(JSON.stringify(routine), /plum|private|slip/);
  assert.deepEqual(
    routine.params.map(({ name }) => name),
    ['customer', 'password'],
  );
  assert.deepEqual(
    [1, 3, 6].map((at) => !!routine.steps[at].picture),
    [true, false, true],
  );
  assert.match((await panel.call('get_picture', { pictureId: routine.steps[1].picture })).data, /^\/9j\//);
  const run = (params) => panel.call('run_routine', { name: 'New order', params: { password: 'x-y-z-1', ...params } });
  const { status, outputs, failure } = await run({ customer: 'Grace' });
  assert.deepEqual([status, outputs], ['passed', { number: 'A-102' }], failure?.reason);
  assert.deepEqual(shop.orders.at(-1), { customer: 'Grace', quantity: '2', note: '' });

  // As the dashboard's "Record again from here" asks for it.
  const { windowId, id: tabId } = await panel.eval(`chrome.tabs.create({ url: 'about:blank#again' })`);
  const task = { [`panel:${windowId}`]: { flow: 'record', tabId, from: { name: 'New order', step: 2 } } };
  await onClick(panel, `chrome.storage.session.set(${JSON.stringify(task)})`);
  await panel.sees('Do the task in the page');
  person = await Person.at(rig.cdp, site.url('/order'));
  await person.click('a', 'All lamps');
  await panel.sees('Click “All lamps”');
  await person.sees('.lamp');
  await panel.press('Undo last step');
  await panel.lacks('All lamps');
  await person.goBack();
  await person.type('[name=note]', 'Gift');
  await person.click('button', 'Place');
  await panel.sees('Click “Place the order”');
  await panel.press('Finish');
  await panel.press('Save');
  await panel.sees('is saved');
  const again = await panel.call('run_routine', { name: 'New order', params: { customer: 'Bo', note: 'Soon' } });
  assert.equal(again.status, 'passed', again.failure?.reason);
  assert.deepEqual(shop.orders.at(-1), { customer: 'Bo', quantity: '', note: 'Soon' });
  assert.equal((await panel.call('list_routine_versions', { name: 'New order' })).versions.length, 1);
  assert.ok(await panel.call('get_picture', { pictureId: routine.steps[6].picture }), 'an earlier version uses it');
});

test('one item gives the whole list as a file, and with a pager that is pointed at as a routine', async () => {
  const { site, shop } = await lampShop(rig);
  const downloadPath = join(rig.workspace.home, 'downloads');
  await rig.cdp.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath });
  const saved = (name) =>
    until(name, () => existsSync(join(downloadPath, name)) && readFileSync(join(downloadPath, name)));
  const { person, panel } = await startFlow(rig, site.url('/lamps'), 'Collect data');
  await pointAt(person, '.price', '€21.00');
  await panel.sees('Rows on this page: 6');
  await panel.sees('The next pages are collected too');
  await assertAccessible(panel);
  await panel.press('Download CSV');
  const lines = String(await saved('All lamps.csv'))
    .trim()
    .split('\r\n');
  assert.deepEqual([lines.length, lines.at(-1)], [15, `Nettle,€33.00,By N. Lund,${site.url('/lamps/Nettle')}`]);
  await panel.press('Download for Excel');
  assert.equal((await saved('All lamps.xlsx')).toString('latin1', 0, 2), 'PK');

  // The list is in a frame, and the page around it has a box of the same class.
  await person.goTo(site.url('/outlet'));
  const frame = Object.assign(new Person(), { tab: await rig.cdp.attach(({ url }) => url.endsWith('/lampade')) });
  await frame.sees('button');
  await panel.press('Point again');
  await pointAt(frame, 'a', 'Cedar');
  await panel.sees('No next page was found');
  await panel.press('Point at “next page”');
  await pointAt(frame, 'button');
  await panel.sees('“Ancora lampade” turns the page');
  await panel.press('Save as a routine');
  await panel.fill('Name', 'Lamps');
  await panel.press('Save');
  await panel.sees('is saved');
  const { outputs, failure } = await panel.call('run_routine', { name: 'Lamps' });
  assert.equal(failure, undefined);
  assert.deepEqual(
    outputs.rows.map(({ title }) => title),
    shop.names,
  );
});

test("the context menu starts a flow, Stop and the site rules end it, and Chrome's own pages are declined", async () => {
  const { site } = await lampShop(rig);
  await visit(rig, 'chrome://version/');
  const popup = await openPopup(rig);
  await popup.sees('cannot work on this page');
  await popup.sees('Ready');
  assert.equal((await popup.call('person.status')).hostConnected, false);
  await assertAccessible(popup);
  // The popup closes before it has answered.
  const opening = `chrome.windows.getCurrent().then(({ id }) => chrome.sidePanel.open({ windowId: id }))`;
  onClick(popup, opening).catch(() => {});
  const [panel, person] = [await thePanel(rig.cdp), await visit(rig, site.url('/lamp'))];
  await panel.sees('Turn a list into a spreadsheet');
  await assertAccessible(panel);
  const [tab] = await panel.eval('chrome.tabs.query({ active: true, currentWindow: true })');
  await rig.browser.raise('contextMenus.onClicked', { menuItemId: 'watch' }, tab);
  await pickerIn(person.tab);
  await panel.call('person.stop');
  await panel.press('Resume');
  await panel.lacks('is stopped');
  await panel.call('person.setSiteRules', { deny: ['127.0.0.1'] });
  await panel.press('Point again');
  await panel.sees('Your site rules do not allow this');
  await panel.call('person.setSiteRules', {});
});
