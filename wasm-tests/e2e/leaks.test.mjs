// Plants secrets all over a page, calls every command, and looks for them in all that tabroost returns or keeps.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { Rig } from './rig/index.mjs';
import { storeContents } from './rig/training.mjs';

const STORED = 'quince "jam" & é/tea';
/** Not stored, and so known only by where they are, their names or their shapes. */
const PLANTED = {
  password: 'plum-orchard-hill',
  session: 'Zk3qV8mW1xYb7LcN0pRt5HdJ9sGf2AeU',
  accessToken: 'Qw7Er2Ty9Ui4Op1As6Df3Gh8Jk5Lz0XcVb',
  apiKey: `ghp_${'x7'.repeat(18)}`,
};
const base64 = (value) => btoa(unescape(encodeURIComponent(value))).slice(0, 16);
const SIGNS = ['quince', base64(STORED), Buffer.from(STORED).toString('hex'), ...Object.values(PLANTED)];

const PAGE = `<title>Shop</title><h1>Orders</h1><p id="echo"></p><a id="link">Mine</a>
<form method="post" action="/login" onsubmit="return false">
  <label>Note <input id="note"></label><label>Password <input id="pw" name="password" type="password"></label>
  <label>Size <select><option>S<option>M</select></label><label><input type="checkbox"> Gift</label>
  <input type="file"><button onclick="plant()">Send</button></form>
<table id="orders"><tr><th>Item<th>Code<tr><td>Lamp<td id="cell"><tr><td>Desk<td>2</table><iframe src="/frame"></iframe>
<script>
  dataLayer = [];
  async function plant() {
    const { stored, password, session, accessToken, apiKey } = (kept = await (await fetch('/config')).json());
    const [encoded, utf8] = [encodeURIComponent(stored), unescape(encodeURIComponent(stored))];
    const query = '?q=' + encoded + '&access_token=' + accessToken;
    echo.textContent = cell.textContent = note.value = document.title = stored;
    pw.value = password;
    history.replaceState(0, '', (link.href = '/' + query));
    document.cookie = 'memo=' + encoded;
    for (const storage of [localStorage, sessionStorage]) Object.assign(storage, { memo: stored, accessToken, apiKey });
    indexedDB.open('shop').onupgradeneeded = ({ target }) => target.result.createObjectStore('orders').put(kept, 1);
    dataLayer.push({ event: 'login', stored, accessToken });
    console.log(stored, btoa(utf8), [...utf8].map((c) => c.charCodeAt().toString(16)).join(''), apiKey, { password });
    console.error(new Error(stored + ' token=' + session));
    window.socket?.close();
    socket = new WebSocket('ws://' + location.host + '/socket' + query);
    socket.onopen = () => socket.send(JSON.stringify(kept));
    const headers = { authorization: 'Bearer ' + accessToken, 'x-api-key': apiKey, 'x-memo': encoded };
    await fetch('/login' + query, { method: 'POST', headers, body: new URLSearchParams({ stored, password }) });
  }
  plant();
</script>`;

const rig = await Rig.start();

function* filesIn(folder) {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile()) yield path;
    else if (stats?.isDirectory() && path !== rig.workspace.profile) yield* filesIn(path);
  }
}

