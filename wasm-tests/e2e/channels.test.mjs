// Alerts by e-mail and chat, through the real host, and manners towards a site.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { createServer as createSecureServer } from 'node:tls';
import { fails } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { watch } from './rig/watching.mjs';

const AUTHORITIES = join(mkdtempSync(join(tmpdir(), 'tabroost-authorities-')), 'all.pem');
after(() => rmSync(dirname(AUTHORITIES), { recursive: true }));
const rig = await Rig.start({ env: { SSL_CERT_FILE: AUTHORITIES } });
const PASSWORD = 'correct horse 41';
const store = (name, origin, input) => rig.workspace.run(['secret', 'set', name, '--origin', origin], { input });

/** A key, and a certificate for 127.0.0.1 that is its own authority. */
function certificate() {
  const options = `-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=mail -keyout -
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false`;
  return execFileSync('openssl', ['req', ...options.split(/\s+/)], { stdio: ['ignore', 'pipe', 'ignore'] });
}

/** Takes mail from ada, with her password. With `pem`, it is encrypted from the start. */
async function mailServer(pem) {
  const mails = [];
  const server = (pem ? createSecureServer : createServer)({ key: pem, cert: pem }, (socket) => {
    const say = (line) => socket.write(`${line}\r\n`);
    let lines;
    socket.on('error', () => {});
    say('220 ready');
    createInterface({ input: socket }).on('line', (line) => {
      if (lines && line !== '.') return lines.push(line);
      if (lines) mails.push(lines.join('\n'));
      lines = line === 'DATA' ? [] : undefined;
      const isRight = line === `AUTH PLAIN ${btoa(`\0ada@mail.test\0${PASSWORD}`)}`;
      const login = isRight ? '235 welcome' : '535 5.7.8 Wrong password';
      const answers = { EHLO: '250-hello\r\n250 AUTH PLAIN', AUTH: login, DATA: '354 go on', QUIT: '221 bye' };
      say(answers[line.slice(0, 4)] ?? '250 ok');
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  after(() => server.close());
  return { mails, address: `${pem ? 'smtps' : 'smtp'}://127.0.0.1:${server.address().port}` };
}

test('e-mail is set up once, tested, and carries an alert whose words stay out of its headers', async () => {
  const { mails, address } = await mailServer();
  const set = ['channels', 'set', 'mail', address, '--to', 'ada@mail.test', '--secret', 'mail'];
  await store('mail', 'https://bank.test', PASSWORD);
  assert.match((await rig.cli(set)).stderr, /is not for smtp:.*so it was not sent there/);
  await store('mail', address, 'an old password');
  await until('the old password to be refused', async () => /535.*Wrong password/.test((await rig.cli(set)).stderr));
  await store('mail', address, PASSWORD);
  await until('a test message', async () => /Sent a test/.test((await rig.cli(['channels', 'test', 'mail'])).stdout));
  assert.match(mails.pop(), /^Subject: tabroost: This is a test/m);

  const label = 'Lamp\r\nBcc: eve@mail.test';
  const { show, site } = await watch(rig, '<p>$59</p>', { label, channels: ['mail'] });
  await show('<p>$49</p>');
  const [head, body] = (await until('the alert', () => mails.pop())).split('\n\n');
  assert.match(head, /^Subject: Lamp Bcc: eve@mail.test: the page changed$/m);
  assert.doesNotMatch(head, /^Bcc/m);
  assert.ok(body.endsWith(`- $59\n+ $49\n${site.url('/page')}`), body);
  assert.match((await rig.cli(['channels'])).stdout, /^mail +email +no +ada@mail.test {2}smtp:/m);
  assert.match((await rig.cli(['audit-egress'])).stdout, /^Channels:.*\n {2}smtp:\/\/127/m);
});

test("mail is encrypted for a server under the system's authorities, and no other gets the password", async () => {
  const [known, unknown] = [certificate(), certificate()];
  writeFileSync(AUTHORITIES, known);
  const sendTo = async (name, pem) => {
    const { mails, address } = await mailServer(pem);
    await store(name, address, PASSWORD);
    const set = ['channels', 'set', name, address, '--to', 'ada@mail.test', '--secret', name];
    const told = () => rig.cli(set).then(({ stdout, stderr }) => /Sent a test|certificate/.exec(stdout + stderr)?.[0]);
    return [await until('the server to be tried', told), mails.length];
  };
  assert.deepEqual(await sendTo('company', known), ['Sent a test', 1]);
  assert.deepEqual(await sendTo('stranger', unknown), ['certificate', 0]);
});

test('Telegram and ntfy get their own requests, and no key is shown or logged', async () => {
  const [token, posts] = ['4711:AAEtokenOfTheBot', []];
  const take = async (request, response) => {
    const body = await json(request);
    posts.push({ url: request.url, body });
    const isUnknown = body.chat_id === '1';
    response.writeHead(isUnknown ? 400 : 200).end(isUnknown ? '{"description":"Bad Request: chat not found"}' : '{}');
  };
  const [site, client] = [await rig.site({ '/': take, [`/bot${token}/sendMessage`]: take }), await rig.client()];
  await store('bot', site.url(''), token);
  const set = (name, settings) => client.call('set_alert_channel', { name, ...settings });
  await set('chat', { kind: 'telegram', address: site.url(''), to: ['1'], secret: 'bot' });
  await fails(client.call('test_alert_channel', { name: 'chat' }), 'rejected', /chat not found/);
  await set('chat', { to: ['-100'] });
  await set('phone', { kind: 'ntfy', address: site.url('/hushed-topic') });
  await client.call('test_alert_channel', { name: 'chat' });
  await set('spare', { address: site.url('/') });
  assert.equal((await client.json('delete_alert_channel', { name: 'spare' })).deleted, 'spare');
  posts.length = 0;

  const watching = await watch(rig, '<p>$59</p>', { label: 'Lamp', channels: ['chat', 'phone'] });
  await watching.show('<p>$49</p>');
  await until('both messages', () => posts.length === 2);
  const [ntfy, telegram] = posts.sort((a, b) => a.url.length - b.url.length).map(({ body }) => body);
  const [title, click] = ['Lamp: the page changed', watching.site.url('/page')];
  assert.deepEqual(ntfy, { title, message: `- $59\n+ $49\n${click}`, click, topic: 'hushed-topic' });
  assert.deepEqual([telegram.chat_id, telegram.text], ['-100', `${title}\n- $59\n+ $49\n${click}`]);
  const shown = [await client.call('list_alert_channels'), await client.call('list_alerts')];
  assert.doesNotMatch([...shown, (await rig.cli(['audit', '--json'])).stdout].join(), /hushed-topic|AAEtoken/);
});

test('Retry-After is kept to, and a site that allows one load still has its change told', async () => {
  const watching = await watch(rig, '<p>$59</p>', { intervalMinutes: 5 });
  const busy = { status: 429, headers: { 'retry-after': '7200' }, body: 'Slow down' };
  assert.deepEqual(await watching.show(busy), []);
  assert.ok(Date.parse(watching.monitor.nextRunAt) - Date.now() > 7_000_000, watching.monitor.nextRunAt);
  let loads = 0;
  watching.site.routes['/page'] = (_, response) =>
    response.writeHead(loads++ ? 429 : 200, { 'content-type': 'text/html' }).end('<p>$49</p>');
  assert.deepEqual([await watching.reasons(busy), loads], [['the page changed'], 2]);
});

test('a list of addresses is imported, and each page is then read', async () => {
  const [site, client] = [await rig.site({ '/a': '<p>One</p>' }), await rig.client()];
  const list = rig.file('pages.txt', `Pages\n${site.url('/a')} First\n`);
  const { stdout } = await rig.cli(['import-monitors', list, '--every', '1h']);
  assert.match(stdout, /^Skipped Pages: It is no web address\.\nImported 1, and skipped 1\./);
  const again = await client.json('import_monitors', { file: { text: site.url('/a') } });
  assert.equal(again.skipped[0].reason, 'It is being watched already.');
  const first = async () => (await client.json('monitor_page', { action: 'status' })).monitors.at(-1);
  await until('its baseline', async () => (await first()).captureCount === 1);
  site.routes['/a'] = '<p>Two</p>';
  const { snapshot } = await client.json('monitor_page', { action: 'check', monitorId: (await first()).monitorId });
  assert.equal(snapshot.diff, '- text: One\n+ text: Two');
});
