// Cookies, storage, service workers, emulation and certificates.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:https';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { openOwnPage } from './rig/own-pages.mjs';
import { raw } from './rig/results.mjs';

const rig = await Rig.start({ chromeArgs: ['--host-resolver-rules=MAP *.test 127.0.0.1'] });

const visit = (tab, host, path = '/') =>
  tab.call('browser_navigate', { url: tab.site.url(path).replace('127.0.0.1', host) });
const login = (host) => (_, response) => {
  const cookies = ['sid=opaque-1; HttpOnly', `wide=1; Domain=${host}; Max-Age=34000000`, 'theme=dark'];
  response.writeHead(200, { 'set-cookie': cookies, 'content-type': 'text/html' }).end('in');
};

test("cookie commands see only the tab's own site", async () => {
  const tab = await rig.page('', { '/bank': login('bank.co.test'), '/shop': login('shop.co.test') });
  await visit(tab, 'bank.co.test', '/bank');
  await visit(tab, 'www.shop.co.test', '/shop');
  assert.equal((await tab.json('get_cookies')).total, 3);
  const values = (await raw(tab, { type: 'get_cookies' })).cookies.map(({ name, value }) => `${name}=${value}`);
  assert.deepEqual(values.sort(), ['sid=[REDACTED]', 'theme=dark', 'wide=1']);
  const audit = await tab.json('audit_cookies', { domain: 'co.test' });
  assert.deepEqual(Object.fromEntries(audit.cookies.map(({ name, issues }) => [name, issues])), {
    sid: ['missing_secure'],
    theme: ['missing_secure', 'missing_httponly'],
    wide: ['missing_secure', 'missing_httponly', 'excessive_lifetime', 'overly_broad_domain'],
  });
  assert.equal(audit.total, 3);

  await tab.call('set_cookie', { name: 'own', value: 1 });
  await tab.call('set_cookie', { name: 'parent', value: '2', domain: 'shop.co.test', sameSite: 'Strict' });
  assert.deepEqual(await tab.json('delete_cookies', { name: 'theme' }), { deleted: true, count: 1 });
  assert.equal(await tab.eval('document.cookie'), 'wide=1; own=1; parent=2');
  for (const command of ['set_cookie', 'delete_cookies']) {
    const args = { name: 'theme', domain: 'bank.co.test', ...(command === 'set_cookie' && { value: 'x' }) };
    await fails(tab.call(command, args), 'invalid_param', /`domain`/);
  }
  await fails(tab.call('set_cookie', { name: 'a', value: 'b; Domain=x' }), 'invalid_param', /`value`/);
  await fails(tab.call('set_cookie', { name: '__Host-a', value: 'b' }), 'invalid_param', /`name`/);
  await visit(tab, 'bank.co.test');
  assert.equal(await tab.eval('document.cookie'), 'wide=1; theme=dark');
});

test('a login is exported only once the person allows it', async () => {
  const tab = await rig.page('', { '/mail': login('mail.test'), '/news': login('news.test') });
  await visit(tab, 'news.test', '/news');
  await visit(tab, 'www.mail.test', '/mail');
  await fails(tab.call('export_session_raw'), 'permission_denied', /dashboard/);
  await (await openOwnPage(rig.cdp, 'dashboard', 'settings/browser')).tick("Let agents export a site's login");
  const { path, exported, domain } = await until('the switch', () => tab.json('export_session_raw').catch(() => {}));
  assert.deepEqual([exported, domain, statSync(path).mode & 0o777], [3, 'mail.test', 0o600]);
  assert.equal(JSON.parse(readFileSync(path)).find(({ name }) => name === 'sid').value, 'opaque-1');

  assert.equal(
    (await tab.json('export_session_raw', { outputPath: '~/out/m.json' })).path,
    `${rig.workspace.dir}/out/m.json`,
  );
  const settings = rig.file('settings.json', '{"kept":true}');
  const elsewhere = await rig.client({ env: { HOME: `${rig.workspace.dir}/out` } });
  await elsewhere.call('connect_tab', { url: tab.site.url('/mail').replace('127.0.0.1', 'www.mail.test') });
  await fails(elsewhere.call('export_session_raw', { outputPath: '~/../m.json' }), 'invalid_param', /inside the home/);
  await fails(tab.call('export_session_raw', { outputPath: settings }), 'invalid_param', /another kind of file/);
});

test('local and session storage', async () => {
  const tab = await rig.page(`<script>localStorage.theme = 'dark'; localStorage.authToken = 'abc123def456'</script>`);
  assert.deepEqual(await tab.json('get_storage'), { items: { authToken: '[REDACTED]', theme: 'dark' }, count: 2 });
  await raw(tab, { type: 'set_storage', storageType: 'session', key: 'step', value: '2' });
  assert.equal(await tab.eval('sessionStorage.step'), '2');
  await tab.call('set_storage', { key: 'theme', value: 'light' });
  assert.deepEqual(await tab.json('get_storage', { key: 'theme' }), { key: 'theme', value: 'light' });
  await tab.call('clear_storage', { type: 'session' });
  assert.deepEqual(await tab.eval('[localStorage.length, sessionStorage.length]'), [2, 0]);
  const sandboxed = { 'content-type': 'text/html', 'content-security-policy': 'sandbox allow-scripts' };
  tab.site.routes['/boxed'] = (_, response) => response.writeHead(200, sandboxed).end('x');
  await tab.call('browser_navigate', { url: tab.site.url('/boxed') });
  await fails(tab.call('get_storage'), 'restricted_page');
  await tab.call('browser_navigate', { url: 'about:blank' });
  await fails(tab.call('get_cookies'), 'not_found');
});

