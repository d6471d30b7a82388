import assert from 'node:assert/strict';
import { afterEach, test } from 'node:test';
import { fails, slowly } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { webhook } from './rig/webhook.mjs';

const rig = await Rig.start();
afterEach(() => rig.cli(['call', 'monitor_page', '{"action":"clear"}']));

const html = (render) => (_, response) =>
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(render());

/** Starts a monitor on a new site's `/`, through the default tools. */
async function watch(routes, options = () => ({})) {
  const [site, client] = await Promise.all([rig.site(routes), rig.client({ args: [] })]);
  const started = await client.json('observe', { action: 'monitor_start', url: site.url('/'), ...options(site) });
  const { monitorId } = started.monitor;
  const order = (action, args) => client.json('observe', { action: `monitor_${action}`, monitorId, ...args });
  const alerts = () =>
    client.json('execute', { code: `return (await browser.list_alerts({ monitorId: '${monitorId}' })).alerts` });
  return { site, client, started, order, alerts, check: async () => (await order('check')).snapshot };
}

test('a real change is told from the noise beside it, and the diff is short', async () => {
  let price = '$49.00';
  const page = () =>
    `<h1>Lamp</h1>${'<p>Filler</p>'.repeat(9)}<p>Price ${price}, ${Math.random()} viewing</p><p>Posted ${Date.now() % 50} minutes ago</p>`;
  const { started, check, order } = await watch({ '/': html(page) });
  assert.deepEqual(
    started.monitor.noise.map(({ kind }) => kind),
    ['time', 'varies'],
  );
  assert.deepEqual([(await check()).changed, (await check()).changed], [false, false]);
  price = '$39.00';
  const { changed, alerted, diff } = await check();
  assert.deepEqual([changed, alerted], [true, true]);
  assert.match(
    diff,
    /^ {2}text: Filler\n- text: Price \$49.00.*\n\+ text: Price \$39.00.*\n {2}text: Posted \d+ minutes ago$/,
  );
  assert.equal((await check()).changed, false);
  const { snapshots, monitor } = await order('results', { includeSnapshot: true, limit: 2 });
  assert.deepEqual(
    [snapshots.map((one) => one.changed), monitor.captureCount, monitor.changeCount],
    [[false, true], 5, 1],
  );
  assert.match(monitor.lastSnapshot, /\$39.00/);
});

test('a check waits for late content, shrugs off a dialog, and leaves no tab or debugger behind', async () => {
  const tabs = await rig.browser.tabIds();
  const { order } = await watch({
    '/': `<h1>Orders</h1><main id="app"></main><script>alert('Hello'); setTimeout(async () => { app.textContent = await (await fetch('/data')).text() }, 1200)</script>`,
    '/data': slowly(100, 'Seven open'),
  });
  assert.match((await order('check', { includeSnapshot: true })).snapshot.snapshot, /Seven open/);
  await until("the check's tab to close", async () => (await rig.browser.tabIds()).length === tabs.length);
});

test('a region, its ignored parts and a threshold, with a webhook that fails at first', async () => {
  let [price, stamp] = ['1.299,00 €', 'a'];
  const hook = webhook(500);
  const page = () => `<p>${stamp}</p><p id="box"><span class="was">9 € ${stamp}</span> ${price} lot-${stamp}</p>`;
  const { check, alerts, started } = await watch({ '/': html(page), '/hook/s3cret': hook.route }, (site) => ({
    label: 'Lamp',
    selector: '#box',
    ignore: ['.was', '/lot-\\w+/'],
    when: { below: 1000 },
    webhook: site.url('/hook/s3cret'),
  }));
  assert.equal(started.monitor.value, 1299);
  assert.doesNotMatch(JSON.stringify(started), /s3cret/);
  const outcomes = [];
  for (const next of ['1.299,00 €', '1.099,00 €', '999,50 €', '899,00 €']) {
    [price, stamp] = [next, `${stamp}b`];
    const { changed, alerted } = await check();
    outcomes.push([changed, alerted]);
  }
  assert.deepEqual(outcomes, [
    [false, false],
    [true, false],
    [true, true],
    [true, false],
  ]);
  const { body } = await hook.delivered();
  assert.deepEqual(Object.keys(body), ['monitorId', 'label', 'url', 'capturedAt', 'reason', 'diff', 'text']);
  assert.deepEqual([body.reason, body.diff], ['999,50 € is below 1000', '- text: 1.099,00 €\n+ text: 999,50 €']);
  await until('the delivery to be noted', async () => (await alerts())[0].webhook.status === 'delivered');
  assert.deepEqual([(await alerts()).length, hook.posts.entries.length], [1, 2]);
});

