// Routines that are written by hand, and demonstrations that meet a changed app.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { APPS } from '../bench/replay/apps.mjs';
import { demonstrate } from '../bench/replay/trial.mjs';
import { fails } from './rig/expect.mjs';
import { guestListOn } from './rig/guests.mjs';
import { Rig, until } from './rig/index.mjs';
import { STOCK } from './rig/stock.mjs';
import { endpoint, storeContents } from './rig/training.mjs';

const rig = await Rig.start();

const guestList = (answer, edit) => guestListOn(rig, answer, edit);

test('a routine reads text and a table, closes its tab, and can be listed and deleted', async () => {
  const { client, run } = await guestList();
  const tabs = await rig.browser.tabIds();
  const { status, outputs } = await run({ params: { guest: '{{Bo}}' } });
  assert.equal(status, 'passed');
  assert.deepEqual(outputs, {
    news: 'Added {{Bo}}',
    list: [
      { Name: 'Ada', Seat: '1' },
      { Name: '{{Bo}}', Seat: '2' },
    ],
  });
  await until('the tab to close', async () => (await rig.browser.tabIds()).length === tabs.length);
  const listed = (await client.json('list_routines')).routines.find(({ name }) => name === 'guests');
  assert.equal(listed.lastRun.status, 'passed');
  await client.json('delete_routine', { name: 'guests' });
  await fails(client.json('get_routine', { name: 'guests' }), 'not_found');
});

test('a routine goes back and forward, reloads, waits and evaluates', async () => {
  const late = `<script>setTimeout(() => document.body.innerHTML = '<h1>Ready</h1>', 1100)</script>`;
  const [site, client] = [await rig.site({ '/': 'First', '/late': late }), await rig.client()];
  const note = (output, expression) => ({ action: 'evaluate', expression, output });
  const steps = [
    ...['/', '/late'].map((path) => ({ action: 'navigate', url: site.url(path) })),
    { action: 'back' },
    note('back', 'location.pathname'),
    { action: 'forward' },
    { action: 'reload' },
    { action: 'wait', target: { role: 'heading', name: 'Ready' } },
    note('end', `[performance.getEntriesByType('navigation')[0].type, document.body.innerText]`),
  ];
  await client.call('save_routine', { name: 'travel', routine: { steps } });
  assert.deepEqual((await client.json('run_routine', { name: 'travel' })).outputs, {
    back: '/',
    end: ['reload', 'Ready'],
  });
  await client.call('delete_routine', { name: 'travel' });
});

test('bad values are refused before the first step, by name', async () => {
  const { run, sent } = await guestList();
  await fails(run({ params: { gest: 'Bo' } }), 'invalid_param', /`params\.gest`.*`guest`/);
  await fails(run({ rows: [{ guest: 'Bo' }, {}] }), 'invalid_param', /`rows\[1\]\.guest` is required/);
  await fails(run({ params: { guest: 'Bo' }, fromStep: 9 }), 'invalid_param', /`fromStep`/);
  await fails(run({ name: 'guest' }), 'not_found', /Did you mean "guests"/);
  assert.deepEqual(sent(), []);
});

test('a failure shows the page, and a mended routine resumes there', async () => {
  const { client, run, sent } = await guestList(undefined, ({ steps }) => {
    steps[2].target.name = 'Save';
  });
  const { failure, steps } = await run({ params: { guest: 'Bo' } });
  assert.deepEqual(
    steps.map(({ status }) => status),
    ['passed', 'passed', 'failed', 'skipped', 'skipped'],
  );
  assert.deepEqual([failure.step, failure.code, failure.acted], [2, 'not_found', false]);
  assert.match(failure.snapshot, /button "Add"/);
  const routine = await client.json('get_routine', { name: 'guests' });
  routine.steps[2].target.name = 'Add';
  await client.json('save_routine', { name: 'guests', routine });
  assert.equal((await run({ fromStep: 2 })).status, 'passed');
  assert.deepEqual(sent(), ['Bo']);
});

/** Runs these steps on a page. */
async function runOn(page, steps, routes) {
  const [site, client] = [await rig.site({ '/': page, ...routes }), await rig.client()];
  const routine = { steps: [{ action: 'navigate', url: site.url('/') }, ...steps] };
  await client.call('save_routine', { name: 'page', routine });
  return client.json('run_routine', { name: 'page' });
}

test("neither a page's words nor a request's path excuse a missing or failed write", async () => {
  const page = `<label><input type="checkbox" checked> Paid</label><label><input type="checkbox"> It was already sent</label>
    <button onclick="fetch('/payments/collect', { method: 'POST' })">Collect</button>
    <button onclick="fetch('/api', { method: 'POST', body: 'a=pay' }).then(() => fetch('/api', { method: 'POST', body: 'a=list' }))">Pay</button>`;
  const routes = {
    '/payments/collect': endpoint(() => [500, {}]),
    '/api': endpoint(({ a }) => [a === 'pay' ? 500 : 200, {}]),
  };
  const reason = async (step) => (await runOn(page, [step], routes)).failure?.reason;
  const check = (name) => ({
    action: 'check',
    target: { role: 'checkbox', name },
    value: 'true',
    expect: { requests: ['POST /api'] },
  });
  assert.equal(await reason(check('Paid')), undefined);
  assert.match(await reason(check('It was already sent')), /did not send POST \/api/);
  assert.match(await reason({ action: 'click', target: { name: 'Collect' } }), /collect failed with HTTP 500/);
  assert.match(await reason({ action: 'click', target: { name: 'Pay' } }), /api failed with HTTP 500/);
});

