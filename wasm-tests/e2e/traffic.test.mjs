// Changing, repeating and saving a tab's traffic.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import validator from 'har-validator';
import { fails } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { saved } from './rig/results.mjs';

const rig = await Rig.start();

const echo = async (request, response) => {
  const { method, headers } = request;
  response.writeHead(200, { 'content-type': 'application/json', 'x-echo': 'yes' });
  response.end(JSON.stringify({ method, headers, body: await text(request) }));
};
const get = (tab, url, init = {}) =>
  tab.eval(
    `fetch('${url}', ${JSON.stringify(init)}).then(async (r) => r.status + ' ' + await r.text(), () => 'failed')`,
  );
const headersOf = async (tab) => JSON.parse((await get(tab, '/echo')).slice(4)).headers;

test('rules block, modify and mock, and come and go singly', async () => {
  const tab = await rig.page('', { '/echo': echo, '/a.txt': 'real a', '/b.txt': 'real b' });
  const patterns = [
    { urlPattern: '*/a.txt', action: 'block' },
    { urlPattern: '*/echo', action: 'modify', modifyHeaders: { 'X-Role': 'admin', accept: 'x/y' } },
    { urlPattern: '*/api?x=*', action: 'mock', method: 'PUT', mockResponse: { status: 299, body: '{"é":1}' } },
  ];
  const { action, patternCount, ruleIds } = await tab.json('browser_intercept', { patterns });
  assert.deepEqual([action, patternCount], ['intercept_enabled', 3]);
  assert.deepEqual([await get(tab, '/a.txt'), await get(tab, '/b.txt')], ['failed', '200 real b']);
  const sent = await headersOf(tab);
  assert.deepEqual([sent['x-role'], sent.accept, /Chrome/.test(sent['user-agent'])], ['admin', 'x/y', true]);
  const put = { method: 'PUT', headers: { 'x-asks': 'first' }, credentials: 'include' };
  assert.equal(await get(tab, tab.site.crossUrl('/api?x=1'), put), '299 {"é":1}');
  assert.equal(await get(tab, '/api?x=1'), '404 ');

  await tab.call('browser_intercept', { action: 'mock', pattern: '/b.txt', body: 'fake b', statusCode: 418 });
  await tab.call('browser_intercept', { action: 'remove', ruleId: ruleIds[0] });
  assert.deepEqual([await get(tab, '/a.txt'), await get(tab, '/b.txt')], ['200 real a', '418 fake b']);
  const { rules } = await tab.json('browser_intercept', { action: 'list' });
  assert.deepEqual(
    rules.map(({ id, hits }) => `${id} ${hits}`),
    ['r4 1', 'r2 1', 'r3 1'],
  );
  await fails(tab.call('browser_intercept', { action: 'remove', ruleId: ruleIds[0] }), 'not_found');
  for (const stray of [{ ruleId: 'r1' }, { pattern: '*' }])
    await fails(tab.call('browser_intercept', { action: 'disable', ...stray }), 'invalid_param', /remove/);
  assert.equal((await tab.json('browser_intercept', { action: 'disable' })).action, 'intercept_disabled');
  assert.equal(await get(tab, '/b.txt'), '200 real b');
});

test('a bad rule changes nothing, and leaves no request hanging', async () => {
  const tab = await rig.page('', { '/a.txt': 'real' });
  await tab.call('browser_intercept', { action: 'mock', pattern: '/kept', body: 'kept' });
  const refused = (rule, field) =>
    fails(tab.call('browser_intercept', { patterns: [{ urlPattern: '*', ...rule }] }), 'invalid_param', field);
  await refused({ action: 'mock', mockResponse: { headers: { 'a b': 'c' } } }, /patterns\[0\].mockResponse.headers/);
  await refused({ action: 'mock', mockResponse: { status: 101 } }, /status/);
  await refused({ action: 'modify', modifyHeaders: { a: 'b\r\nc: d' } }, /modifyHeaders/);
  await refused({ action: 'modify', modifyHeaders: { Host: 'x' } }, /only the browser/);
  assert.deepEqual([await get(tab, '/kept'), await get(tab, '/a.txt')], ['200 kept', '200 real']);

  // Only Chrome knows that it will not send this one.
  await tab.call('browser_intercept', { action: 'modify', pattern: '/a.txt', headers: { 'Proxy-Thing': '1' } });
  assert.equal(await get(tab, '/a.txt'), 'failed');
  await until('the reason', async () => (await tab.json('browser_intercept', { action: 'list' })).rules[0].failed);
});

