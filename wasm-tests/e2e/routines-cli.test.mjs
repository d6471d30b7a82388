// `tabroost train` and `tabroost run`.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { Rig } from './rig/index.mjs';
import { ordersApp } from './rig/orders.mjs';
import { Person } from './rig/person.mjs';

const rig = await Rig.start();
const placed = (site) => site.orders.map(({ name, speed }) => `${name} ${speed}`);

test('train records a person until Enter, and run repeats it with a new value', async () => {
  const site = await ordersApp(rig);
  const training = rig.workspace.spawn(['train', site.url('/'), '--profile-dir', rig.workspace.profile]);
  assert.match(String(await once(training.stdout, 'data')), /^Recording rt_/);
  const rest = text(training.stdout);
  const person = await Person.at(rig.cdp, site.url('/'));
  await person.paste('#customer', 'Ada L');
  await person.press('Enter');
  await person.sees('[role=status]', 'Order placed');
  training.stdin.write('\n');
  assert.match(await rest, /tabroost run 127-0-0-1 --param 'customer_name=Ada L'\n$/);

  const { status, stdout } = await rig.cli(['run', '127-0-0-1', '--param', 'Customer name=Grace']);
  assert.deepEqual([status, stdout, placed(site)], [0, 'passed\n', ['Ada L s', 'Grace s']]);
});
