// Masking hides a secret wherever it shows, and changes nothing that is stored or sent.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inflateSync } from 'node:zlib';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';
import { storeContents } from './rig/training.mjs';

const rig = await Rig.start();
const secret = (name, site, input) => rig.workspace.run(['secret', 'set', name, '--origin', site.url('')], { input });
const har = async (tab) => readFileSync((await tab.json('export_har', { includeBodies: true })).path, 'utf8');

test('what a person types into a password field is masked under any name, after the worker stops too', async () => {
  const password = 'marmot & quartz/7';
  const tab = await rig.page(
    `<input id="pw" type="password"><button id="go" onclick="send()">Go</button><p id="said"></p><script>
    async function send() {
      const [x, form] = [pw.value, new FormData()];
      form.set('x', x);
      for (const body of [form, new URLSearchParams({ x }), JSON.stringify({ x }), btoa('ada:' + x)])
        await fetch('/in?x=' + encodeURIComponent(x), { method: 'POST', body });
      console.log((said.textContent = 'It was ' + x));
      pw.remove();
      report('sent', x);
    }</script>`,
    { '/in': 'Fine' },
  );
  const person = await tab.outside();
  await person.eval("pw.type = 'text', pw.focus()");
  for (const text of password) await person.send('Input.insertText', { text });
  await person.eval('go.click()');
  assert.equal(await tab.site.event('sent'), password);
  const { requests } = await tab.json('get_network_requests', { since: 'all', pattern: '/in' });
  const details = await Promise.all(requests.map(({ id }) => tab.call('inspect_request', { id })));
  assert.equal(details.filter((one) => /"request_body":"[^,]*REDACTED/.test(one)).length, 4);
  for (const shown of [...details, await har(tab), await tab.call('get_console_logs', { since: 'all' })])
    assert.doesNotMatch(shown, /marmot|quartz/);
  await rig.stopWorker();
  assert.match(await tab.call('browser_snapshot'), /It was \[REDACTED\]$/m);
});

test('login cookies and labelled tokens are masked, and settings and identifiers are not', async () => {
  const [login, open, field, kept] = ['4c1e9a7b20d3f586', '9b2d41c7e05a4f68', 'ab12cd34ef', '77aa01bc99de23f0'];
  const id = '550e8400-e29b-41d4-a716-446655440000';
  const cookies = [`i_like_it=${login}; HttpOnly`, `me=${open}`, 'theme=dark'];
  const html = `<p>Hello ${login}, see ${id}</p><label>Deploy token <input id="deploy" value="${field}"></label>
    <script>localStorage.authToken = '${kept}'</script>`;
  const page = (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': cookies }).end(html);
  const tab = await rig.page(page);
  const listed = await tab.json('execute', { code: 'return (await browser.get_cookies()).cookies' });
  assert.deepEqual(listed.map(({ name, value }) => `${name}=${value}`).sort(), [
    'i_like_it=[REDACTED]',
    'me=[REDACTED]',
    'theme=dark',
  ]);
  assert.deepEqual(await tab.eval('[document.cookie, deploy.value, localStorage.authToken]'), [
    'me=[REDACTED]; theme=dark',
    '[REDACTED]',
    '[REDACTED]',
  ]);
  for (const shown of [tab.opened, await har(tab)]) {
    assert.doesNotMatch(shown, new RegExp([login, open, field].join('|')));
    assert.ok(shown.includes(id));
  }
});

test('pictures and PDFs hide secrets, in frames and shadow roots too, and leave the page as it was', async () => {
  const body = (
    word,
  ) => `<body style="font: 28px sans-serif"><p>Before <b>${word.slice(0, 3)}</b>${word.slice(3)} after</p>
    <input value="${word}" style="font: inherit"><div><template shadowrootmode="closed">Inside ${word}</template></div>`;
  const frame = '<p>Card 4242 4242 4242 4242</p><iframe src="{{crossUrl}}/inner" width="600" height="250"></iframe>';
  const tab = await rig.page(body('pelican') + frame, { '/inner': body('pelican') });
  const read = async () => (await tab.json('ocr_screenshot')).text;
  assert.equal((await read()).match(/pelican/g).length, 6);
  /** The letters that a PDF's fonts can draw. */
  const letters = async () => {
    const streams = readFileSync((await tab.json('print_to_pdf')).path, 'latin1').matchAll(
      /stream\n(x.*?)\nendstream/gs,
    );
    return [...streams]
      .map(([, bytes]) => inflateSync(Buffer.from(bytes, 'latin1')))
      .filter((it) => it.includes('begincmap'))
      .join();
  };
  assert.match(await letters(), /<0070>/);
  await secret('bird', tab.site, 'pelican');
  const person = await tab.outside();
  const before = await person.eval('document.body.outerHTML');
  const text = await read();
  assert.match(text, /Before.*after/s);
  assert.doesNotMatch(text, /REDACTED|lican|4242/);
  assert.doesNotMatch(await letters(), /<0070>/);
  await tab.eval('0');
  assert.deepEqual(await person.eval('[document.body.outerHTML, CSS.highlights.size]'), [before, 0]);
});

test('a secret that appears while a picture is being taken is hidden too', async () => {
  // Chrome resizes the page for a picture of all of it.
  const tab = await rig.page(`<body style="font: 28px sans-serif; height: 1500px"><p id="out">Waiting</p>
    <script>const arm = () => (onresize = () => (out.textContent = 'Card 4242 4242 4242 4242 was charged'))</script>`);
  await tab.eval('arm() && 0');
  const { text } = await tab.json('ocr_screenshot', { fullPage: true });
  assert.match(text, /Card.*charged/s);
  assert.doesNotMatch(text, /REDACTED|4242/);
});

test("a secret's word in an address survives the store, an edit, a backup and a download", async () => {
  const asked = [];
  const orders = (request, response) => {
    asked.push(request.url);
    response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Orders of the steward</p>');
  };
  const tab = await rig.page('<p>Home</p>', { '/steward/orders': orders });
  const path = '/steward/orders?token=a81f3c9d27';
  const url = tab.site.url(path);
  await secret('user', tab.site, 'steward');
  await tab.call('save_routine', { name: 'orders', routine: { steps: [{ action: 'navigate', url }] } });
  await tab.call('monitor_page', { action: 'start', monitorId: 'orders', url });
  const shown = await tab.json('get_routine', { name: 'orders' });
  await tab.call('save_routine', { name: 'orders', routine: { ...shown, description: 'Edited' } });
  await fails(tab.call('save_routine', { name: 'copy', routine: shown }), 'invalid_param', /nothing was written/);
  await fails(tab.call('browser_navigate', { url: shown.steps[0].url }), 'invalid_param', /masked/);

  const file = join(rig.workspace.dir, 'backup.json');
  await rig.cli(['backup', file]);
  assert.doesNotMatch(readFileSync(file, 'utf8') + (await storeContents(rig)), /steward/);
  assert.equal((await rig.cli(['restore', file, '--replace'])).status, 0);
  assert.match(readFileSync((await tab.json('download_file', { url })).path, 'utf8'), /of the steward/);
  await rig.workspace.run(['secret', 'remove', 'user']);
  await rig.stopWorker();
  asked.length = 0;
  assert.equal((await tab.json('run_routine', { name: 'orders' })).status, 'passed');
  assert.equal((await tab.json('monitor_page', { action: 'check', monitorId: 'orders' })).snapshot.changed, false);
  assert.deepEqual(asked, [path, path]);
});

test('a masked text that is written back is restored or refused', async () => {
  const config = 'host=a\nDB_PASSWORD=vX9qLm27TzRk';
  const tab = await rig.page(
    `<label>Settings <textarea id="env">${config}</textarea></label><textarea id="other"></textarea>`,
  );
  const person = await tab.outside();
  const text = (await tab.eval('env.value')).replace('host=a', 'host=b');
  assert.match(
    await tab.call('browser_type', { selector: '#env', text, clearFirst: true }),
    /typed as what this field held/,
  );
  assert.equal(await person.eval('env.value'), config.replace('host=a', 'host=b'));
  for (const [name, args] of [
    ['browser_type', { selector: '#other', text }],
    ['set_storage', { key: 'env', value: text }],
    ['set_cookie', { name: 'me', value: '[REDACTED]' }],
    ['browser_evaluate', { expression: `other.value = ${JSON.stringify(text)}` }],
    ['set_outer_html', { selector: '#other', html: text }],
    ['save_script', { name: 'new', script: `return ${JSON.stringify(text)}` }],
  ])
    await fails(tab.call(name, args), 'invalid_param', /nothing was written/);
  await tab.call('browser_type', { selector: '#other', text: 'A [REDACTED!] name' });
  assert.equal(await person.eval('other.value'), 'A [REDACTED] name');

  await tab.call('save_script', { name: 'key', script: "const token = 'abcdef123';\nreturn 0" });
  const { script } = await tab.json('read_script', { name: 'key' });
  await tab.call('save_script', { name: 'key', script: script.replace('return 0', 'return token.length') });
  const code = "return [...(await browser.read_script({ name: 'key' })).script]";
  assert.equal((await tab.json('execute', { code })).join(''), "const token = 'abcdef123';\nreturn token.length");
});

test('a field that says it holds a secret is masked however it says so, and a plain password in base64 too', async () => {
  const fields = {
    'Token for CI': '5d41402abc4b2a76b9719d911017c592',
    Zugangstoken: '7d793037a0760186',
    'Webhook secret': 'plum-otter-velvet',
    'Application password': 'abcd EFGH 1234 ijkl',
    'Recovery code': '7GQ4-M2XP-9KD3',
    'Token name': 'nightly-build-runner',
  };
  const labelled = Object.entries(fields).map(([name, value]) => `<label>${name} <input value="${value}"></label>`);
  const tab = await rig.page(`${labelled.join('')}<h3>Secret key</h3><div><input value="e1671797c52e15f7"></div>
    <input id="pw" type="password">`);
  await tab.call('browser_type', { selector: '#pw', text: 'sunflower' });
  const shown = await tab.eval("[...document.querySelectorAll('input')].map((field) => field.value)");
  assert.deepEqual(shown, [...Array(5).fill('[REDACTED]'), fields['Token name'], '[REDACTED]', '[REDACTED]']);
  assert.match(await tab.eval("btoa('ada:' + pw.value)"), /^YWRh.{0,3}\[REDACTED\].{0,4}$/);
});

test('a deletion whose name came out empty deletes nothing', async () => {
  const tab = await rig.page('<p>Lamp</p>');
  await tab.call('monitor_page', { action: 'start', monitorId: 'lamp', url: tab.site.url('/') });
  for (const [name, args] of [
    ['monitor_page', { action: 'clear', monitorId: null }],
    ['observe', { action: 'monitor_clear', monitorId: null }],
    ['clear_database', { database: 'shop', store: null }],
    ['cancel_schedule', { name: 'orders', scheduleId: null }],
    ['execute', { code: "await browser.monitor_page({ action: 'clear', monitorId: {}.id })" }],
  ])
    await fails(tab.call(name, args), 'invalid_param', /nothing was deleted/);
  assert.ok((await tab.json('observe', { action: 'monitor_clear' })).cleared.includes('lamp'));
});

test('a token that a term, a column or an id names is masked where it is read without that name', async () => {
  const [term, cell, own, commit] = ['0cc175b9c0f1b6a8', '92eb5ffee6ae2fec', '4a8a08f09d37b737', '8277e0910d750195'];
  const tab = await rig.page(`<dl><dt>API token<dd><code>${term}</code></dl><p><code id="new-token">${own}</code></p>
    <table><tr><th>Token<th>Commit<tr><td><code>${cell}</code><td><code>${commit}</code></table>`);
  assert.doesNotMatch(await tab.call('get_accessibility_tree'), new RegExp([term, cell, own].join('|')));
  const shown = await tab.eval("[...document.querySelectorAll('code')].map((at) => at.textContent)");
  assert.deepEqual(shown, ['[REDACTED]', '[REDACTED]', '[REDACTED]', commit]);
});
