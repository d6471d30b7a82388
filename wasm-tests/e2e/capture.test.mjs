import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails, slowly } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';

const rig = await Rig.start();
const seqOf = (reply) => Number(reply.match(/\(seq (\d+)\)/)[1]);
const pathOf = ({ url }) => new URL(url).pathname;

const SHOP = `<button id="pay">Pay</button><button onclick="fetch('/missing')">Break</button><script>
  pay.onclick = async () => {
    const init = { method: 'POST', headers: { authorization: 'Bearer s3cr3t-t0ken-value' }, body: '{"amount":42}' };
    console.log('paid %s', await (await fetch('/pay', init)).text(), { n: 1 });
  };
  const poll = () => setInterval(() => { fetch('/poll.txt'); console.warn('polling') }, 60);
</script>`;
const ROUTES = { '/pay': slowly(300, '{"ok":true}', 'application/json'), '/poll.txt': 'nothing' };

test('requests and logs say which action caused them, apart from polling', async () => {
  const tab = await rig.page(SHOP, ROUTES);
  await tab.eval('poll()');
  const paid = seqOf(await tab.call('browser_click', { text: 'Pay' }));
  const broke = seqOf(await tab.call('browser_click', { text: 'Break' }));

  const { summary, requests } = await tab.json('get_network_requests', { since: paid, until: broke, limit: 100 });
  assert.deepEqual(requests.filter(({ causedBy }) => causedBy === paid).map(pathOf), ['/pay']);
  assert.ok(summary.background > 0 && summary.background === summary.total - 1);
  assert.deepEqual((await tab.json('get_network_requests', { filter: 'failed' })).requests.map(pathOf), ['/missing']);
  const unique = await tab.json('get_network_requests', {
    since: 'all',
    filter: 'xhr',
    unique_urls: true,
    sort_by: 'slowest',
    limit: 1,
  });
  assert.deepEqual(
    [unique.requests[0].id, unique.truncated],
    [requests.find(({ method }) => method === 'POST').id, true],
  );
  await fails(tab.call('get_network_requests', { since: 'yesterday' }), 'invalid_param', /since/);

  const { warnings, latest } = await tab.json('get_console_logs', { since: paid, until: broke });
  assert.deepEqual(
    latest.map(({ text, causedBy }) => [text, causedBy]),
    [['paid {"ok":true} {n: 1}', paid]],
  );
  assert.ok(warnings.some(({ causedBy }) => causedBy === null));
});

test('one request can be inspected, without its secrets', async () => {
  const tab = await rig.page(SHOP, ROUTES);
  await tab.call('browser_click', { text: 'Pay' });
  const [{ id }] = (await tab.json('get_network_requests', { pattern: '/pay' })).requests;
  const seen = await tab.json('inspect_request', { id, include_body: true });
  assert.deepEqual([seen.request_body, seen.body, seen.initiator.type], ['{"amount":42}', '{"ok":true}', 'script']);
  assert.ok(seen.timing.ttfb_ms > 200);
  assert.doesNotMatch(JSON.stringify(seen), /s3cr3t/);
  const expected = {
    body: '{"ok":true}',
    base64Encoded: false,
    truncated: false,
    originalSize: 11,
    mimeType: 'application/json',
  };
  assert.deepEqual(await tab.json('get_response_body', { url: tab.site.url('/pay') }), expected);
  await fails(tab.call('get_response_body', {}), 'invalid_param');
  await fails(tab.call('inspect_request', { id: '@r9999' }), 'not_found');
});

test('start and stop mark a stretch of requests', async () => {
  const tab = await rig.page(SHOP, ROUTES);
  await tab.call('browser_click', { text: 'Pay' });
  assert.deepEqual(await tab.json('start_network_capture'), { status: 'started' });
  await tab.call('browser_click', { text: 'Break' });
  const { total, failed, byStatus } = await tab.json('stop_network_capture');
  assert.deepEqual([total, failed.map(pathOf), byStatus], [1, ['/missing'], { 404: 1 }]);
});

