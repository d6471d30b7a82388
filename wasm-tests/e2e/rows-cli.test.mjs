// `tabroost run` with a spreadsheet.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Rig } from './rig/index.mjs';
import { orderRoutine, ordersApp } from './rig/orders.mjs';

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
    const { status, stdout } = await rig.cli(['run', 'order', '--rows', path, ...flags]);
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
    [rows('b.csv', 'Customer name,Colour\nAda,red\n'), /"Colour" is not a parameter/],
    [rows('c.csv', 'Customer name\nAda\n"Grace\n'), /Line 3 opens a quote/],
    [rows('d.csv', Buffer.from('Customer name\nZoë\n', 'latin1')), /not UTF-8.*--encoding/],
  ]) {
    const { status, stderr } = await rig.cli(['run', 'order', ...args]);
    assert.equal(status, 1);
    assert.match(stderr, complaint);
  }
  assert.equal(JSON.parse((await rig.cli(['run', 'ordr', '--json'])).stdout).error.code, 'not_found');
  const dry = await rig.cli(['run', 'order', '--rows', 'd.csv', '--encoding', 'windows-1252', '--dry-run']);
  assert.deepEqual([dry.stdout, site.orders], ['{"customer_name":"Zoë"}\n', []]);
  assert.match((await rig.cli(['train', 'ftp://example.test'])).stderr, /`url` must be an http/);
});
