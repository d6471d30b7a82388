import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Rig, until } from './rig/index.mjs';

const rig = await Rig.start();
const CODE_MODE = { args: [] };
const run = (client, code, more) => client.json('execute', { code, ...more });
const failure = (client, code, more) => run(client, code, more).then(assert.fail, (error) => error);

/** A route that answers only once `release` is called. */
function gate() {
  const waiting = [];
  const route = (_, response) => waiting.push(response);
  return { route, waiting, release: () => waiting.splice(0).map((response) => response.end('open')) };
}
const AT_GATE = `await browser.evaluate({ expression: "fetch('/gate').then((r) => r.text())", timeoutMs: 60000 })`;

test('one script pages through a list of 20 pages', async () => {
  const list = (request, response) => {
    const page = Number(new URL(request.url, 'http://a').searchParams.get('page') ?? 1);
    const next = page < 20 ? `<a href="?page=${page + 1}">Next</a>` : '';
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<li>${page}a<li>${page}b</li>${next}`);
  };
  const [site, client] = await Promise.all([rig.site({ '/': list }), rig.client(CODE_MODE)]);
  const code = `
    const rows = [];
    let page = await browser.navigate({ url: '${site.url()}' });
    for (;;) {
      rows.push(...(await smart.evaluate("[...document.querySelectorAll('li')].map((li) => li.textContent)")).result);
      if (!(await smart.evaluate('return document.links.length')).result) return rows;
      page = await browser.click({ text: 'Next' });
    }`;
  assert.deepEqual(await run(client, code), Array.from({ length: 20 }, (_, n) => [`${n + 1}a`, `${n + 1}b`]).flat());
});

test('page state comes back as text, and a screenshot as an image', async () => {
  const tab = await rig.page(`<button onclick="this.textContent = 'Paid'">Pay</button>`);
  const snapshot = await tab.call('browser_snapshot');
  assert.equal(await tab.call('execute', { code: 'return browser.snapshot()' }), snapshot);
  assert.equal(await tab.call('execute', { code: 'return (await smart.snapshot()).snapshot' }), snapshot);
  assert.match(
    await tab.call('execute', { code: "return smart.click('button')" }),
    /^clicked button "Pay".*\n.*"Paid"/s,
  );
  const blocks = async (code) => (await tab.client.result('execute', { code })).content.map(({ type }) => type);
  assert.deepEqual(await blocks('return browser.take_screenshot()'), ['image']);
  assert.deepEqual(await blocks('return { n: 1, shot: await browser.take_screenshot() }'), ['text', 'image']);
});

test('the methods of smart take the original arguments', async () => {
  const tab = await rig.page(
    `<input id="q" value="old"><button onclick="after(Object.assign(new Text(), { data: q.value }))">Go</button>`,
  );
  const code = `
    const before = await smart.snapshot({ interactive: false });
    await smart.type('#q', 'lamp', { clearFirst: true, settle: 300 });
    await smart.click(before.snapshot.match(/button "Go" (\\[ref=e\\d+\\])/)[1], { settle: 500 });
    const [found, idle, quiet] = await Promise.all([smart.waitFor('#q'), smart.waitForIdle(), smart.waitForNetworkIdle()]);
    const { changed } = await smart.diffSnapshots(before.snapshot);
    return [await smart.evaluate('q.value'), found.found, idle.status, quiet.status, changed, TIMEOUTS.browser_navigate];`;
  assert.deepEqual(await run(tab, code), [{ result: 'lamp', type: 'string' }, true, 'idle', 'idle', true, 40_000]);
});

test('calls to several tabs overlap', async () => {
  const held = gate();
  const [site, client] = await Promise.all([rig.site({ '/': 'Hi', '/gate': held.route }), rig.client(CODE_MODE)]);
  const result = run(
    client,
    `
    const tabs = [];
    for (const n of [1, 2, 3]) tabs.push(await browser.create_tab({ url: '${site.url()}?' + n, connect: true, active: false }));
    const expression = "fetch('/gate' + location.search).then(() => location.search)";
    return (await Promise.all(tabs.map(({ tabId }) => browser.evaluate({ tabId, expression })))).map((one) => one.result);`,
  );
  await until('three requests at once', () => held.waiting.length === 3);
  held.release();
  assert.deepEqual(await result, ['?1', '?2', '?3']);
});

test('tabId aims a whole script without moving the current tab', async () => {
  const tab = await rig.page('<title>First</title>', { '/other': '<title>Other</title>' });
  const other = await (await rig.client()).json('connect_tab', { url: tab.site.url('/other') });
  const code = "return (await smart.evaluate('document.title')).result";
  assert.deepEqual([await run(tab, code, { tabId: other.tabId }), await run(tab, code)], ['Other', 'First']);
});

test('the usual web globals work, and nothing else reaches out', async () => {
  const client = await rig.client(CODE_MODE);
  const code = `
    const url = new URL('../b?x=1', 'https://a.test/c/d');
    url.searchParams.append('y', 'é &');
    const cycle = { map: new Map([['k', new Set([1])]]) };
    cycle.self = cycle;
    globalThis.left = 1;
    return [
      url, atob(btoa('hi')), new TextDecoder().decode(new TextEncoder().encode('😀')), structuredClone(cycle),
      await new Promise((resolve) => setTimeout(resolve, 1, 'late')), (await search('click', 1))[0].name, '😀'[0],
      ['fetch', 'chrome', 'XMLHttpRequest', 'WebSocket', 'require', 'std', 'os', 'postMessage'].filter((name) => name in globalThis),
    ];`;
  const cycle = { map: { k: [1] }, self: '[Circular]' };
  const expected = ['https://a.test/b?x=1&y=%C3%A9+%26', 'hi', '😀', cycle, 'late', 'browser_click', '\ufffd', []];
  assert.deepEqual(await run(client, code), expected);
  assert.deepEqual(await run(client, 'return globalThis.left'), {});
});

test('an error gives its place, its code, the console and the actions that ran', async () => {
  const tab = await rig.page('<button>Pay</button>');
  const error = await failure(
    tab,
    "console.log('total', { n: 1 });\nawait smart.click('button');\n  await browser.click({ ref: 'e999' });",
  );
  assert.match(error.code, /stale_ref|not_found/);
  assert.match(error.message, /browser_click failed: .*at line 3, column \d+: await browser\.click/s);
  assert.match(
    error.message,
    /Actions already run:\n {2}browser_click.*button.*\n.*e999.*failed.*\nConsole:\n {2}total \{"n":1\}/,
  );
  assert.match(
    (await failure(tab, "await bridge.send({ type: 'browser_clik' })")).message,
    /Did you mean browser_click/,
  );
  assert.equal(await run(tab, 'return browser.click({ nope: 1 }).catch((error) => error.problem)'), 'invalid_param');
});

test('each runaway ends its own call, and the next one works', async () => {
  // On a busy machine, the time limit would come before the others.
  const limited = (ms) => rig.client({ ...CODE_MODE, env: { TABROOST_EXECUTE_SANDBOX_SYNC_TIMEOUT_MS: `${ms}` } });
  const [hasty, client, other] = await Promise.all([300, 30_000, 30_000].map(limited));
  for (const [code, expected] of [
    ['let a = 1;\nlet b = ;', /script_error.*SyntaxError.*line 2, column 9/s],
    ['for (;;) try { for (;;); } catch {}', /timeout.*endless loop/s],
    ['for (;;) await 0;', /timeout.*for 300 ms.*endless loop/s],
    ['for (;;) console.log(1);', /timeout.*endless loop/s],
    ['const big = new Array(2e6).fill(0); for (;;) big.indexOf(1);', /timeout.*endless loop/s],
    ['const all = []; for (;;) all.push(new ArrayBuffer(5e7));', /limit_exceeded.*out of memory/s],
    ['const f = () => f() + 1; f();', /limit_exceeded.*Stack overflow/s],
    ['JSON.parse("[".repeat(1e5));', /limit_exceeded.*Stack overflow/s],
    ['await new Promise(() => {});', /script_error.*never settle/s],
    ['return new Array(100).fill("x".repeat(1e6));', /limit_exceeded.*over 10 MiB/s],
    ['let deep = []; for (let n = 0; n < 200; n++) deep = [deep]; return deep;', /limit_exceeded.*nest/s],
    ['return document.title;', /script_error.*browser\.evaluate/s],
    ["return browser.execute({ code: '1' });", /unsupported.*another script/s],
  ]) {
    const runaway = failure(expected.source.startsWith('timeout') ? hasty : client, code);
    const [error, beside] = await Promise.all([runaway, run(other, 'return 1')]);
    assert.match(error.message, expected, code);
    assert.equal(beside, 1);
  }
  assert.equal((await failure(client, 'await sleep(5000)', { timeoutMs: 100 })).code, 'timeout');
  assert.equal(await run(client, 'return 2'), 2);
});

test('a job outlives its client, keeps its tab, and is collected by id', async () => {
  const held = gate();
  const tab = await rig.page('<title>Mine</title>', { '/gate': held.route });
  const code = `reportPhase('waiting', 40); console.warn('hm'); ${AT_GATE};
    await saveArtifact('late.txt', 'done'); return (await smart.evaluate('document.title')).result;`;
  const { jobId, status } = await run(tab, code, { background: true });
  assert.equal(status, 'running');
  await until('the job to wait', () => held.waiting.length);
  const [listed] = (await tab.json('list_jobs')).jobs;
  assert.deepEqual([listed.jobId, listed.phase, listed.percent], [jobId, 'waiting', 40]);
  await tab.client.close();
  const later = await rig.client(CODE_MODE);
  assert.equal((await later.json('list_jobs')).count, 0);
  held.release();
  const job = await later.json('get_job_result', { jobId, waitMs: 30_000 });
  assert.deepEqual([job.status, job.value, job.console], ['done', 'Mine', ['[warn] hm']]);
  assert.equal((await later.json('get_job_result', { jobId: 'job_0' })).status, 'not_found');
});

test('a long call sends progress, becomes a job, and can be cancelled', async () => {
  const client = await rig.client({ args: [], env: { TABROOST_EXECUTE_FOREGROUND_MS: '1500' } });
  const code = "reportPhase('half', 50); await sleep(30000)";
  const { jobId, status } = await client.json('execute', { code }, { progressToken: 'p' });
  assert.equal(status, 'running');
  const progress = await client.notifications.find('progress', ({ method }) => method === 'notifications/progress');
  assert.deepEqual([progress.params.message, progress.params.progress], ['half', 50]);
  assert.equal((await client.json('cancel_job', { jobId })).status, 'cancelled');
  assert.equal((await client.json('get_job_result', { jobId })).status, 'cancelled');
});

test('cancelling the call stops its script', async () => {
  const held = gate();
  const tab = await rig.page('Hi', { '/gate': held.route });
  const abort = new AbortController();
  const call = tab.call('execute', { code: AT_GATE }, { signal: abort.signal });
  await until('the script to wait', () => held.waiting.length);
  abort.abort();
  await assert.rejects(call);
  await until('the job to end', async () =>
    (await tab.json('list_jobs')).jobs.every((job) => job.status !== 'running'),
  );
});

test('artifacts are written in their folder and nowhere else', async () => {
  const folder = join(rig.workspace.dir, 'out');
  mkdirSync(folder);
  symlinkSync(rig.workspace.dir, join(folder, 'link'));
  const client = await rig.client({
    args: [],
    env: { CRAWLIO_ARTIFACT_DIR: 'out', TABROOST_ARTIFACT_MAX_BYTES: '30' },
  });
  const saved = await run(
    client,
    `
    await saveArtifact('a/rows.json', { password: 'x' });
    await saveArtifact('b.bin', new Uint8Array([255]));
    return saveArtifact('b.bin', 'é', { append: true });`,
  );
  assert.deepEqual(saved, { path: join(folder, 'b.bin'), bytes: 3 });
  assert.deepEqual([...readFileSync(saved.path)], [255, 0xc3, 0xa9]);
  assert.equal(readFileSync(join(folder, 'a/rows.json'), 'utf8'), '{"password":"[REDACTED]"}');
  for (const name of ['../x', join(rig.workspace.dir, 'x'), 'a/../../x', 'link/x', '', 'a']) {
    assert.equal((await failure(client, `await saveArtifact('${name}', 'x')`)).code, 'invalid_param', name);
  }
  assert.equal((await failure(client, "await saveArtifact('big', 'x'.repeat(31))")).code, 'limit_exceeded');
});

test('call --json prints the returned value alone', async () => {
  const { stdout } = await rig.cli(['call', 'execute', '{"code": "console.log(1); return [1]"}', '--json']);
  assert.equal(stdout, '[1]\n');
});

test('scripts run again after the service worker was stopped', async () => {
  const client = await rig.client(CODE_MODE);
  assert.equal(await run(client, 'return 1'), 1);
  await rig.stopWorker();
  assert.equal(await until('a script to run', () => run(client, 'return 2').catch(() => false)), 2);
});
