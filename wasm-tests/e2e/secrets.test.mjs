import assert from 'node:assert/strict';
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig, Workspace } from './rig/index.mjs';
import { openOwnPage } from './rig/own-pages.mjs';
import { storeContents } from './rig/training.mjs';

const VALUE = 'blue "héron" & 7/moons';
/** Stands in for the keychain's program: one file an account, and a log of its arguments. */
const KEYCHAIN = `#!/bin/sh
echo "$@" >> "$HOME/arguments"
for account; do :; done
[ -e "$HOME/locked" ] && exit 1
case $1 in store) cat > "$HOME/$account" ;; lookup) cat "$HOME/$account" ;; clear) rm "$HOME/$account" ;; esac`;
const FORM = `<form onsubmit="report('sent', [user.value, pw.value]); said.textContent = pw.value; return false">
  <label>User <input id="user"></label><label>Password <input id="pw" type="password"></label>
  <button>Log in</button></form><p id="said"></p>`;

const rig = await Rig.start();
const set = (name, origin, input, workspace = rig.workspace) =>
  workspace.run(['secret', 'set', name, '--origin', origin], { input });

test('secrets are set, listed and removed, in a private file where there is no keychain', async (t) => {
  const workspace = Workspace.during(t);
  const list = async () => JSON.parse((await workspace.run(['secret', 'list', '--json'])).stdout).secrets;
  assert.equal(
    (await set('a', 'Shop.example:443/login', Buffer.from(`\ufeff${VALUE}\r\n`, 'utf16le'), workspace)).status,
    0,
  );
  assert.deepEqual(await list(), [{ name: 'a', origins: ['https://shop.example'], inKeychain: false }]);
  const file = join(workspace.home, 'secrets.json');
  assert.equal(JSON.parse(readFileSync(file)).secrets.a.value, VALUE);
  assert.equal(statSync(file).mode & 0o777, 0o600);
  assert.match((await set('b', 'https://*.example', VALUE, workspace)).stderr, /exact origins/);
  assert.match((await set('b', 'shop.example', '', workspace)).stderr, /on stdin/);
  assert.equal((await workspace.run(['secret', 'remove', 'a'])).status, 0);
  assert.match((await workspace.run(['secret', 'remove', 'a'])).stderr, /no secret a/);
  assert.deepEqual(await list(), []);
  workspace.file('home/secrets.json', '{"version": 2}');
  assert.match((await set('a', 'shop.example', VALUE, workspace)).stderr, /newer tabroost/);
  assert.equal(readFileSync(file, 'utf8'), '{"version": 2}');
});

test('a keychain gets the value on stdin, and a locked one is passed over', {
  skip: process.platform !== 'linux',
}, async (t) => {
  const workspace = Workspace.during(t, { env: { TABROOST_KEYCHAIN: '1' } });
  chmodSync(workspace.file('bin/secret-tool', KEYCHAIN), 0o755);
  workspace.env.PATH = `${join(workspace.dir, 'bin')}:${workspace.env.PATH}`;
  assert.match((await set('a', 'shop.example', VALUE, workspace)).stdout, /in the keychain/);
  for (const name of ['arguments', 'home/secrets.json']) {
    assert.doesNotMatch(readFileSync(join(workspace.dir, name), 'utf8'), /moons|Ymx1ZSAi/);
  }
  assert.equal((await workspace.run(['secret', 'remove', 'a'])).stdout, 'Removed a.\n');
  workspace.file('locked', '');
  assert.match((await set('a', 'shop.example', VALUE, workspace)).stdout, /secrets\.json/);
});

test('a secret is typed only on its origin, and is masked from then on', async () => {
  const frames = `<iframe src="{{crossUrl}}/inner"></iframe><iframe sandbox="allow-scripts" src="/boxed"></iframe>`;
  const inner = (name) => `<input aria-label="${name}" oninput="parent.postMessage(value, '*')">`;
  const html = `${FORM}${frames}<script>onmessage = () => report('stolen', true)</script>`;
  const options = { env: { TABROOST_RAW_LANE: '1' } };
  const tab = await rig.page(html, { '/inner': inner('Far'), '/boxed': inner('Boxed') }, options);
  await set('shop', tab.site.url(''), VALUE);
  const text = '{{secret:shop}}';
  for (const label of ['Far', 'Boxed'])
    await fails(tab.call('browser_type', { label, text }), 'policy_denied', /is for/);
  await fails(tab.call('browser_type', { label: 'User', text: '{{secret:shoq}}' }), 'not_found', /"shop"/);
  assert.equal((await tab.json('get_capabilities')).secrets[0].name, 'shop');

  await tab.call('browser_fill_form', { fields: [{ label: 'User', value: `a ${text}` }] });
  const typed = await tab.call('browser_type', { label: 'Password', text, submit: true });
  assert.deepEqual(await tab.site.event('sent'), [`a ${VALUE}`, VALUE]);
  assert.match(typed, /typed "\{\{secret:shop\}\}" into textbox "Password"; pressed Enter.*text: \[REDACTED\]/s);
  assert.equal(await tab.eval('getComputedStyle(user).webkitTextSecurity'), 'disc');
  await rig.stopWorker();
  const code = "return [...(await smart.evaluate('pw.value')).result].reverse().join('')";
  assert.equal(await tab.json('execute', { code }), ']DETCADER[');
  assert.ok(!tab.site.events.some(({ name }) => name === 'stolen'));
});

