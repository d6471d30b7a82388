import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Rig, until } from './rig/index.mjs';
import { orderRoutine, ordersApp } from './rig/orders.mjs';
import { storeContents } from './rig/training.mjs';

const rig = await Rig.start({ env: { TZ: 'Asia/Kolkata' } });
const schedules = async () => JSON.parse((await rig.cli(['call', 'list_schedules', '--json'])).stdout).schedules;
const statuses = async () => (await schedules()).map(({ runs }) => runs.map(({ status }) => status).join()).join(' ');

async function saved(t, options) {
  const [site, client] = await Promise.all([ordersApp(rig), rig.client(options)]);
  await client.call('save_routine', { name: 'order', routine: orderRoutine(site) });
  t.after(() => rig.cli(['call', 'cancel_schedule', '{"name":"order"}']));
  return { site, client };
}

/** Makes schedules with the worker's clock put back, so that the next worker finds their times missed. */
async function daysAgo(schedule) {
  const worker = await rig.browser.worker();
  await worker.eval('void (Date.now = ((now) => () => now() - 100 * 3_600_000 - 600_000)(Date.now))');
  await worker.detach();
  await schedule();
  await rig.stopWorker();
}

test('a real alarm runs it after the client, the worker and the browser have gone', async (t) => {
  const { site, client } = await saved(t);
  const { scheduleId } = await client.json('schedule_routine', {
    name: 'order',
    everyMinutes: 0.5,
    params: { customer_name: 'Grace' },
  });
  client.process.kill('SIGKILL');
  await rig.stopWorker();
  await rig.restartBrowser();
  await until('the run', () => site.orders.length > 0, 120_000);
  await until('its result', async () => (await statuses()).includes('passed'));
  assert.equal(site.orders[0].name, 'Grace');
  const { stdout } = await rig.cli(['call', 'cancel_schedule', JSON.stringify({ scheduleId }), '--json']);
  assert.deepEqual([JSON.parse(stdout), await schedules()], [{ cancelled: [scheduleId] }, []]);
});

test('missed times run once, and a routine never overlaps itself', async (t) => {
  const { site, client } = await saved(t);
  const [place, held] = [site.routes['/api/orders'], []];
  site.routes['/api/orders'] = (...exchange) => held.push(() => place(...exchange));
  await daysAgo(async () => {
    for (const customer_name of ['Ada', 'Grace', 'Ada']) {
      await client.call('schedule_routine', { name: 'order', everyMinutes: 600, params: { customer_name } });
    }
  });
  await until('the first run', () => held.length > 0);
  assert.equal((await statuses()).trim(), 'running');
  held[0]();
  await until('the second run', () => held.length > 1);
  held[1]();
  await until('both results', async () => (await statuses()) === 'passed passed');
  assert.deepEqual(site.orders.map(({ name }) => name).sort(), ['Ada', 'Grace']);
});

test('a run ends well if a restore replaces its schedule meanwhile', async (t) => {
  const { site, client } = await saved(t);
  const [place, held] = [site.routes['/api/orders'], []];
  site.routes['/api/orders'] = (...exchange) => held.push(() => place(...exchange));
  await daysAgo(() => client.call('schedule_routine', { name: 'order', everyMinutes: 600 }));
  await until('the run', () => held.length > 0);
  await rig.cli(['backup', 'during.json']);
  assert.match((await rig.cli(['restore', 'during.json', '--replace'])).stdout, /1 schedule/);
  held[0]();
  await until('its result', async () => (await statuses()) === 'passed');
});

test("a run keeps to its maker's policy, and its failure is in the history", async (t) => {
  const env = { TABROOST_ACTION_POLICY: rig.file('policy.json', '{"default":"allow","deny":["browser_click"]}') };
  const { site, client } = await saved(t, { env });
  await daysAgo(() => client.call('schedule_routine', { name: 'order', everyMinutes: 600 }));
  await until('the failure', async () => (await statuses()) === 'failed');
  const [{ step, reason }] = (await schedules())[0].runs;
  assert.deepEqual([step, site.orders], [3, []]);
  assert.match(reason, /policy/i);
});