test('overrides reach frames, outlive the worker, and end with the attachment', async () => {
  const frame = `<script>onmessage = async ({ data }) => report(data, [await (await fetch('/a.txt')).text(), navigator.userAgent, window.early])</script>`;
  const tab = await rig.page('', {
    '/a.txt': 'real',
    '/frame': frame,
    '/outer': '<iframe src="{{crossUrl}}/frame"></iframe>',
  });
  await tab.call('browser_intercept', { action: 'mock', pattern: '/a.txt', body: 'fake' });
  await tab.call('set_user_agent', { userAgent: 'Probe/1' });
  await tab.call('add_init_script', { script: 'window.early = 1' });
  await tab.call('install_hook', { target: 'btoa' });
  await tab.call('browser_navigate', { url: tab.site.url('/outer') });
  const inFrame = (name) => tab.eval(`frames[0].postMessage('${name}', '*')`).then(() => tab.site.event(name));
  assert.deepEqual(await inFrame('before'), ['fake', 'Probe/1', 1]);

  await rig.stopWorker();
  assert.equal(await until('the worker', () => get(tab, '/a.txt').catch(() => {})), '200 fake');
  assert.deepEqual(await inFrame('after'), ['fake', 'Probe/1', 1]);
  await tab.eval(`btoa('x')`);
  assert.equal((await tab.json('get_hook_events')).events.at(-1).result, 'eA==');

  await tab.call('reconnect_tab');
  await tab.call('browser_reload');
  assert.deepEqual(
    [await get(tab, '/a.txt'), await tab.eval('window.early ?? /Chrome/.test(navigator.userAgent)')],
    ['200 real', true],
  );
  assert.deepEqual((await tab.json('reset_tab')).undone, []);
});

test('a request that a dying worker left paused goes on', async () => {
  const tab = await rig.page('', { '/a.txt': 'real' });
  await tab.call('browser_intercept', { action: 'mock', pattern: '/a.txt', body: 'fake' });
  const worker = await rig.browser.worker();
  await worker.eval(`chrome.debugger.sendCommand = () => { globalThis.lost = true; return new Promise(() => {}); }`);
  await (await tab.outside()).eval(`void fetch('/a.txt').finally(() => report('ended', true))`);
  await until('the answer to be lost', () => worker.eval('globalThis.lost'));
  await worker.detach();
  await rig.stopWorker();
  assert.ok(await tab.site.event('ended'));
});

test('throttling, the cache and extra headers', async () => {
  let served = 0;
  const cached = (_, response) => response.writeHead(200, { 'cache-control': 'max-age=600' }).end(`${++served}`);
  const tab = await rig.page('', { '/echo': echo, '/cached': cached });
  assert.deepEqual([await get(tab, '/cached'), await get(tab, '/cached')], ['200 1', '200 1']);
  await tab.call('set_cache_disabled', { disabled: true });
  assert.equal(await get(tab, '/cached'), '200 2');

  assert.deepEqual(await tab.json('set_extra_headers', { headers: { 'X-Trace': 7 } }), { headerCount: 1 });
  assert.equal((await headersOf(tab))['x-trace'], '7');
  await tab.call('set_extra_headers', { headers: {} });
  assert.equal((await headersOf(tab))['x-trace'], undefined);

  const slow = await tab.json('emulate_network', { preset: 'fast-3g', latencyMs: 300 });
  assert.deepEqual(slow, { preset: 'fast-3g', downloadKbps: 1500, uploadKbps: 750, latencyMs: 300, offline: false });
  assert.ok((await tab.eval(`const t = performance.now(); await fetch('/echo'); performance.now() - t`)) >= 280);
  await tab.call('emulate_network', { preset: 'offline' });
  assert.deepEqual([await get(tab, '/echo'), await tab.eval('navigator.onLine')], ['failed', false]);
  assert.deepEqual(await tab.json('emulate_network'), { cleared: true });
  assert.match(await get(tab, '/echo'), /^200/);
});