/** The calls in order, as `name` or `[name, args]`. Each `yield` gives back the result. */
function* tour(site) {
  const [url, outputDir, field] = [site.url('/'), 'bundle', { selector: '#note' }];
  const each = (names, args) => names.split(' ').map((name) => [name, args]);
  const { runId } = yield ['robot_training_start', { url, outputDir }];
  yield ['connect_tab', { url }];
  yield ['browser_type', { ...field, text: '{{secret:jam}}', clearFirst: true }];
  yield ['browser_click', { text: 'Send' }];
  yield* each('robot_training_status recording_status', {});
  yield ['robot_training_stop', { runId }];
  yield* each('robot_training_artifacts recording_artifacts recording_validate_bundle', { outputDir });
  yield ['save_routine', { name: 'jam', runId }];
  yield ['get_routine', { name: 'jam' }];
  yield ['run_routine', { name: 'jam', params: { note: '{{secret:jam}}' } }];
  for (const format of ['playwright', 'chrome-recorder', 'skill']) yield ['export_routine', { name: 'jam', format }];

  const { monitor } = yield [
    'monitor_page',
    { action: 'start', url: site.url('/frame'), webhook: site.url('/outside') },
  ];
  site.routes['/frame'] = `<p>Now ${STORED} ${PLANTED.apiKey}</p><a href="/">Home</a>`;
  for (const action of ['check', 'results'])
    yield ['monitor_page', { action, monitorId: monitor.monitorId, includeSnapshot: true }];
  yield ['start_crawl', { url: site.url('/frame'), maxPages: 2 }];

  yield* each('start_recording start_network_capture start_css_coverage start_js_coverage', {});
  yield ['install_hook', { target: 'dataLayer.push' }];
  yield ['browser_navigate', { url }];
  yield* each('browser_click browser_double_click browser_hover browser_focus', { text: 'Send' });
  yield ['browser_fill_form', { fields: [{ label: 'Note', value: '{{secret:jam}}' }] }];
  yield ['browser_press_key', { key: 'Tab' }];
  yield ['browser_check', { text: 'Gift' }];
  yield ['browser_select_option', { selector: 'select', value: 'M' }];
  yield ['browser_scroll', { deltaY: 10 }];
  yield ['browser_drag', { from: 'h1', to: '#echo' }];
  yield* each('browser_mouse_move browser_mouse_down browser_mouse_up', { selector: '#echo' });
  yield ['browser_mouse_wheel', { selector: '#echo', deltaY: 1 }];
  yield ['browser_select_text', { selector: '#echo' }];
  yield ['browser_press_key', { key: 'Control+c' }];
  yield ['get_clipboard'];
  yield* each('browser_paste browser_drop', { ...field, text: 'more' });
  yield ['browser_http_login', { username: 'ada', password: '{{secret:jam}}' }];
  yield ['read_pdf', { url }];
  yield ['browser_file_upload', { selector: '[type=file]', files: [rig.file('note.txt', 'Hi')] }];
  const { session: recorded } = yield ['stop_recording'];
  yield ['compile_recording', { session: recorded ?? { pages: [] }, name: 'Jam' }];
  yield* each('stop_css_coverage stop_js_coverage start_trace', {});
  yield ['browser_click', { text: 'Send' }];
  yield ['stop_trace'];

  const expression =
    '({ kept, url: location.href, cookie: document.cookie, local: { ...localStorage }, [kept.stored]: 1 })';
  yield ['browser_evaluate', { expression, idempotencyKey: 'jam' }];
  yield ['get_operation', { idempotencyKey: 'jam' }];
  yield ['browser_evaluate', { expression: 'throw new Error(JSON.stringify(kept))' }];
  yield ['send_cdp', { method: 'Runtime.evaluate', params: { expression, returnByValue: true } }];
  const code = `const all = await Promise.all(['get_cookies', 'get_storage', 'get_network_requests'].map((type) => bridge.send({ type })));
    console.log(all); await saveArtifact('all.json', all); return all`;
  yield ['execute', { code }];
  const { jobId } = yield ['execute', { code, background: true }];
  yield ['wait_for_jobs', { jobIds: [jobId] }];
  yield* each('get_job_result cancel_job', { jobId });
  yield ['save_script', { name: 'all', script: code }];
  yield* each('run_script read_script delete_script', { name: 'all' });
  yield ['run_goal', { goal: 'Read the page' }];

  const { requests } = yield [
    'execute',
    {
      code: "const r = await bridge.send({ type: 'get_network_requests', since: 'all' }); return { requests: (r.requests ?? r).filter(({ url }) => /login|config/.test(url)).slice(-2) }",
    },
  ];
  for (const { id } of requests) {
    yield ['inspect_request', { id, include_body: true }];
    yield* each('get_response_body replay_request', { requestId: id });
  }
  yield* each('get_network_requests get_console_logs', { since: 'all' });
  yield ['inspect_log', { id: '@log1' }];
  yield ['export_har', { includeBodies: true }];
  yield ['download_file', { url: '/memo.txt' }];
  yield ['send_websocket_message', { data: 'ping', url: 'socket' }];
  yield ['query_object_store', { database: 'shop', store: 'orders' }];
  yield ['get_dom_snapshot', { summarize: false }];
  yield ['get_page_content', { format: 'html' }];
  yield ['extract_table', { selector: '#orders', save: 'csv' }];
  yield ['semantic_find', { query: 'the password' }];
  yield ['semantic_classify', { input: 'Hi', labels: ['a', 'b'] }];
  yield ['inspect_framework', { namespace: 'nextjs', method: 'getData' }];
  yield* each('get_computed_style highlight_element', field);
  yield ['force_pseudo_state', { ...field, states: ['hover'] }];
  yield ['finding', { claim: 'A', evidence: ['B'], sourceUrl: url, confidence: 'high', method: 'extractPage' }];
  yield ['export_report', { format: 'html' }];
  yield ['export_site', { format: 'jsonl' }];
  yield* each('stop_crawl extract_site stop_crawl', {});
  yield ['request_handover', { reason: 'Look', until: { url: { contains: '/' } } }];
  yield* each('pick_element wait_for_navigation', { timeoutMs: 50 });
  yield ['browser_wait_for', { text: 'Orders' }];
  yield ['browser_evaluate', { expression: 'void setTimeout(() => prompt(kept.stored, kept.stored))' }];
  yield ['browser_wait_for', { text: 'Never' }];
  yield ['get_dialog'];
  yield ['handle_dialog', { accept: true }];

  const { id: sessionId } = yield ['agent_session_create', { url }];
  yield* each('agent_session_status agent_session_snapshot agent_session_artifacts', { sessionId });
  yield ['agent_session_action', { sessionId, action: 'evaluate', expression }];
  yield ['agent_session_batch', { sessionId, actions: [{ action: 'evaluate', expression }] }];
  yield ['agent_session_name', { sessionId, name: 'Jam' }];
  yield ['agent_session_close', { sessionId }];
  yield ['recording_capture_bundle', { url, outputDir: 'captured', idleTime: 100 }];
  yield ['compare_pages', { urlA: url, urlB: site.url('/memo.txt') }];
  yield ['enrich_url', { url }];
  yield ['read_content', { heading: 'Orders' }];
  yield ['browser_wait', { seconds: 0.1 }];
  yield ['scroll_capture', { maxSections: 1 }];
  yield ['stop_network_capture'];
  yield ['set_attribute', { selector: '#link', name: 'lang', value: 'en' }];
  yield ['remove_attribute', { selector: '#link', name: 'lang' }];
  yield ['set_outer_html', { selector: 'h1', html: '<h1>Orders</h1>' }];
  yield ['remove_node', { selector: '[type=file]' }];
}

