// An agent does a job, and saves it as a routine afterwards.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Rig, until } from './rig/index.mjs';
import { endpoint, storeContents } from './rig/training.mjs';

const rig = await Rig.start();

const HOME = `<h1>Desk</h1><a href="/help">Help</a> <a href="/new">New order</a> <a href="/list">Orders</a>`;
const FORM = (complaint = '', customer = '') => `<h1>New order</h1>${complaint && `<p class="error">${complaint}</p>`}
  <button onclick="tips.showModal()">Tips</button><dialog id="tips">Be brief. <button onclick="tips.close()">Close</button></dialog>
  <form method="post" action="/order"><label>Customer <input name="customer" value="${customer}"></label>
  <label>Size <select name="size"><option value="1">Small<option value="2">Large<option value="3">Medium</select></label>
  <label><input type="checkbox" name="wrap"> Gift wrap</label><button>Place order</button></form>`;

async function desk() {
  const order = endpoint(({ customer }) => [
    200,
    customer.length < 3 ? FORM('That name is too short.', customer) : `<p class="success">Order placed.</p>${HOME}`,
  ]);
  const routes = { '/help': '<p>No help.</p>', '/new': FORM(), '/order': order, '/list': '<p>Many.</p>' };
  return { order, tab: await rig.page(HOME, routes) };
}

const run = async (tab, name, params) => {
  const result = await tab.json('run_routine', { name, params });
  assert.equal(result.status, 'passed', JSON.stringify(result.failure));
};
const click = (tab, text) => tab.call('browser_click', { text });
const fill = (tab, values) =>
  tab.call('browser_fill_form', { fields: Object.entries(values).map(([label, value]) => ({ label, value })) });

test('a job is saved without its false starts and reads, and replays with other values', async () => {
  const { tab, order } = await desk();
  await tab.call('browser_navigate', { url: tab.site.url('/help') });
  await tab.call('browser_navigate', { url: tab.site.url('/') });
  await click(tab, 'Help');
  await tab.call('browser_go_back');
  await assert.rejects(tab.call('browser_click', { text: 'No such link', timeoutMs: 1000 }));
  await tab.call('browser_click', { ref: await tab.ref('link', 'New order') });
  await click(tab, 'Tips');
  await click(tab, 'Close');
  await tab.call('browser_evaluate', { expression: 'document.title' });
  await fill(tab, { Customer: 'Al' });
  await click(tab, 'Place order');
  await fill(tab, { Customer: 'Alma', Size: '2', 'Gift wrap': true });
  await click(tab, 'Place order');
  await click(tab, 'Orders');

  const { steps, params, leftOut } = await tab.json('save_routine', { name: 'order' });
  assert.deepEqual(steps, [
    `navigate ${tab.site.url('/')}`,
    'click link "New order"',
    'fill textbox "Customer"',
    'select combobox "Size"',
    'check checkbox "Gift wrap"',
    'click button "Place order"',
  ]);
  assert.deepEqual(
    params.map((param) => [param.name, param.default]),
    [
      ['customer', 'Alma'],
      ['size', 'Large'],
      ['gift_wrap', 'true'],
    ],
  );
  for (const step of ['click link "Help"', 'click button "Tips"', 'click link "Orders"'])
    assert.ok(leftOut.includes(step), step);
  await run(tab, 'order', { customer: 'Bruno', size: 'Medium', gift_wrap: false });
  assert.deepEqual(order.bodies.slice(2), [{ customer: 'Bruno', size: '3' }]);
  const refused = await tab.json('run_routine', { name: 'order', params: { customer: 'Bo' } });
  assert.deepEqual([refused.status, refused.failure.step], ['failed', 5]);
});

test("a script's steps count, and a row becomes a parameter", async () => {
  const removed = endpoint();
  const row = (name) =>
    `<tr><td>${name}<td><button onclick="if (confirm('Remove?')) fetch('/remove', { method: 'POST', body: 'name=${name}' }).then(() => closest('tr').remove())">Remove</button>`;
  const tab = await rig.page(`<table><tr><th>Name<th>Action${['Ada', 'Bob', 'Bobby'].map(row).join('')}</table>`, {
    '/remove': removed,
  });
  const code = `await bridge.send({ type: 'browser_click', text: 'Remove', region: 'Ada' }); await bridge.send({ type: 'handle_dialog', accept: true })`;
  await tab.call('execute', { code });
  const { params } = await tab.json('save_routine', { name: 'remove' });
  assert.deepEqual(
    params.map((param) => param.default),
    ['Ada'],
  );
  await run(tab, 'remove', { [params[0].name]: 'Bob' });
  assert.deepEqual(removed.bodies, [{ name: 'Ada' }, { name: 'Bob' }]);
});