test('a request is replayed with its headers, body and cookies', async () => {
  const moved = (_, response) => response.writeHead(302, { location: '/echo' }).end();
  const tab = await rig.page('', { '/echo': echo, '/moved': moved, '/long.txt': 'word '.repeat(20_000) });
  await tab.eval(`document.cookie = 'who=ada'`);
  await get(tab, '/echo', { method: 'POST', headers: { 'x-a': '1', 'x-b': '2' }, body: 'first' });
  const again = await tab.json('replay_request', { url: tab.site.url('/echo'), headers: { 'X-B': '3' } });
  const { method, headers, body } = JSON.parse(again.body);
  assert.deepEqual([again.status, again.headers['x-echo'], method, body], [200, 'yes', 'POST', 'first']);
  assert.deepEqual([headers['x-a'], headers['x-b'], 'cookie' in headers], ['1', '3', true]);
  await fails(tab.call('replay_request', { url: '/echo', method: 'GET', body: 'x' }), 'invalid_param', /`body`/);
  const hop = await tab.json('replay_request', { url: '/moved', followRedirects: false });
  assert.deepEqual([hop.status, hop.headers.location], [302, '/echo']);

  const long = await saved(tab, 'replay_request', { url: '/long.txt' });
  assert.deepEqual([long.body.length, long.bodyTruncated, long.sizeBytes], [10_000, true, 100_000]);
  const whole = await saved(tab, 'get_response_body', { url: tab.site.url('/long.txt') });
  assert.deepEqual([whole.truncated, whole.bytes], [true, long.bytes]);
});

test('the archive is valid HAR, with bodies and without secrets', async () => {
  const picture = randomBytes(300);
  const tab = await rig.page('<h1>Shop</h1>', {
    '/echo': echo,
    '/moved': (_, response) => response.writeHead(302, { location: '/dot.png' }).end(),
    '/dot.png': (_, response) => response.writeHead(200, { 'content-type': 'image/png' }).end(picture),
    '/cut': (request) => request.destroy(),
  });
  const headers = { authorization: 'Bearer s3cr3t-t0ken-value', 'content-type': 'application/json' };
  await get(tab, '/echo?q=a%20b', { method: 'POST', headers, body: '{"password":"hunter2-x","n":1}' });
  await tab.eval(`fetch('/moved').then((r) => r.arrayBuffer()).then(() => fetch('/cut')).catch(() => {})`);
  await tab.call('wait_for_network_idle', { idleTime: 100 });
  const { bytes, entries } = await saved(tab, 'export_har', { filename: 'shop.har' });
  const { log } = await validator.har(JSON.parse(bytes));
  assert.deepEqual([log.version, log.entries.length], ['1.2', entries]);
  assert.doesNotMatch(String(bytes), /s3cr3t|hunter2/);
  const at = (path) => log.entries.find(({ request }) => new URL(request.url).pathname === path);
  assert.match(at('/').response.content.text, /<h1>Shop/);
  assert.deepEqual(at('/echo').request.queryString, [{ name: 'q', value: 'a b' }]);
  assert.equal(JSON.parse(at('/echo').request.postData.text).n, 1);
  assert.deepEqual([at('/moved').response.status, at('/moved').response.redirectURL], [302, '/dot.png']);
  assert.equal(at('/dot.png').response.content.text, picture.toString('base64'));
  assert.match(at('/cut').response._error, /^net::/);
  await fails(tab.call('export_har', { filename: '../out.har' }), 'invalid_param', /`filename`/);
});

