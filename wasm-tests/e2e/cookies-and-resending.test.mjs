// What goes along with a navigation of ours: the cookies that a typed address would carry, and no form a second time.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { EXTENSION_ID } from './rig/own-pages.mjs';
import { Person } from './rig/person.mjs';

const rig = await Rig.start();
const HTML = { 'content-type': 'text/html', 'cache-control': 'no-store' };

test('every navigation carries SameSite=Strict cookies', async () => {
  const guests = [];
  const members = new Set();
  const account = ({ url, headers }, response) => {
    if (headers.cookie?.includes('member=ada')) members.add(url.split('?')[1]);
    else guests.push(url);
    response.writeHead(200, HTML).end('<h1>Account</h1>');
  };
  const tab = await rig.page('<script>document.cookie = "member=ada; SameSite=Strict"</script>', {
    '/account': account,
  });
  const url = (by) => tab.site.url(`/account?${by}`);
  tab.site.routes['/short'] = (_, response) => response.writeHead(302, { location: url('redirect') }).end();
  await tab.call('browser_navigate', { url: url('agent') });
  await tab.call('browser_reload');
  await tab.call('browser_navigate', { url: tab.site.crossUrl('/short') });
  await tab.call('browser_go_back');
  await tab.call('create_tab', { url: url('tab'), connect: true });
  await tab.call('monitor_page', { action: 'start', url: url('monitor'), intervalMinutes: 600 });
  const routine = { version: 1, params: [], steps: [{ action: 'navigate', url: url('routine') }] };
  await tab.call('save_routine', { name: 'visit', routine });
  await tab.call('run_routine', { name: 'visit' });
  await tab.call('start_crawl', { url: url('crawl') });
  await until('the crawl', () => members.has('crawl') || guests.length);
  assert.deepEqual([guests, [...members]], [[], ['agent', 'redirect', 'tab', 'monitor', 'routine', 'crawl']]);
});

test('a site that would show logged out, as the person has limited our site access, is refused', async () => {
  const tab = await rig.page('<script>document.cookie = "member=ada; SameSite=Strict"</script>');
  const { targetId } = await rig.cdp.send('Target.createTarget', { url: 'chrome://extensions' });
  const settings = await rig.cdp.attach((target) => target.targetId === targetId);
  await until('the settings', () => settings.eval('!!globalThis.chrome?.developerPrivate'));
  const setAccess = (hostAccess) =>
    settings.eval(
      `chrome.developerPrivate.updateExtensionConfiguration(${JSON.stringify({ extensionId: EXTENSION_ID, hostAccess })})`,
    );
  await setAccess('ON_CLICK');
  try {
    await fails(tab.call('browser_reload'), 'permission_denied', /would show logged out.*On all sites/);
    await tab.call('browser_navigate', { url: tab.site.crossUrl('/') });
  } finally {
    await setAccess('ON_ALL_SITES');
  }
});

async function shop(answer = '<h1>Thank you</h1>', extra = '') {
  const site = await rig.site({
    '/': `<form method="post" action="/order"><button>Buy</button></form>${extra}`,
    '/next': 'Next',
  });
  site.orders = 0;
  site.routes['/order'] = ({ method }, response) => {
    site.orders += Number(method === 'POST');
    response.writeHead(200, HTML).end(answer);
  };
  return site;
}

async function buyAt(site) {
  const client = await rig.client();
  await client.call('browser_navigate', { url: site.url('/') });
  await client.call('browser_click', { text: 'Buy' });
  return client;
}

test("no kind of reload sends a form again, unless asked, and the form's answer stays", async () => {
  const site = await shop();
  const client = await buyAt(site);
  for (const [name, args] of [
    ['browser_reload'],
    ['browser_reload', { ignoreCache: true }],
    ['start_trace', { reload: true }],
    ['browser_evaluate', { expression: 'location.reload()' }],
    ['send_cdp', { method: 'Page.reload' }],
  ]) {
    await fails(client.call(name, args), 'not_actionable', /would send the form again. Nothing was sent/);
  }
  assert.match(await client.call('browser_snapshot'), /Thank you/);
  assert.equal(site.orders, 1);
  await client.call('browser_reload', { resend: true });
  assert.equal(site.orders, 2);
});

test('nor in a tab where the person sent it, past a service worker', async () => {
  const site = await shop(
    undefined,
    `<script>navigator.serviceWorker.register('/sw.js'); navigator.serviceWorker.ready.then(() => report('ready', 1))</script>`,
  );
  site.routes['/sw.js'] = 'onfetch = (event) => event.respondWith(fetch(event.request))';
  await rig.cdp.send('Target.createTarget', { url: site.url('/') });
  await site.event('ready');
  const person = await Person.at(rig.cdp, site.url('/'));
  await person.click('button');
  await person.sees('h1', 'Thank you');
  const client = await rig.client();
  const { id: tabId } = (await client.json('list_tabs')).tabs.find(({ url }) => url === site.url('/order'));
  await fails(client.call('browser_reload', { tabId }), 'not_actionable', /Nothing was sent/);
  assert.equal(site.orders, 1);
});

test('going back to an answer sends nothing, with the cache on or off, and says that it is not shown', async () => {
  for (const isOff of [false, true]) {
    const site = await shop();
    const client = await buyAt(site);
    if (isOff) await client.call('set_cache_disabled', { disabled: true });
    await client.call('browser_navigate', { url: site.url('/next') });
    await assert.rejects(client.call('browser_go_back'), /would send the form again/);
    if (!isOff) await fails(client.call('browser_reload'), 'not_actionable');
    assert.equal(site.orders, 1);
  }
});

test('an answer that has made itself an ordinary page is reloaded', async () => {
  const site = await shop(`<h1>Thank you</h1><script>history.replaceState(null, '', '/next')</script>`);
  assert.match(await (await buyAt(site)).call('browser_reload'), /Next/);
  assert.equal(site.orders, 1);
});