test('IndexedDB, by key and by index', async () => {
  const tab = await rig.page(`<script>Object.assign(indexedDB.open('shop', 3), {
    onupgradeneeded({ target }) {
      const orders = target.result.createObjectStore('orders', { keyPath: 'id' });
      orders.createIndex('byName', 'name', { unique: true });
      ['cy', 'ada', 'bo'].forEach((name, at) => orders.add({ id: at + 1, name, on: new Date(0), tags: new Set([name]) }));
    },
    onsuccess: ({ target }) => report('made', !target.result.close()) })</script>`);
  await tab.site.event('made');
  const indexes = [{ name: 'byName', keyPath: 'name', unique: true, multiEntry: false }];
  const objectStores = [{ name: 'orders', keyPath: 'id', autoIncrement: false, indexCount: 1, indexes }];
  const origin = tab.site.url('');
  assert.deepEqual(await tab.json('get_databases', { origin }), {
    origin,
    databases: [{ name: 'shop', version: 3, objectStores }],
  });
  const orders = { database: 'shop', store: 'orders' };
  assert.deepEqual(await tab.json('query_object_store', { ...orders, index: 'byName', skip: 1, limit: 1 }), {
    ...orders,
    entries: [{ key: 'bo', primaryKey: 3, value: { id: 3, name: 'bo', on: '1970-01-01T00:00:00.000Z', tags: ['bo'] } }],
    hasMore: true,
  });
  await fails(tab.call('query_object_store', { ...orders, database: 'shoq' }), 'not_found', /only \["shop"\]/);
  await fails(tab.call('query_object_store', { ...orders, index: 'x' }), 'not_found', /byName/);
  await tab.call('clear_database', orders);
  assert.deepEqual((await tab.json('query_object_store', orders)).entries, []);
  await tab.call('clear_database', { database: 'shop' });
  assert.deepEqual(await tab.eval('indexedDB.databases()'), []);
});

test('service workers are listed, skipped and unregistered', async () => {
  const worker = `onactivate = (e) => e.waitUntil(clients.claim());
    onfetch = (e) => { if (e.request.url.endsWith('.txt')) e.respondWith(new Response('worker')); }`;
  const page = `<script>navigator.serviceWorker.oncontrollerchange = () => report('ready', 1); navigator.serviceWorker.register('/sw.js')</script>`;
  const tab = await rig.page(page, { '/sw.js': worker, '/who.txt': 'server' });
  await tab.site.event('ready');
  const who = () => tab.eval(`fetch('/who.txt').then((r) => r.text())`);
  assert.equal(await who(), 'worker');
  const [{ registrationId, versions }] = (await tab.json('list_service_workers')).registrations;
  assert.deepEqual(versions, [
    { scriptURL: tab.site.url('/sw.js'), status: 'activated', controlsPage: true, runningStatus: 'running' },
  ]);
  await tab.call('bypass_service_worker', { enabled: true });
  assert.equal(await who(), 'server');
  await fails(tab.call('stop_service_worker', { registrationId: 'x' }), 'not_found');
  assert.deepEqual(await tab.json('stop_service_worker', { registrationId }), { stopped: 1 });
  assert.equal(await tab.eval('navigator.serviceWorker.getRegistrations().then((all) => all.length)'), 0);
});

const SURROUNDINGS = `({ width: innerWidth, density: devicePixelRatio, touch: navigator.maxTouchPoints, agent: navigator.userAgent,
  language: navigator.language, number: (1234.5).toLocaleString(), zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  media: ['print', '(prefers-color-scheme: dark)', '(prefers-reduced-motion)'].map((query) => matchMedia(query).matches),
  driven: navigator.webdriver, early: window.early ?? 0, online: navigator.onLine,
  locating: (await navigator.permissions.query({ name: 'geolocation' })).state })`;