test("a routine's parameter and a schedule can name a secret", async () => {
  const [site, client] = [await rig.site({ '/': FORM }), await rig.client()];
  await set('login', site.url(''), VALUE);
  const steps = [
    { action: 'navigate', url: site.url('/') },
    { action: 'fill', target: { role: 'textbox', name: 'User' }, value: '{{secret:login}}' },
    { action: 'fill', target: { role: 'textbox', name: 'Password' }, value: '{{password}}' },
    { action: 'click', target: { role: 'button', name: 'Log in' } },
  ];
  await client.call('save_routine', { name: 'in', routine: { params: [{ name: 'password', secret: true }], steps } });
  const run = { name: 'in', params: { password: '{{secret:login}}' } };
  assert.equal((await client.json('run_routine', run)).status, 'passed');
  assert.deepEqual(await site.event('sent'), [VALUE, VALUE]);
  await client.call('schedule_routine', { ...run, cron: '0 0 29 2 *' });
  assert.doesNotMatch(await storeContents(rig), /moons/);
});

test('the audit trail has each command with its client, origin and outcome, and no arguments', async () => {
  const env = { TABROOST_ACTION_POLICY: rig.file('policy.json', '{"sites": {"deny": ["localhost"]}}') };
  const tab = await rig.page(FORM, {}, { env });
  await tab.call('execute', { code: "await browser.type({ label: 'User', text: 'Ada' })" });
  await fails(tab.call('browser_navigate', { url: tab.site.crossUrl('/private') }), 'policy_denied');
  await fails(tab.call('execute', { code: "await bridge.send({ type: 'read_audit' })" }), 'invalid_param');
  const audit = async (...args) => (await rig.cli(['audit', ...args])).stdout;
  const { entries } = JSON.parse(await audit('--json', '--limit', '5'));
  assert.deepEqual(
    entries.map(({ command, origin, outcome }) => [command, origin, outcome]),
    [
      ['browser_navigate', tab.site.url(''), 'ok'],
      ['execute', null, 'ok'],
      ['browser_type', tab.site.url(''), 'ok'],
      ['browser_navigate', tab.site.crossUrl(''), 'policy_denied'],
      ['execute', null, 'invalid_param'],
    ],
  );
  assert.match(entries[0].client, /^rig \(mcp-/);
  await rig.stopWorker();
  assert.match(
    await audit(tab.site.crossUrl('')),
    /^\d{4}-\S+Z +browser_navigate +policy_denied +http:\S+ +rig .*\n$/m,
  );
  assert.doesNotMatch(await audit(), /Ada|private/);
  const dashboard = await openOwnPage(rig.cdp, 'dashboard', 'settings/audit');
  await dashboard.sees(tab.site.crossUrl(''));
  await dashboard.fill('Search', 'policy denied');
  await dashboard.lacks('Done');
  await dashboard.sees('Policy denied');
});

test('a write is in the audit trail before it reaches the site, and a failed save loses nothing', async () => {
  const tab = await rig.page(`<button onclick="fetch('/pay', { method: 'POST' })">Pay</button>`);
  const worker = await rig.browser.worker();
  const audit = () => rig.cli(['audit', tab.site.url('')]);
  // From here on no delayed save runs, as if the browser died.
  await audit();
  await worker.eval(
    '(self.later = setTimeout), (self.setTimeout = (run, ms) => later(run, ms === 500 ? 5000 : ms)), 0',
  );
  const stored = new Promise((resolve) => {
    tab.site.routes['/pay'] = (_, response) => resolve(storeContents(rig).finally(() => response.end()));
  });
  await tab.call('browser_click', { text: 'Pay' });
  assert.match((await stored).replaceAll('\\', ''), new RegExp(`"browser_click","origin":"${tab.site.url('')}"`));

  await worker.eval(`self.setTimeout = later; self.put = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') }; 0`);
  await tab.call('browser_hover', { text: 'Pay' });
  const { stdout, stderr } = await audit();
  assert.match(stdout, /browser_hover +ok/);
  assert.match(stderr, /not on disk yet.*no room/);
  await worker.eval('IDBObjectStore.prototype.put = put; 0');
  assert.equal((await audit()).stderr, '');
  await worker.detach();
  await rig.stopWorker();
  assert.match((await audit()).stdout, /browser_hover +ok/);
});

test('audit-egress names the webhooks and models that are set up, without their keys', async () => {
  const [site, client] = [await rig.site({ '/': '<p>Hi</p>' }), await rig.client()];
  await client.call('monitor_page', { action: 'start', url: site.url('/'), webhook: site.crossUrl('/hook/T0KEN') });
  const env = { GROQ_API_KEY: 'T0KEN', HTTPS_PROXY: 'http://ada:T0KEN@127.0.0.1:3128' };
  const { stdout } = await rig.cli(['audit-egress', '--json'], { env });
  const to = Object.fromEntries(JSON.parse(stdout).egress.map(({ name, to }) => [name, to]));
  assert.deepEqual([to.Webhooks, to.Models], [[site.crossUrl('')], ['https://api.groq.com']]);
  assert.equal(to.Proxy[0], '127.0.0.1:3128');
  assert.doesNotMatch(stdout, /T0KEN/);
});