test('the console is read once, keeps its ids, and says what it lost', async () => {
  const tab = await rig.page(
    `<script>function explode() { throw new RangeError('too far') }\nsetTimeout(explode); setTimeout(explode)</script>`,
  );
  const { errors } = await tab.json('get_console_logs');
  assert.deepEqual(
    errors.map(({ text }) => text),
    ['RangeError: too far', 'RangeError: too far'],
  );
  assert.equal((await tab.json('get_console_logs')).total, 0);
  const { count, instances } = await tab.json('inspect_log', { id: errors[0].id, limit: 1 });
  assert.deepEqual([count, instances.length, instances[0].id], [2, 1, errors[1].id]);
  assert.match(instances[0].stack[0], /^explode http/);
  await tab.eval('for (let n = 0; n < 1100; n++) console.debug(n)');
  const { debug, dropped } = await tab.json('get_console_logs');
  assert.deepEqual([debug, dropped], [1000, 100]);
});

test('sockets and their frames are listed', async () => {
  const tab = await rig.page(
    `<button onclick="socket.send('ping')">Ping</button><script>const socket = new WebSocket('/echo'); socket.onmessage = () => {}</script>`,
    { '/echo': { socket: (socket) => socket.on('message', () => socket.send('pong')) } },
  );
  const seq = seqOf(await tab.call('browser_click', { text: 'Ping' }));
  const { messages } = await tab.json('get_websocket_messages', { since: seq });
  assert.deepEqual(
    messages.map(({ direction, data, causedBy }) => [direction, data, causedBy]),
    [
      ['sent', 'ping', seq],
      ['received', 'pong', seq],
    ],
  );
  await tab.eval('socket.close()');
  const [closed] = await until('the socket to close', async () => {
    const { connections } = await tab.json('get_websocket_connections', { status: 'closed' });
    return connections.length && connections;
  });
  assert.equal(closed.messageCount, 2);
  assert.equal((await tab.json('get_websocket_messages', { requestId: closed.requestId, direction: 'sent' })).total, 1);
});

test('the DOM and the whole page are captured with true figures and no secrets', async () => {
  const tab =
    await rig.page(`<title>Login</title><form onsubmit="0"><input type="password" value="hunter2-x"></form><a href="/">Home</a><img src="/absent.png">
    <div id="host"></div><script>host.attachShadow({ mode: 'closed' }).innerHTML = '<a href="/in">In</a>'; document.cookie = 'theme=dark-x'; console.error('oops')</script>`);
  assert.deepEqual(await tab.json('get_dom_snapshot'), { nodeCount: 11, elementCount: 10, textLength: 11, depth: 4 });
  const { tree, html, metadata } = await tab.json('get_dom_snapshot', { summarize: false });
  assert.deepEqual(tree.children[1].children[0], {
    tag: 'form',
    attrs: {},
    children: [{ tag: 'input', attrs: { type: 'password' }, children: [] }],
  });
  assert.deepEqual([html.includes('<input type="password">'), metadata.shadowRoots], [true, 1]);

  const page = await tab.json('capture_page');
  assert.deepEqual(page.dom, { nodeCount: 11, forms: 1, links: 2, images: 1, inputs: 1 });
  assert.deepEqual(
    [page.title, page.cookies, page.network.errors.map(pathOf)],
    ['Login', { total: 1, names: ['theme'] }, ['/absent.png']],
  );
  assert.ok(page.console.errors.some(({ text }) => text === 'oops'));
});

test('a noisy console is answered briefly, with its latest errors', async () => {
  const tab = await rig.page(`<script>for (let n = 1; n <= 60; n++)
    console.error('Fault ' + n + ' ' + 'word '.repeat(n) + '\\n    at draw (app.js:1:1)'.repeat(30))</script>`);
  const reply = await tab.json('get_console_logs');
  assert.ok(JSON.stringify(reply).length < 4000);
  assert.match(reply.errors.at(-1).text, /^Fault 60 .*…$/);
  assert.deepEqual([reply.totalErrors, /inspect_log/.test(reply.more)], [60, true]);
  assert.match((await tab.json('inspect_log', { id: reply.errors.at(-1).id })).text, /at draw/);
});