test('emulation takes effect, and reset_tab and detaching each undo all of it', async () => {
  const tab = await rig.page('<meta name="viewport" content="width=device-width">');
  const now = () => tab.eval(SURROUNDINGS);
  const usual = await now();
  for (const undo of ['reset_tab', 'reconnect_tab']) {
    const device = await tab.json('emulate_device', { device: 'Pixel 7' });
    await tab.call('emulate_media', { colorScheme: 'dark', locale: 'de-DE', timezone: 'Asia/Tokyo' });
    await tab.call('emulate_media', { media: 'print', reducedMotion: 'reduce' });
    await tab.call('set_stealth_mode', { enabled: true });
    await tab.call('add_init_script', { script: 'window.early = 1' });
    assert.equal((await tab.json('set_geolocation', { latitude: -33.9, longitude: 151.2 })).permission, 'granted');
    await tab.call('browser_reload');
    assert.deepEqual(await now(), {
      ...{ width: 412, density: 2.625, touch: 5, agent: device.userAgent, language: 'de-DE', number: '1.234,5' },
      ...{ zone: 'Asia/Tokyo', media: [true, true, true], driven: false, early: 1, online: true, locating: 'granted' },
    });
    const place = `new Promise((done) => navigator.geolocation.getCurrentPosition(({ coords }) => done(coords.latitude)))`;
    assert.equal(await tab.eval(place), -33.9);
    await tab.call('emulate_network', { preset: 'offline' });
    await tab.call(undo);
    await tab.call('browser_reload');
    assert.deepEqual(await now(), usual, undo);
  }
  await fails(tab.call('emulate_media', { timezone: 'Mars/Olympus' }), 'invalid_param', /`timezone`/);
  await fails(tab.call('set_geolocation', { latitude: 1 }), 'invalid_param', /`longitude`/);
  assert.equal((await tab.json('emulate_media', { colorScheme: 'dark', cpuSlowdown: 2 })).cpuSlowdown, 2);
  assert.deepEqual(new Set(Object.values(await tab.json('emulate_media'))), new Set([null]));
  assert.deepEqual(await now(), usual);
});

test('a slowed CPU does less in the same time', async () => {
  const tab = await rig.page('');
  const turns = () =>
    tab.eval(
      '(() => { let n = 0; for (const end = performance.now() + 40; performance.now() < end; ) n++; return n })()',
    );
  // A busy machine only ever lowers a count, so the best of several is taken.
  const best = async () => Math.max(await turns(), await turns(), await turns(), await turns());
  const usual = await best();
  await tab.call('emulate_media', { cpuSlowdown: 10 });
  await until('the page to be slower', async () => (await best()) < usual / 3);
});

test('an emulated phone can be used', async () => {
  const tab = await rig.page(
    `<meta name="viewport" content="width=device-width"><button onclick="report('paid', 1)">Pay</button>`,
  );
  await tab.call('emulate_device', { device: 'iPhone SE' });
  await tab.call('browser_click', { text: 'Pay' });
  assert.ok(await tab.site.event('paid'));
  await tab.call('emulate_device', { device: 'Desktop 1440x900' });
  assert.deepEqual(await tab.eval('[innerWidth, /iPhone/.test(navigator.userAgent), navigator.maxTouchPoints]'), [
    1440,
    false,
    0,
  ]);
});

test('a bad certificate is reported, and ignored on request', async (t) => {
  const options = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=fixture -keyout -';
  const pem = execFileSync('openssl', ['req', ...options.split(' ')], { stdio: ['ignore', 'pipe', 'ignore'] });
  const tab = await rig.page('', { '/x.js': '' });
  const mixed = tab.site.url('/x.js').replace('127.0.0.1', 'plain.test');
  const html = (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<script src="${mixed}"></script>`);
  const server = createServer({ key: pem, cert: pem }, html);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const url = `https://127.0.0.1:${server.address().port}/`;
  assert.equal((await tab.json('get_security_state')).securityState, 'neutral');
  await visit(tab, 'plain.test');
  assert.equal((await tab.json('get_security_state')).securityState, 'insecure');

  await fails(tab.call('browser_navigate', { url }), 'navigation_failed', /ignore_certificate_errors/);
  await tab.call('ignore_certificate_errors', { ignore: true });
  await tab.call('browser_navigate', { url });
  const { securityState, certificate, mixedContent } = await tab.json('get_security_state');
  assert.deepEqual(
    [securityState, certificate.subjectName, certificate.protocol, mixedContent],
    ['insecure', 'fixture', 'TLS 1.3', [mixed]],
  );

  await tab.call('reset_tab');
  server.closeAllConnections();
  await fails(tab.call('browser_navigate', { url: `${url}again` }), 'navigation_failed', /CERT/);

  // A page can lead to Chrome's warning too, which must not trap the tab.
  await visit(tab, 'plain.test');
  await tab.eval(`location = '${url}'`);
  await until('the warning', async () => (await rig.cdp.targets()).some(({ title }) => title === 'Privacy error'));
  assert.match(await visit(tab, 'plain.test'), /plain.test/);
});

test('the files of an intranet, whose plain name leads to a local address, can be read', async () => {
  const text = (body) => (_, response) => response.writeHead(200, { 'content-type': 'text/plain' }).end(body);
  const answers = {
    missing: (_, response) => response.writeHead(404).end(),
    moved: (_, response) => response.writeHead(302, { location: '/login' }).end(),
    there: (_, response) => response.writeHead(200, { 'content-type': 'image/x-icon' }).end('icon'),
  };
  for (const [name, icon] of Object.entries(answers)) {
    const tab = await rig.page('', { '/favicon.ico': icon, '/robots.txt': text(`User-agent: *\nDisallow: /${name}`) });
    await visit(tab, `${name}.test`);
    assert.match(JSON.stringify(await tab.json('check_robots_txt')), new RegExp(`"/${name}"`));
  }
});
