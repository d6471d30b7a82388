// What scripts/demo runs second: a person shows a task with no client connected, and it is replayed on a redesigned shop.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Browser, Rig, Workspace } from '../e2e/rig/index.mjs';
import { endpoint, outline, save, train } from '../e2e/rig/training.mjs';

const page = readFileSync(new URL('shop.html', import.meta.url), 'utf8');
const orders = endpoint((order) => [201, { number: 1000 + orders.bodies.length, ...order }]);
const workspace = new Workspace();
const rig = new Rig(workspace, new Browser(workspace, {}));

try {
  await rig.browser.start();
  const shop = await rig.site({ '/': page, '/api/orders': orders });
  const { client: trainer, runId, person } = await train(rig, shop);
  trainer.process.kill('SIGKILL');
  console.log(`> robot_training_start gave ${runId}. The client is killed, and a scripted person buys a lamp.\n`);
  await person.click('#cookies button');
  await person.click('#add');
  await person.type('[name=email]', 'ada@example.com');
  await person.choose('select', 'P');
  await person.click('#pay');
  await person.sees('#news', 'Order');

  const client = await rig.client();
  const { steps, params } = await save(client, runId);
  console.log(`> save_routine, from a new client\n${outline(steps).join('\n')}\n${JSON.stringify(params)}\n`);

  const replay = async (change, html, args) => {
    shop.routes['/'] = html;
    const result = await client.json('run_routine', { name: runId, ...args });
    const repairs = result.steps.flatMap(({ repair }) => (repair ? `repaired: ${repair}` : []));
    const outcome = [`${result.status} in ${result.durationMs} ms`, ...repairs, result.failure?.reason ?? ''];
    console.log(`> run_routine ${JSON.stringify(args)}, ${change}\n${outcome.join('\n')}`);
    return result.status;
  };
  const rows = [
    { email: 'bo@example.com', country: 'Norway' },
    { email: 'cy@example.com', country: 'Portugal' },
  ];
  assert.equal(await replay('after the ids changed', page.replace(/\b(add|pay)\b/g, '$1Now'), { rows }), 'passed');
  assert.equal(
    await replay('after "Pay" became "Delete account"', page.replace('>Pay<', '>Delete account<'), {}),
    'failed',
  );

  assert.deepEqual(orders.bodies.slice(1), rows);
  console.log(`\nThe shop received three orders: ${JSON.stringify(orders.bodies)}`);
} finally {
  await rig.close();
}
