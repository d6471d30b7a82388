import assert from 'node:assert/strict';
import { test } from 'node:test';
import { body, fails, slowly } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';

const rig = await Rig.start();

test('a submit that redirects twice answers with the last page, once it has its content', async () => {
  const tab = await rig.page('<form method="post" action="/login"><input aria-label="User" name="user"></form>', {
    '/login': (_, response) => response.writeHead(303, { location: '/relay' }).end(),
    '/relay': `<script>location.replace('{{crossUrl}}/home')</script>`,
    '/home': `<h1 id="top1">Loading</h1><script>fetch('/name').then((r) => r.text()).then((text) => top1.textContent = text)</script>`,
    '/name': slowly(200, 'Welcome'),
  });
  const [summary, page, ...lines] = (
    await tab.call('browser_type', { label: 'User', text: 'ada', submit: true })
  ).split('\n');
  assert.match(summary, /pressed Enter; POST \/login 303|pressed Enter; POST http.*\/login 303/);
  assert.equal(page, `page "" ${tab.site.crossUrl('/home')}`);
  assert.deepEqual(lines, ['- heading "Welcome" [level=1]']);
});

test('back, forward and reload', async () => {
  let visits = 0;
  const second = (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<button>Visit ${++visits}</button>`);
  const tab = await rig.page(
    `<a href="/second">Onward</a><button onclick="history.pushState(null, '', '/route')">Route</button>`,
    { '/second': second },
  );
  await fails(tab.call('browser_go_back'), 'not_found', /no earlier page/);
  await tab.call('browser_click', { text: 'Route' });
  assert.match(await tab.call('browser_go_back'), new RegExp(`url is now ${tab.site.url('/')} `));
  await tab.call('browser_click', { text: 'Onward' });
  assert.match(await tab.call('browser_go_back'), /link "Onward"/);
  assert.match(await tab.call('browser_go_forward'), /button "Visit 1"/);
  assert.match(await tab.call('browser_click', { text: 'Visit 1' }), /^clicked/);
  assert.deepEqual(body(await tab.call('browser_reload')), ['- button "Visit 2" [ref]']);
});

test('what cannot be loaded gets its code, and the next page loads', async () => {
  const tab = await rig.page('<h1>Fine</h1>', {
    '/broken': (_, response) => response.writeHead(500, { 'content-type': 'text/html' }).end('<h1>Oops</h1>'),
    '/silent': () => {},
  });
  const go = (url, more) => tab.call('browser_navigate', { url, ...more });
  const closed = await rig.site({});
  const refused = closed.url('/');
  closed.close();
  assert.match(await go(tab.site.url('/broken')), /HTTP 500.*\npage .*\n- heading "Oops"/);
  assert.match(await go(tab.site.url('/absent')), /HTTP 404/);
  await fails(go(refused), 'navigation_failed', /connection refused/);
  await fails(go(tab.site.url('/silent'), { timeoutMs: 700 }), 'navigation_failed', /did not answer/);
  await fails(go('chrome://settings'), 'restricted_page');
  await fails(go('javascript:alert(1)'), 'invalid_param', /http or https/);
  assert.match(await go(tab.site.url('/').replace('http://', '')), /Fine/);
});

test('leaving a page that asks first is left to the agent', async () => {
  const tab = await rig.page('<button onclick="onbeforeunload = (event) => event.preventDefault()">Edit</button>', {
    '/away': '<h1>Away</h1>',
  });
  await tab.call('browser_click', { text: 'Edit' });
  const leave = () => tab.call('browser_navigate', { url: tab.site.url('/away') });
  assert.match(await leave(), /beforeunload dialog/);
  assert.match(await tab.call('handle_dialog', { accept: false }), /no change/);
  await leave();
  assert.match(await tab.call('handle_dialog', { accept: true }), /heading "Away"/);
});

test('a crashed page is named as such, and can be reloaded', async () => {
  const tab = await rig.page('<h1>Alive</h1>');
  const crashed = new Promise((resolve) => rig.cdp.once('Inspector.targetCrashed', resolve));
  (await tab.outside()).send('Page.crash').catch(() => {});
  await crashed;
  await fails(tab.call('browser_snapshot'), 'target_crashed', /browser_reload/);
  assert.match(await tab.call('browser_reload'), /Alive/);
});

test('a page that dies while it is being attached can be left', async () => {
  const site = await rig.site({ '/': '<script>report("loaded")</script>', '/next': '<h1>Alive</h1>' });
  const client = await rig.client();
  await rig.cdp.send('Target.createTarget', { url: site.url('/') });
  await site.event('loaded');
  const tabId = (await client.json('list_tabs')).tabs.find(({ url }) => url === site.url('/')).id;
  const outside = await rig.cdp.attach(({ url }) => url === site.url('/'));
  outside.eval('report("hung"); for (;;);').catch(() => {});
  await site.event('hung');
  await fails(client.call('browser_snapshot', { tabId, timeoutMs: 2500 }), 'timeout');
  const crashed = new Promise((resolve) => rig.cdp.once('Inspector.targetCrashed', resolve));
  outside.send('Page.crash').catch(() => {});
  await crashed;
  assert.match(await client.call('browser_navigate', { tabId, url: site.url('/next') }), /Alive/);
});

test('waiting for an element, a text or the network', async () => {
  let answer;
  const tab = await rig.page('<p id="spinner">Busy</p><p id="out" hidden>Ready now</p>', {
    '/held': (_, response) => (answer = response),
  });
  await fails(tab.call('browser_wait_for', { selector: '#out', timeout: 200 }), 'timeout', /"#out" was not visible/);
  assert.equal((await tab.json('browser_wait_for', { selector: '#out', state: 'attached' })).found, true);
  const waits = [{ text: 'Ready' }, { selector: '#spinner', state: 'detached' }].map((args) =>
    tab.json('browser_wait_for', args),
  );
  await tab.eval(`out.hidden = false; spinner.remove(); void fetch('/held').then((response) => response.text())`);
  await Promise.all(waits);
  const { status, pendingAtTimeout } = await tab.json('wait_for_network_idle', { timeout: 400, idleTime: 100 });
  assert.deepEqual([status, pendingAtTimeout], ['timeout', 1]);
  answer.end();
  assert.equal((await tab.json('wait_for_network_idle', { idleTime: 100 })).status, 'idle');
  assert.deepEqual(await tab.json('browser_wait', { seconds: 0.1 }), { action: 'wait', seconds: 0.1 });
});

test('wait_for_idle returns once the page has stopped changing', async () => {
  const tab = await rig.page('<p id="count">0</p>');
  await tab.eval('window.timer = setInterval(() => (count.textContent += 1), 20)');
  assert.deepEqual(await tab.json('wait_for_idle', { timeout: 300 }), { status: 'timeout' });
  await tab.eval('clearInterval(timer)');
  assert.deepEqual(await tab.json('wait_for_idle', { timeout: 15_000 }), { status: 'idle' });
});

test('an e-mail address is no web address', async () => {
  const client = await rig.client();
  await fails(client.call('browser_navigate', { url: 'ada@localhost' }), 'invalid_param', /is an e-mail address/);
});

test("a download's hidden tab is closed, though the worker stops during the call", async () => {
  const tab = await rig.page('Files');
  const asked = new Promise((resolve) => {
    tab.site.routes['/hangs'] = resolve;
  });
  const cutOff = assert.rejects(tab.call('download_file', { url: tab.site.crossUrl('/hangs') }));
  await asked;
  const isOpen = async () => (await rig.browser.urls()).some((url) => url.startsWith(tab.site.crossUrl('/')));
  assert.ok(await isOpen());
  await rig.stopWorker();
  await cutOff;
  await until('the tab to close', async () => !(await isOpen()));
});