test('a waiting alert follows a corrected webhook, and ends with its monitor', async () => {
  let balance = 1;
  const [gone, right] = [webhook(404), webhook()];
  const down = (_, response) => response.writeHead(503, { 'retry-after': '20' }).end();
  const routes = { '/': html(() => `<p>${balance} €</p>`), '/gone': gone.route, '/right': right.route, '/down': down };
  const { site, order, check, alerts } = await watch(routes, (site) => ({ webhook: site.url('/gone') }));
  const last = async () => (await alerts()).at(-1).webhook;
  const raise = async () => {
    balance += 1;
    await check();
    await until('an attempt', async () => (await last()).attempts === 1);
  };
  await raise();
  assert.equal((await last()).status, 'failed');
  await order('update', { webhook: site.url('/down') });
  await until('the second address', async () => /503/.test((await last()).error));
  await order('update', { webhook: site.url('/right') });
  assert.match((await right.delivered()).body.diff, /\+ text: 2 €/);
  await until('the delivery to be noted', async () => (await last()).status === 'delivered');
  await order('update', { webhook: site.url('/down') });
  for (const [action, why] of [
    ['stop', /stopped/],
    ['clear', /deleted/],
  ]) {
    await raise();
    assert.equal((await last()).status, 'pending');
    await order(action);
    assert.equal((await last()).nextAttemptAt, null);
    assert.match((await last()).error, why);
  }
  assert.deepEqual([gone.posts.entries.length, right.posts.entries.length], [1, 1]);
});

test('a long page is watched to its end', async () => {
  let fee = 40;
  const clause = (_, n) => `<p>${n}. ${'The tenant keeps the rooms in order. '.repeat(30)}</p>`;
  const terms = Array.from({ length: 250 }, clause).join('');
  const { check } = await watch({ '/': html(() => `${terms}<a href="/">${'Long. '.repeat(99)}Fee ${fee}</a>`) });
  fee = 95;
  assert.match((await check()).diff, /^\+ .*Fee 95/m);
});

test('a change to a masked value is a change', async () => {
  let key = '4c1e9a7b20d3f586';
  const { check } = await watch({ '/': html(() => `<p>API key: ${key}</p>`) });
  key = '9b2d41c7e05a4f68';
  assert.match((await check()).diff, /^- text: API key: \[REDACTED\] ‹\w{4}›\n\+ text: API key: \[REDACTED\] ‹\w{4}›$/);
});

test('a deletion with an argument that it does not use deletes nothing', async () => {
  const { site, client, order } = await watch({ '/': '<p>Lamp</p>' });
  for (const args of [{ url: site.url('/') }, { label: 'Desk' }, { limit: 1 }, { runId: 'a' }, { confirm: false }])
    await fails(client.call('observe', { action: 'monitor_clear', ...args }), 'invalid_param', /means nothing/);
  assert.equal((await order('status')).monitors.length, 1);
});

test('an unhealthy check is no change, keeps the baseline, and alerts on the third', async () => {
  const good = '<h1>Account</h1><p id="sum">Balance 12</p>';
  const { site, order, alerts } = await watch({ '/': good, '/login': '<input type="password">' }, () => ({
    selector: '#sum',
  }));
  const faults = [
    (_, response) => response.writeHead(302, { location: '/login' }).end(),
    (_, response) => response.writeHead(503).end('Down'),
    '<h1>Redesigned</h1>',
    (request) => request.socket.destroy(),
    good,
  ];
  const seen = [];
  for (const fault of faults) {
    site.routes['/'] = fault;
    const { monitor, snapshot } = await order('check');
    seen.push([monitor.health, snapshot.changed, snapshot.alerted]);
  }
  assert.deepEqual(seen, [
    ['login_required', false, false],
    ['error', false, false],
    ['missing', false, true],
    ['error', false, false],
    ['ok', false, false],
  ]);
  assert.match((await alerts())[0].reason, /3 checks in a row failed/);
});