test("a run's outputs are kept whole, until the schedule is cancelled", async () => {
  const orders = Array.from({ length: 300 }, (_, n) => ({ Order: `Order number ${n}` }));
  const table = `<table><tr><th>Order${orders.map(({ Order }) => `<tr><td>${Order}`).join('')}</table>`;
  const [site, client] = await Promise.all([rig.site({ '/': table }), rig.client()]);
  const steps = [
    { action: 'navigate', url: site.url('/') },
    { action: 'read_table', target: { role: 'table' }, output: 'orders' },
  ];
  await client.call('save_routine', { name: 'report', routine: { steps } });
  await daysAgo(() => client.call('schedule_routine', { name: 'report', everyMinutes: 600 }));
  await until('its result', async () => (await statuses()) === 'passed');
  assert.deepEqual((await schedules())[0].runs[0].outputs, { orders });
  await rig.cli(['call', 'cancel_schedule', '{"name":"report"}']);
  assert.doesNotMatch(await storeContents(rig), /Order number/);
});

test("a schedule sends a file's new rows, and a row that fails raises an alert", async (t) => {
  const { site, client } = await saved(t);
  const rows = (...names) => rig.file('new.csv', ['Customer name', ...names].join('\n'));
  const input = { name: 'order', file: { path: 'new.csv' }, params: { shipping: 'Express' } };
  rows('Ida');
  await client.call('run_routine', input);
  await daysAgo(async () => {
    await client.call('schedule_routine', { ...input, everyMinutes: 600, results: 'new-results.csv' });
    rows('Ida', 'Nobody', 'Jo');
  });
  await until('the failure', async () => (await statuses()) === 'failed');
  assert.deepEqual(
    site.orders.map(({ name }) => name),
    ['Ida', 'Jo'],
  );
  const [{ scheduleId, runs }] = await schedules();
  assert.match(
    readFileSync(runs[0].files[0], 'utf8'),
    /Ida,passed,"From an earlier run.*\r\nNobody,failed,.*\r\nJo,passed/,
  );
  const alert = (await (await rig.client()).json('list_alerts')).alerts.find((it) => it.scheduleId === scheduleId);
  assert.match(alert.reason, /1 of 2 rows failed\. Row 2: .*422/);
  assert.match(alert.pictureId, /^pic_/);
});

test('cron is local time, and bad input is refused by name', async (t) => {
  const { site, client } = await saved(t);
  const schedule = (args) => client.json('schedule_routine', { name: 'order', ...args });
  assert.match((await schedule({ cron: '0 9 1 1 *' })).nextRunAt, /-01-01T03:30:00/);

  const routine = orderRoutine(site);
  routine.params[0] = { name: 'customer_name', secret: true };
  await client.call('save_routine', { name: 'private', routine });
  for (const [args, complaint] of [
    [{}, /`everyMinutes` or `cron` is required/],
    [{ everyMinutes: 0 }, /`everyMinutes`/],
    [{ cron: '0 25 * * *' }, /`cron` has "25" for the hour/],
    [{ cron: '0 0 31 4 *' }, /`cron` names a day that never comes/],
    [{ cron: '@daily', params: { colour: 'red' } }, /`params.colour` is not a parameter/],
    [{ cron: '@daily', params: { customer_name: '4111 1111 1111 1111' } }, /`params.customer_name` is a secret/],
    [{ cron: '@daily', name: 'private', params: { customer_name: 'x' } }, /`params.customer_name` is a secret/],
    [{ cron: '@daily', name: 'none' }, /no routine "none"/],
  ]) {
    await assert.rejects(schedule(args), complaint);
  }
  assert.equal((await schedules()).length, 1);
});
