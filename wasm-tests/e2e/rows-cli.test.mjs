// `tabroost run` with a spreadsheet.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Rig } from './rig/index.mjs';
import { orderRoutine, ordersApp } from './rig/orders.mjs';
import { endpoint } from './rig/training.mjs';

const rig = await Rig.start();
const placed = (site) => site.orders.map(({ name, speed }) => `${name} ${speed}`);

async function saved(change = () => {}) {
  const [site, client] = await Promise.all([ordersApp(rig), rig.client()]);
  const routine = orderRoutine(site);
  change(routine);
  await client.call('save_routine', { name: 'order', routine });
  return site;
}

test("run takes a spreadsheet's file, and gives a result for each row", async () => {
  const site = await saved();
  const sheet =
    '\ufeffOrders of week 3\r\n\r\nCUSTOMER NAME;Shipping\r\n"Ünal; Z";Standard\r\n;\r\nNobody;\r\nGrace;\r\n';
  rig.file('orders.csv', Buffer.from(sheet, 'utf16le'));
  const { status, stdout, stderr } = await rig.cli([
    'run',
    'order',
    '--rows',
    'orders.csv',
    '--param',
    'shipping=Express',
  ]);
  assert.match(
    stdout,
    /^row 1 \(line 4\): passed\nrow 2 \(line 6\): failed at step 3: .*422.*\nrow 3 \(line 7\): passed\n2 of 3 rows passed\n$/,
  );
  assert.match(stderr, /3/);
  assert.deepEqual([status, placed(site)], [1, ['Ünal; Z s', 'Grace x']]);
});

test('a mended file repeats no row, and another file with the same row asks', async () => {
  const site = await saved();
  const run = async (file, names, ...flags) => {
    const path = rig.file(file, ['Customer name', ...names].join('\n'));
    const { status, stdout } = await rig.cli(['run', 'order', '--rows', path, '--use-default', 'Shipping', ...flags]);
    return [status, site.orders.splice(0).map(({ name }) => name), stdout.trim().split('\n').at(-1)];
  };
  assert.deepEqual(await run('march.csv', ['Ash', 'Nobody']), [1, ['Ash'], '1 of 2 rows passed']);
  // With nothing in common with the failed row, this may be the next list.
  assert.deepEqual((await run('march.csv', ['Beech', 'Ash'])).slice(0, 2), [1, []]);
  assert.deepEqual(await run('march.csv', ['Beech', 'Ash'], '--resume'), [
    0,
    ['Beech'],
    '2 of 2 rows passed, 1 of them in an earlier run',
  ]);
  const [status, sent, question] = await run('april.csv', ['Cork', 'Ash']);
  assert.deepEqual([status, sent], [1, []]);
  assert.match(question, /1 of these 2 rows had been sent before.*march.csv.*--resume.*--new-list/);
  assert.deepEqual(await run('april.csv', ['Cork', 'Ash'], '--new-list'), [0, ['Cork', 'Ash'], '2 of 2 rows passed']);
});

test('bad input is refused by name before the first step', async () => {
  const site = await saved((routine) => delete routine.params[0].default);
  const rows = (name, contents) => ['--rows', rig.file(name, contents)];
  for (const [args, complaint] of [
    [[], /parameter customer_name is missing/],
    [['--param', 'custmer_name=Ada'], /no parameter "custmer_name". Did you mean customer_name\?/],
    [['--param', 'customer_name'], /Write it as customer_name=VALUE/],
    [['--rows', 'none.csv'], /none.csv cannot be used/],
    [rows('a.csv', 'shipping\nExpress\n'), /parameter customer_name is missing/],
    [rows('f.csv', 'Customer name\nAda\n'), /parameter shipping is missing.*--use-default to send "Standard"/],
    [[...rows('e.csv', 'Customer name\nAda\n'), '--results', 'e.csv'], /which it would replace/],
    [rows('b.csv', 'Customer name,Colour\nAda,red\n'), /"Colour" is not a parameter/],
    [rows('c.csv', 'Customer name\nAda\n"Grace\n'), /Line 3 opens a quote/],
    [rows('d.csv', Buffer.from('Customer name\nZoë\n', 'latin1')), /not UTF-8.*--encoding/],
  ]) {
    const { status, stderr } = await rig.cli(['run', 'order', ...args]);
    assert.equal(status, 1);
    assert.match(stderr, complaint);
  }
  assert.equal(JSON.parse((await rig.cli(['run', 'ordr', '--json'])).stdout).error.code, 'not_found');
  const dry = await rig.cli([
    'run',
    'order',
    '--rows',
    'd.csv',
    '--encoding',
    'windows-1252',
    '--dry-run',
    '--param',
    'shipping=Express',
  ]);
  assert.deepEqual([dry.stdout, site.orders], ['{"customer_name":"Zoë","shipping":"Express"}\n', []]);
  assert.match((await rig.cli(['train', 'ftp://example.test'])).stderr, /`url` must be an http/);
});

const PAYMENT = `<form><label>Payee <input name="payee" maxlength="12"></label>
  <label>Amount <input name="amount" type="number" step="any"></label><label>Due <input name="due" type="date"></label>
  <button>Pay</button></form><p role="status"></p><script>document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const { ok } = await fetch('/pay', { method: 'POST', body: JSON.stringify(Object.fromEntries(new FormData(event.target))) });
    document.querySelector('p').textContent = ok ? '=Receipt 7' : 'Error' }</script>`;