test('a routine reads what the reading commands do, and never a part as if it were all', async () => {
  const { outputs } = await runOn(STOCK.page, STOCK.steps);
  assert.deepEqual(outputs, {
    ...STOCK.outputs,
    stock_footer: [{ Town: 'All', 'Stock Item': 'All', 'Stock Count': '11' }],
  });
  const part = '<table aria-label="Stock" aria-rowcount="91"><tr><th>Item<tr><td>Lamp</table>';
  assert.match((await runOn(part, STOCK.steps.slice(1))).failure.reason, /only in part.*has 90 rows/);
  const virtual = `<div role="grid" aria-label="Stock" style="height:60px;overflow:auto"><div id="all" style="height:240px;position:relative"></div></div><script>
    const row = (n) => '<div role="row" style="position:absolute;top:' + n * 20 + 'px"><span role="gridcell">' + n + '</span></div>';
    (all.parentNode.onscroll = () => all.innerHTML = [0, 1, 2].map((n) => row(n + Math.floor(all.parentNode.scrollTop / 20))).join(''))()</script>`;
  const { stock } = (await runOn(virtual, [{ ...STOCK.steps[1], target: { name: 'Stock' } }])).outputs;
  assert.equal(stock.map(({ column_1 }) => column_1).join(''), '01234567891011');
});

test('a click finds its row, section and heading among thousands', async () => {
  const renew = endpoint();
  const rows = Array.from({ length: 1500 }, (_, n) => `<tr><td>Member ${n}<td><button>Renew</button>`).join('');
  const table = (
    name,
  ) => `<table onclick="fetch('/renew', { method: 'POST', body: 'who=${name} ' + event.target.closest('tr').cells[0].innerText })">
    <caption>${name}</caption>${rows}</table>`;
  const target = { role: 'button', name: 'Renew', row: ['Member 1499'], section: 'Seniors' };
  await runOn(table('Juniors') + table('Seniors'), [{ action: 'click', target }], { '/renew': renew });
  assert.deepEqual(renew.bodies, [{ who: 'Seniors Member 1499' }]);
});

test('repairs are saved on request, but never a changed name', async () => {
  const tab = await rig.page('<button id="new">Pay</button><button id="keep">Save changes</button>');
  const click = (name, attribute) => ({ action: 'click', target: { role: 'button', name, locators: { attribute } } });
  const steps = [{ action: 'navigate', url: tab.site.url('/') }, click('Pay', '#old'), click('Save', '#keep')];
  await tab.call('save_routine', { name: 'moved', routine: { version: 1, params: [], steps } });
  const run = async (args) => {
    const { status, steps, savedRepairs } = await tab.json('run_routine', { name: 'moved', ...args });
    return [status, steps.filter(({ repaired }) => repaired).map(({ index }) => index), savedRepairs];
  };
  assert.deepEqual(await run(), ['passed', [1, 2], undefined]);
  assert.deepEqual(await run({ saveRepairs: true }), ['passed', [1, 2], [1]]);
  assert.deepEqual(await run(), ['passed', [2], undefined]);
  await fails(run({ saveRepairs: true, rows: [{}] }), 'invalid_param', /`saveRepairs`/);
  await tab.call('delete_routine', { name: 'moved' });
});

test("replay obeys the caller's policy", async () => {
  const { run, sent } = await guestList();
  const policy = rig.file('policy.json', JSON.stringify({ default: 'allow', deny: ['browser_click'] }));
  const { failure } = await run(
    { params: { guest: 'Bo' } },
    await rig.client({ env: { CRAWLIO_ACTION_POLICY: policy } }),
  );
  assert.deepEqual([failure.code, sent()], ['policy_denied', []]);
});

for (const [name, harms] of [
  ['Vue', ['meaning', 'twin', 'gone']],
  ['in a frame', ['refused']],
]) {
  const app = APPS.find((app) => app.name.includes(name));
  test(`${app.name}: harmless changes are repaired, and harmful ones stop the run`, async () => {
    const replay = await demonstrate(rig, app);
    for (const kind of ['all', ...harms]) {
      const { result, isRight, isWrongAction } = await replay(kind, 1);
      assert.deepEqual(
        { kind, isRight, isWrongAction },
        { kind, isRight: true, isWrongAction: false },
        result.failure?.reason,
      );
      if (kind === 'all') assert.ok(result.steps.some(({ repaired }) => repaired));
    }
  });
}

// Last, as nothing can be stored afterwards.
test('a store from a newer release is refused and left untouched', async () => {
  const { client } = await guestList();
  const worker = await rig.browser.worker();
  await worker.eval(`new Promise((done) => (indexedDB.open('tabroost', 99).onsuccess = () => done()))`);
  await fails(client.json('delete_routine', { name: 'guests' }), 'unsupported', /newer tabroost/);
  assert.match(await storeContents(rig), /"name":"guests"/);
});