test('two jobs are not saved as one, unless that is asked for', async () => {
  const { tab, order } = await desk();
  for (const Customer of ['Alma', 'Bruno']) {
    await tab.call('browser_navigate', { url: tab.site.url('/new') });
    await fill(tab, { Customer });
    await click(tab, 'Place order');
  }
  await assert.rejects(
    tab.call('save_routine', { name: 'one' }),
    /`lastActions` is needed.* 3 starts at .*; 6 starts at/,
  );
  assert.equal((await tab.json('save_routine', { name: 'both', lastActions: 6 })).steps.length, 6);
  await tab.call('save_routine', { name: 'one', lastActions: 3 });
  await run(tab, 'one', { customer: 'Cleo' });
  assert.deepEqual(
    order.bodies.map(({ customer }) => customer),
    ['Alma', 'Bruno', 'Cleo'],
  );
  // A save ends a job, and a routine's own steps are not the agent's.
  await tab.call('browser_navigate', { url: tab.site.url('/new') });
  await tab.call('browser_type', { label: 'Customer', text: 'Dora', submit: true });
  assert.equal((await tab.json('save_routine', { name: 'next' })).steps.length, 3);
  await assert.rejects((await rig.client()).call('save_routine', { name: 'theirs' }), { code: 'not_found' });
});

test('a login is left out, and a typed secret is stored nowhere', async () => {
  const set = endpoint(() => [200, '<p>Changed.</p>']);
  const login = `<h1>Log in</h1><form method="post" action="/in"><label>Password <input name="p" type="password"></label><button>Log in</button></form>`;
  const inside = `<form method="post" action="/set"><label>Locker PIN <input name="pin" type="password"></label><button>Change</button></form>`;
  const toInside = (_, response) => response.writeHead(303, { location: '/inside' }).end();
  const tab = await rig.page(login, { '/in': toInside, '/inside': inside, '/set': set });
  await tab.call('browser_type', { label: 'Password', text: 'quince-jelly-7', submit: true });
  await tab.call('browser_type', { label: 'Locker PIN', text: 'plum-8841-tart' });
  await click(tab, 'Change');
  const { steps, params } = await tab.json('save_routine', { name: 'pin' });
  assert.deepEqual([steps[0], params], [`navigate ${tab.site.url('/inside')}`, [{ name: 'locker_pin', secret: true }]]);
  assert.doesNotMatch(await storeContents(rig), /quince|plum-8841/);
  await run(tab, 'pin', { locker_pin: 'pear-2210-pie' });
  assert.deepEqual(set.bodies.at(-1), { pin: 'pear-2210-pie' });
});

test('a job with a step that no routine can do is refused', async () => {
  const { tab } = await desk();
  await click(tab, 'New order');
  await tab.call('browser_evaluate', {
    expression: `fetch('/order', { method: 'POST', body: 'customer=Script' }).then(() => 1)`,
  });
  await tab.call('browser_type', { label: 'Customer', text: 'Alma', submit: true });
  await assert.rejects(tab.call('save_routine', { name: 'mixed' }), /unsupported.*browser_evaluate/);
  const { warnings } = await tab.json('save_routine', { name: 'mixed', partial: true });
  assert.match(warnings.join(), /browser_evaluate/);
});

test('half a job is not saved after the worker has lost its start', async () => {
  const { tab } = await desk();
  await click(tab, 'New order');
  await fill(tab, { Customer: 'Alma' });
  await rig.stopWorker();
  await until('the next worker', () => tab.call('browser_snapshot').catch(() => {}));
  await click(tab, 'Place order');
  await assert.rejects(tab.call('save_routine', { name: 'half' }), /start may be missing/);
});

test('steps that send nothing stay, as a page may keep its data itself', async () => {
  const page = `<button onclick="box.showModal()">Settings</button><dialog id="box"><label>Nick <input id="nick"></label>
    <button onclick="localStorage.nick = nick.value; report('nick', nick.value); nick.value = ''">Apply</button>
    <button onclick="box.close()">Close</button></dialog>`;
  const tab = await rig.page(page);
  await click(tab, 'Settings');
  await fill(tab, { Nick: 'Alma' });
  await click(tab, 'Apply');
  await click(tab, 'Close');
  await tab.call('save_routine', { name: 'nick' });
  await run(tab, 'nick', { nick: 'Bruno' });
  assert.equal(await tab.site.event('nick', (nick) => nick !== 'Alma'), 'Bruno');
});

test('a job goes on in the tab that it opened', async () => {
  const order = endpoint(() => [200, '<p>Order placed.</p>']);
  const tab = await rig.page('<a href="/new" target="_blank">New order</a>', { '/new': FORM(), '/order': order });
  const tabId = Number(/opened new tab (\d+)/.exec(await click(tab, 'New order'))[1]);
  await tab.call('browser_type', { tabId, label: 'Customer', text: 'Alma', submit: true });
  await tab.call('save_routine', { name: 'popup' });
  await run(tab, 'popup', { customer: 'Bruno' });
  assert.deepEqual(
    order.bodies.map(({ customer }) => customer),
    ['Alma', 'Bruno'],
  );
});

test('a text that became a tag becomes one in the replay too', async () => {
  const order = endpoint();
  const tab = await rig.page(
    `<div class="tags-input" style="border:1px solid"><b id="tag"></b><input aria-label="Topic" style="border:0"
    onkeydown="if (event.key === 'Enter') [tag.textContent, value] = [value, '']"></div>
    <button onclick="fetch('/order', { method: 'POST', body: 'topic=' + tag.textContent })">Send</button>`,
    { '/order': order },
  );
  await fill(tab, { Topic: 'urgent' });
  await click(tab, 'Send');
  await tab.call('save_routine', { name: 'topic' });
  await run(tab, 'topic', { topic: 'fragile' });
  assert.deepEqual(order.bodies, [{ topic: 'urgent' }, { topic: 'fragile' }]);
});