/** A site that takes payments, and a routine called `pay` whose parameters have these defaults. */
async function bank(defaults, answer) {
  const pay = endpoint(answer);
  const [site, client] = [await rig.site({ '/': PAYMENT, '/pay': pay }), await rig.client()];
  const names = ['Payee', 'Amount', 'Due'];
  const steps = [
    { action: 'navigate', url: site.url('/') },
    ...names.map((name) => ({
      action: 'fill',
      target: { locators: { css: `[name=${name} i]` } },
      value: `{{${name}}}`,
    })),
    { action: 'click', target: { name: 'Pay' }, expect: { requests: ['POST /pay'] } },
    { action: 'read_text', target: { role: 'status' }, output: 'receipt' },
  ];
  const params = names.map((name, at) => ({ name, default: defaults[at] }));
  await client.call('save_routine', { name: 'pay', routine: { params, steps } });
  return { client, paid: () => pay.bodies.splice(0).map((body) => Object.values(body).join(' ')) };
}

test('the failed rows alone are retried, though a spreadsheet has respelt the file, and the results are a file', async () => {
  let isClosed = true;
  const { client, paid } = await bank(['Yew', '18.25', '2030-01-01'], ({ payee }) => [
    payee === 'Oak' && isClosed ? 409 : 200,
    {},
  ]);
  const run = (text, ...flags) => rig.cli(['run', 'pay', '--rows', rig.file('pay.csv', text), ...flags]);
  const { stderr } = await run(
    'Payee;Amount;Due\nAsh;1.250,50;18.03.2031\nOak;(40,00);03.04.2031\n',
    '--results',
    'out.csv',
  );
  assert.deepEqual(paid(), ['Ash 1250.50 2031-03-18', 'Oak -40.00 2031-04-03']);
  assert.match(
    readFileSync(join(rig.workspace.dir, 'out.csv'), 'utf8'),
    /^\ufeffPayee,Amount,Due,Status,Reason,receipt\r\nAsh,"1.250,50",18.03.2031,passed,,'=Receipt 7\r\nOak,.*,failed,"?Step 4: .*409/,
  );
  assert.equal(readFileSync(stderr.match(/picture.* is in (.*)/)[1]).toString('hex', 0, 2), 'ffd8');

  isClosed = false;
  const respelt = 'Payee,Amount,Due\nAsh,1250.5,3/18/2031\nOak,-40,4/3/2031\n';
  assert.equal((await run(respelt, '--retry-failed', '--results', 'out.xlsx')).status, 0);
  assert.deepEqual(paid(), ['Oak -40 2031-04-03']);
  const file = { path: 'out.xlsx', columns: { Status: 'Payee' }, ignoreColumns: ['Payee', 'Reason', 'receipt'] };
  const { rows } = await client.json('read_rows', { name: 'pay', file });
  assert.deepEqual(rows[1], { line: 3, values: { Payee: 'passed', Amount: '-40', Due: '2031-04-03' } });
});

test("the browser's own number and date fields get their form, or nothing is sent", async () => {
  const { client, paid } = await bank([]);
  const run = (Payee, Amount, Due) => client.json('run_routine', { name: 'pay', params: { Payee, Amount, Due } });
  assert.equal((await run('Ash', '−1.250,5', '18 Mar 2031')).status, 'passed');
  assert.match((await run('Ash', '1,250', '2031-03-18')).failure.reason, /may be 1250 or 1\.250/);
  assert.match((await run('Ash', '1', '03/04/2031')).failure.reason, /may be 2031-03-04 or 2031-04-03/);
  assert.match((await run('Ash and Daughters', '1', '2031-03-18')).failure.reason, /takes at most 12/);
  assert.deepEqual(paid(), ['Ash -1250.5 2031-03-18']);
});

test('a dry run fills the form and sends nothing, and its rows are not taken for sent', async () => {
  const { paid } = await bank(['Yew', '18.25', '2030-01-01']);
  const args = ['run', 'pay', '--rows', rig.file('dry.csv', 'Payee,Amount,Due\nElm,5,2031-01-02\n')];
  const { status, stdout } = await rig.cli([...args, '--dry-run=steps']);
  assert.match(stdout, /dry run: Stopped at step 4\. The click on the element "Pay" may change/);
  assert.deepEqual([status, paid()], [0, []]);
  assert.deepEqual([(await rig.cli(args)).status, paid()], [0, ['Elm 5 2031-01-02']]);
});

test('a routine that is saved over can be brought back', async () => {
  const client = await rig.client();
  const save = (action) =>
    rig.cli(['routines', 'save', 'twice', rig.file('it.json', JSON.stringify({ steps: [{ action }] }))]);
  const shown = async (...version) =>
    JSON.parse((await rig.cli(['routines', 'show', 'twice', ...version])).stdout).steps[0].action;
  await save('back');
  assert.match((await save('reload')).stderr, /tabroost routines restore twice \d+/);
  const [{ versionId }] = (await client.json('list_routine_versions', { name: 'twice' })).versions;
  assert.deepEqual([await shown(), await shown(versionId)], ['reload', 'back']);
  await client.call('restore_routine', { name: 'twice', versionId });
  assert.equal(await shown(), 'back');
  await rig.cli(['routines', 'restore', 'twice']);
  assert.equal(await shown(), 'reload');
  assert.equal((await rig.cli(['routines', 'versions', 'twice'])).stdout.match(/replaced/g).length, 3);
  assert.match((await rig.cli(['routines'])).stdout, /^twice$/m);
  await rig.cli(['routines', 'delete', 'twice']);
  assert.match((await rig.cli(['routines', 'restore', 'twice'])).stderr, /has no earlier version/);
});