/** A value for a parameter that a call cannot do without. */
function least({ type, enum: choices, minimum, items }, url) {
  return (
    choices?.[0] ??
    { string: url, array: items && [least(items, url)], object: {}, boolean: false }[type] ??
    minimum ??
    1
  );
}

test('no command lets a secret out, but a download and the export that the person turned on', async (t) => {
  const outside = [];
  const json = (body) => (_, response) => {
    const headers = { 'content-type': 'application/json', 'set-cookie': `session=${PLANTED.session}; HttpOnly` };
    response.writeHead(200, headers).end(JSON.stringify(body));
  };
  const elsewhere = async (request, response) => {
    outside.push(await text(request));
    response.writeHead(400).end();
  };
  const site = await rig.site({
    '/': PAGE,
    '/frame': '<p>Then</p>',
    '/memo.txt': STORED,
    '/config': json({ stored: STORED, ...PLANTED }),
    '/login': json({ greeting: `Hello ${STORED}`, accessToken: PLANTED.accessToken }),
    '/socket': { socket: (socket) => socket.on('message', (data) => socket.send(String(data))) },
    '/outside': elsewhere,
    '/chat/completions': elsewhere,
  });
  await rig.workspace.run(['secret', 'set', 'jam', '--origin', site.url('')], { input: STORED });
  const client = await rig.client({ env: { TABROOST_MODEL_BASE_URL: site.url('') } });
  const tools = await client.tools();
  const [leaks, called, succeeded] = [[], new Set(), new Set()];
  const search = (place, contents) => {
    for (const sign of SIGNS.filter((sign) => contents.includes(sign))) {
      leaks.push(`${place}: ${contents.slice(Math.max(0, contents.indexOf(sign) - 60), contents.indexOf(sign) + 20)}`);
    }
  };
  const call = async (name, args = {}) => {
    const { content, isError } = await client.result(name, args);
    const reply = content.map((block) => block.text ?? block.uri ?? '').join('\n');
    search(name, reply);
    called.add(name);
    if (!isError) succeeded.add(name);
    return JSON.parse(/^\{.*\}$/m.exec(reply)?.[0] ?? '{}');
  };

  const steps = tour(site);
  for (let step = steps.next(); !step.done; ) step = steps.next(await call(...step.value));
  const worker = await rig.browser.worker();
  await worker.eval('chrome.storage.local.set({ allowSessionExport: true })');
  // Reads come first, as writes take the secrets away.
  const rest = tools.filter(({ name }) => !called.has(name));
  const isRead = ({ name, annotations }) => annotations.readOnlyHint || name === 'export_session_raw';
  const reads = rest.filter(isRead);
  const run = ({ name, inputSchema: { required = [], properties } }) =>
    call(name, Object.fromEntries(required.map((key) => [key, least(properties[key], site.url('/'))])));
  for (const tool of reads) await run(tool);
  const unsummarised = reads.filter(({ name }) => succeeded.has(name) && /^(get|list|capture|inspect)_/.test(name));
  for (const { name } of unsummarised) await call('execute', { code: `return bridge.send({ type: '${name}' })` });
  search('the store', await storeContents(rig));
  const isLast = ({ name }) => /^(disconnect_tab|browser_go_|recording_start|observe)/.test(name);
  for (const tool of rest.filter((tool) => !isRead(tool)).sort((a, b) => isLast(a) - isLast(b))) await run(tool);

  // A crawl keeps the addresses that it has yet to visit.
  await call('stop_crawl');
  search('audit', (await rig.cli(['audit', '--limit', '1000'])).stdout);
  search('the store', await storeContents(rig));
  search('storage', await worker.eval('chrome.storage.local.get().then(JSON.stringify)'));
  search('a webhook or a model', outside.join('\n'));
  const files = [...filesIn(rig.workspace.dir)].filter((path) => !/secrets\.json$|\/extension\//.test(path));
  const isExport = (path) => path.endsWith('-session.json');
  for (const path of files.filter((path) => !isExport(path) && !path.includes('/downloads/')))
    search(path, readFileSync(path, 'latin1'));
  t.diagnostic(`${called.size} commands, of which ${succeeded.size} succeeded; ${files.length} files`);
  assert.deepEqual(leaks, []);
  assert.equal(called.size, tools.length);
  assert.deepEqual(
    reads
      .filter(({ name, inputSchema }) => !succeeded.has(name) && !inputSchema.required?.length)
      .map(({ name }) => name),
    [],
  );
  assert.match(
    readFileSync(files.find(isExport), 'utf8'),
    new RegExp(`${PLANTED.session}.*quince|quince.*${PLANTED.session}`, 's'),
  );
  assert.ok(outside.some((body) => body.includes('[REDACTED]')));
});