test('pause, resume, update, stop and clear', async () => {
  const { order, check } = await watch({ '/': '<p id="a">One</p><p id="b">Two</p>' });
  const worker = await rig.browser.worker();
  const alarms = () =>
    worker.eval(
      `chrome.alarms.getAll().then((all) => all.map(({ name }) => name).filter((name) => name === 'monitors'))`,
    );
  assert.deepEqual([(await order('pause')).monitor.nextRunAt, await alarms()], [null, []]);
  await order('resume');
  await fails(order('update', { selector: 'p[[', intervalMinutes: 9 }), 'invalid_param', /`selector`/);
  assert.deepEqual(await alarms(), ['monitors']);
  await order('update', { selector: '#b', intervalMinutes: 60 });
  assert.deepEqual([(await check()).changed, (await check()).unchanged, await alarms()], [false, 1, ['monitors']]);
  assert.equal((await order('stop')).monitor.status, 'stopped');
  assert.equal((await order('clear')).cleared.length, 1);
  assert.deepEqual([(await order('status')).monitors, await alarms()], [[], []]);
  await worker.detach();
});

test('bad settings are refused by name, and nothing is kept', async () => {
  const [site, client] = await Promise.all([rig.site({ '/': '<p>Words</p>' }), rig.client()]);
  const start = (args) => client.call('monitor_page', { action: 'start', url: site.url('/'), ...args });
  const bad = {
    url: 'ftp://a.test',
    intervalMinutes: 0.1,
    selector: '>>>',
    ignore: ['/(/'],
    when: { below: 1 },
    webhook: 'mailto:a@b.test',
    routine: 'absent',
    monitorId: 'a/b',
  };
  for (const [name, value] of Object.entries(bad))
    await fails(start({ [name]: value }), 'invalid_param', new RegExp(`\`${name}\``));
  await fails(start({ webhook: 'ada@mail.localhost' }), 'invalid_param', /`webhook` is an e-mail address/);
  await fails(start({ ignore: ['a[['] }), 'invalid_param', /`ignore`/);
  await fails(start({ url: site.url('/absent') }), 'navigation_failed', /HTTP 404/);
  assert.deepEqual((await client.json('monitor_page', { action: 'status' })).monitors, []);
});

test('a routine reaches the page, and another runs on the alert', async () => {
  let stock = 'Sold out';
  const site = await rig.site({
    '/': `<button onclick="fetch('/stock').then((r) => r.text()).then((text) => out.textContent = text)">Show</button><p id="out"></p><button onclick="report('bought')">Buy</button>`,
    '/stock': html(() => stock),
  });
  const client = await rig.client();
  for (const name of ['Show', 'Buy']) {
    const steps = [
      { action: 'navigate', url: site.url('/') },
      { action: 'click', target: { role: 'button', name } },
    ];
    await client.call('save_routine', { name, routine: { version: 1, steps } });
  }
  const settings = {
    url: site.url('/'),
    monitorId: 'stock',
    routine: 'Show',
    onAlert: 'Buy',
    when: { absent: 'sold out' },
  };
  assert.equal((await client.json('monitor_page', { action: 'start', ...settings })).monitor.conditionHolds, false);
  stock = 'In stock';
  assert.equal((await client.json('monitor_page', { action: 'check', monitorId: 'stock' })).snapshot.alerted, true);
  await site.event('bought');
  const env = { TABROOST_ACTION_POLICY: rig.file('policy.json', '{"default":"allow","deny":["browser_click"]}') };
  const limited = await rig.client({ env });
  await assert.rejects(
    limited.call('monitor_page', { action: 'start', url: site.url('/'), routine: 'Show' }),
    /policy/,
  );
  await until(
    'the routine to end',
    async () => (await client.json('list_alerts', { monitorId: 'stock' })).alerts[0].routine === 'passed',
  );
});

test('many monitors share a few tabs, and a page that hangs stalls none', async () => {
  const [site, client] = await Promise.all([rig.site({ '/': '<p>Fine</p>', '/hangs': '<p>Fine</p>' }), rig.client()]);
  const order = (action, monitorId, args, options) =>
    client.json('monitor_page', { action, monitorId, ...args }, options);
  await order('start', 'hangs', { url: site.url('/hangs') });
  site.routes['/hangs'] = () => {};
  const cancel = new AbortController();
  const hanging = order('check', 'hangs', {}, { signal: cancel.signal });
  let [most, isDone] = [0, false];
  const started = Promise.all(
    [1, 2, 3, 4, 5, 6, 7, 8].map((n) => order('start', `m${n}`, { url: site.url('/') })),
  ).finally(() => (isDone = true));
  while (!isDone) most = Math.max(most, (await rig.browser.tabIds()).length);
  await started;
  assert.ok(most <= 8, `${most} tabs`);
  cancel.abort();
  await assert.rejects(hanging);
});