test('a message goes out on the socket that was named', async () => {
  const heard = [];
  const socket = (name) => ({
    socket: (ws) => ws.on('message', (data, binary) => heard.push([name, String(data), binary])),
  });
  const open = `for (const path of ['/one', '/two'])
    Object.assign(new WebSocket('ws://' + location.host + path), { onopen: () => report(path, 1), onmessage() {} })`;
  const tab = await rig.page(`<script>${open}</script>`, { '/one': socket('one'), '/two': socket('two') });
  await Promise.all([tab.site.event('/one'), tab.site.event('/two')]);
  await fails(tab.call('send_websocket_message', { data: 'x' }), 'ambiguous');
  await fails(tab.call('send_websocket_message', { data: 'x', url: '/three' }), 'not_found');
  await tab.call('send_websocket_message', { data: 'héllo', url: '/two' });
  await tab.call('send_websocket_message', { data: btoa('raw'), binary: true, requestId: '@ws1' });
  await until('both messages', () => heard.length === 2);
  assert.deepEqual(heard.sort(), [
    ['one', 'raw', true],
    ['two', 'héllo', false],
  ]);
});

test('files are downloaded with the login, by a command or by a click', async () => {
  const contents = randomBytes(2_500_000);
  const head = { 'content-type': 'application/pdf', 'content-disposition': 'attachment; filename="May bill.pdf"' };
  let finish;
  const tab = await rig.page('<a href="/bill">Bill</a><a href="/slow">Slow</a><button>Next</button>', {
    '/bill': ({ headers }, response) =>
      headers.cookie?.includes('payer') ? response.writeHead(200, head).end(contents) : response.writeHead(403).end(),
    '/echo': echo,
    '/slow': (_, response) => {
      response.writeHead(200, { ...head, 'content-disposition': 'attachment; filename=slow.pdf' }).write(contents);
      finish = () => response.end();
    },
  });
  await fails(tab.call('download_file', { url: '/bill' }), 'navigation_failed', /HTTP 403/);
  await tab.eval(`document.cookie = 'payer=ada'`);
  tab.site.routes['/away'] = (_, response) =>
    response.writeHead(302, { location: tab.site.sameSiteUrl('/bill') }).end();
  for (const url of ['/bill', '/away']) {
    const file = await saved(tab, 'download_file', { url });
    assert.ok(file.bytes.equals(contents));
    assert.deepEqual([file.path.endsWith('/May_bill.pdf'), file.mimeType], [true, 'application/pdf']);
  }
  const echoed = await saved(tab, 'download_file', { url: '/echo', headers: { 'x-a': '1' }, filename: 'echo.json' });
  assert.equal(JSON.parse(echoed.bytes).headers['x-a'], '1');

  const strict = await rig.page(`<meta http-equiv="content-security-policy" content="connect-src 'none'">`);
  strict.site.routes['/bill'] = tab.site.routes['/bill'];
  for (const url of ['/bill', tab.site.url('/bill')])
    assert.ok((await saved(strict, 'download_file', { url })).bytes.equals(contents));

  await tab.call('browser_click', { text: 'Bill' });
  const [bill] = (await tab.json('list_downloads', { wait: true })).downloads;
  assert.ok(readFileSync(bill.path).equals(contents));
  assert.doesNotMatch(await tab.call('browser_click', { text: 'Slow' }), /saved download/);
  await until('the request', () => finish);
  finish();
  const told = () =>
    tab.call('browser_click', { text: 'Next' }).then((reply) => /saved download "slow.pdf" as (\S+)/.exec(reply));
  assert.equal(readFileSync((await until('the news', told))[1]).length, contents.length);
});

test('waits for a load state and for a navigation', async () => {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const tab = await rig.page('', {
    '/next': '<img src="/held">',
    '/held': (_, response) => held.then(() => response.end()),
  });
  await fails(tab.call('wait_for_navigation', { timeoutMs: 300 }), 'timeout');
  const arriving = tab.json('wait_for_navigation', { url: '*/next', waitUntil: 'domcontentloaded' });
  await tab.eval(`location = '/next'`);
  assert.deepEqual([(await arriving).url, (await arriving).status], [tab.site.url('/next'), 200]);
  await fails(tab.call('wait_for_load_state', { timeoutMs: 300 }), 'timeout');
  release();
  await tab.call('wait_for_load_state', { state: 'networkidle' });
  assert.equal(await tab.eval('document.readyState'), 'complete');
  await tab.eval(`setInterval(() => history.pushState(0, '', '/at' + Date.now()), 100)`);
  assert.match((await tab.json('wait_for_navigation')).url, /\/at\d+$/);
});
