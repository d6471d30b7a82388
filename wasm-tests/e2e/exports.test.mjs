// Bundles and exports, each checked by the outside tool that would use it.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { createRunner, PuppeteerRunnerExtension, parse } from '@puppeteer/replay';
import { Validator } from '@seriousme/openapi-schema-validator';
import puppeteer from 'puppeteer-core';
import YAML from 'yaml';
import { fails } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { ORDER, ordersApp, PASSWORD, placeOrder } from './rig/orders.mjs';
import { Person } from './rig/person.mjs';
import { STOCK } from './rig/stock.mjs';
import { outline } from './rig/training.mjs';

const rig = await Rig.start();
const blocks = (markdown) => [...markdown.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);

/** Orders, then archives Ada, and saves that as the routine `order`. */
async function train() {
  const [site, client] = await Promise.all([ordersApp(rig), rig.client()]);
  const { runId } = await client.json('robot_training_start', { url: site.url('/') });
  await placeOrder(client);
  await client.call('browser_click', { text: 'All customers' });
  await client.call('browser_click', { selector: 'tr:first-child button' });
  await client.call('handle_dialog', { accept: true });
  const { outputDir } = await client.json('robot_training_stop', { runId, closeTab: true });
  await client.call('save_routine', { name: 'order', runId });
  const exported = async (format) => {
    const result = await client.json('export_routine', { name: 'order', format });
    assert.doesNotMatch(result.content, new RegExp(`${PASSWORD}|REDACTED`));
    return result;
  };
  assert.deepEqual([site.orders.splice(0), site.archived.splice(0)], [[ORDER], ['Ada']]);
  return { site, client, runId, outputDir, exported };
}

/** A function that runs the script with arguments, in a browser of its own, and gives up sooner. */
async function playwright(content, variables) {
  const script = rig.file('script/routine.mjs', content.replaceAll('15_000', '5000'));
  const modules = join(script, '../node_modules');
  if (!existsSync(modules)) symlinkSync(fileURLToPath(new URL('../node_modules', import.meta.url)), modules);
  const { commandLine } = await rig.cdp.send('SystemInfo.getInfo');
  const env = { ...rig.workspace.env, CHROME: process.env.CHROME ?? commandLine.split(' --')[0], ...variables };
  return (...args) => promisify(execFile)(process.execPath, [script, ...args], { env });
}

/** Runs a Recorder flow in the rig's browser. */
async function replayFlow(t, content) {
  const [port] = readFileSync(join(rig.workspace.profile, 'DevToolsActivePort'), 'utf8').split('\n');
  const browser = await puppeteer.connect({ browserURL: `http://127.0.0.1:${port}` });
  t.after(() => browser.disconnect());
  const flow = parse(JSON.parse(content.replace('{{password}}', PASSWORD)));
  const extension = new PuppeteerRunnerExtension(browser, await browser.newPage(), { timeout: 30_000 });
  return (await createRunner(flow, extension)).run();
}

test('a bundle has 13 private files, true causes and valid OpenAPI', async () => {
  const { site, client, runId, outputDir } = await train();
  const read = (name) => readFileSync(join(outputDir, name), 'utf8');
  const names = Object.values(JSON.parse(read('manifest.json')).artifacts).sort();
  assert.equal(names.length, 13);
  assert.deepEqual(readdirSync(outputDir).sort(), names);
  assert.equal(statSync(outputDir).mode & 0o777, 0o700);
  for (const name of names) {
    assert.equal(statSync(join(outputDir, name)).mode & 0o777, 0o600, name);
    assert.doesNotMatch(read(name), new RegExp(`${PASSWORD}|tok_9fK2`), name);
  }

  const edges = JSON.parse(read('causal-graph.json')).edges.map(({ from, method, url }) => `${from} ${method} ${url}`);
  assert.deepEqual(edges, [
    `interaction:5 POST ${site.url('/api/orders')}`,
    `interaction:5 GET ${site.url('/api/orders/41')}`,
    `interaction:6 GET ${site.url('/list')}`,
    `interaction:8 POST ${site.url('/api/archive')}`,
  ]);

  const api = YAML.parse(read('api.openapi.yaml'));
  assert.deepEqual(await new Validator().validate(api), { valid: true });
  const paths = Object.keys(api.paths).filter((path) => path !== '/api/poll');
  assert.deepEqual(paths, ['/api/archive', '/api/customers/{id}', '/api/orders', '/api/orders/{id}']);
  const { requestBody, security } = api.paths['/api/orders'].post;
  assert.deepEqual(requestBody.content['application/json'].schema.properties.gift, { type: 'boolean' });
  assert.deepEqual(security, [{ bearerAuth: [] }]);

  const agent = await rig.client({ args: [] });
  const listed = await agent.json('observe', { action: 'training_artifacts', outputDir });
  assert.deepEqual(listed.artifacts.map(({ name }) => name).sort(), names);

  const validate = () => client.json('recording_validate_bundle', { outputDir });
  assert.deepEqual(await validate(), { ok: true, missing: [], problems: [], outputDir });
  rmSync(join(outputDir, 'CAUSAL.md'));
  writeFileSync(join(outputDir, 'flows.jsonl'), read('flows.jsonl').slice(0, -20));
  const { ok, missing, problems } = await validate();
  assert.deepEqual([ok, missing, problems.map(({ file }) => file)], [false, ['CAUSAL.md'], ['flows.jsonl']]);
  await client.call('robot_training_stop', { runId });
  assert.equal((await validate()).ok, true);
});

test('a capture has the requests of the first load, and spares a folder of other files', async () => {
  const [site, client] = await Promise.all([ordersApp(rig), rig.client()]);
  const tabs = await rig.browser.tabIds();
  const { stopped } = await client.json('recording_capture_bundle', {
    url: site.url('/'),
    outputDir: 'seen',
    idleTime: 200,
  });
  assert.equal(stopped.outputDir, join(rig.workspace.dir, 'seen'));
  const bodies = Object.values(JSON.parse(readFileSync(join(stopped.outputDir, 'bodies.json'), 'utf8')));
  assert.equal(JSON.parse(bodies.find(({ url }) => url.includes('/customers/')).body).id, 17);
  await until('the tab to close', async () => (await rig.browser.tabIds()).length === tabs.length);

  const own = rig.file('project/manifest.json', '{"name":"mine"}');
  const capture = client.call('recording_capture_bundle', { url: site.url('/'), outputDir: 'project' });
  await assert.rejects(capture, /`outputDir` holds .*manifest.json/);
  assert.equal(readFileSync(own, 'utf8'), '{"name":"mine"}');
  assert.equal((await client.json('get_recording_status')).active, false);
  await assert.rejects(client.call('recording_artifacts', { outputDir: 'nowhere' }), { code: 'not_found' });
});

test('a recording that a limit ended is a routine only on request, and none is lost to the next', async () => {
  const tab = await rig.page('<button>One</button><button>Two</button>');
  const { sessionId: runId } = await tab.json('start_recording', { maxInteractions: 1 });
  await tab.call('browser_click', { text: 'One' });
  await until('the limit', async () => !(await tab.json('get_recording_status')).active);
  assert.equal((await tab.json('start_recording')).uncollectedRunId, runId);
  await tab.call('stop_recording');

  const { artifacts } = await tab.json('robot_training_stop', { runId });
  const manifest = JSON.parse(readFileSync(artifacts.manifest, 'utf8'));
  assert.match(manifest.warnings[0], /limit of interactions/);
  await fails(tab.call('run_routine', { runId }), 'limit_exceeded', /limit of interactions/);
  await fails(tab.call('save_routine', { name: 'half', runId }), 'limit_exceeded', /`partial: true`/);
  const { steps } = await tab.json('save_routine', { name: 'half', runId, partial: true });
  assert.deepEqual(outline(steps), ['navigate', 'click One']);
  assert.match((await tab.json('export_routine', { name: 'half', format: 'playwright' })).content, /is missing/);

  await tab.call('robot_training_clear', { runId, confirm: true });
  const over = { url: tab.site.url('/'), outputDir: artifacts.outputDir };
  await fails(tab.call('robot_training_start', over), 'invalid_param', /only copy/);
});

test('the code of a compiled recording runs', async () => {
  const [site, client, agent] = await Promise.all([ordersApp(rig), rig.client(), rig.client({ args: [] })]);
  await client.call('browser_navigate', { url: site.url('/') });
  await client.call('start_recording');
  await placeOrder(client);
  await client.call('browser_click', { text: 'All customers' });
  const [, ref] = (await client.call('browser_snapshot')).match(/button "Archive" \[ref=(\w+)/);
  await client.call('browser_click', { ref });
  await client.call('handle_dialog', { accept: true });
  const session = await client.json('stop_recording');

  const compiled = await client.json('compile_recording', {
    session,
    name: 'Place an_order!',
    description: 'Orders: one',
  });
  const { skillMarkdown, ...counts } = compiled;
  assert.deepEqual(counts, { name: 'place-an-order', pageCount: 2, interactionCount: 8 });
  assert.equal(YAML.parse(skillMarkdown.split('---')[1]).description, 'Orders: one');
  const code = `const session = ${JSON.stringify(session)};
    return [compileRecording(session, { name: 'Place an_order!', description: 'Orders: one' }), compileRecording(session, 'b').name];`;
  assert.deepEqual(await agent.json('execute', { code }), [compiled, 'b']);

  for (const block of blocks(skillMarkdown)) {
    await agent.call('execute', { code: block.replace('= null;', `= '${PASSWORD}';`) });
  }
  assert.deepEqual(site.orders, [ORDER, ORDER]);
  assert.deepEqual(site.archived, ['Ada', 'Ada']);
  await assert.rejects(client.call('compile_recording', { session: {}, name: 'x' }), /`session` has no `pages`/);
});

test('a routine comes back whole from JSON, and from its skill', async () => {
  const { site, client, exported } = await train();
  const [routine, { content }, skill] = [
    await client.json('get_routine', { name: 'order' }),
    await exported('json'),
    await exported('skill'),
  ];
  await client.call('import_routine', { name: 'copy', content });
  assert.deepEqual(await client.json('get_routine', { name: 'copy' }), { ...routine, name: 'copy' });
  await assert.rejects(
    client.call('import_routine', { name: 'copy', content: content.slice(0, -9) }),
    /`content` is not JSON/,
  );

  await client.call('delete_routine', { name: 'order' });
  const agent = await rig.client({ args: [] });
  const code = blocks(skill.content)
    .join('')
    .replace(/\/\/ Add "password".*/, `password: '${PASSWORD}',`);
  assert.equal((await agent.json('execute', { code })).status, 'passed');
  assert.deepEqual([site.orders, site.archived], [[ORDER], ['Ada']]);
});

test('Playwright runs an export with new values, and stops where a row is gone', async () => {
  const { site, exported } = await train();
  const run = await playwright((await exported('playwright')).content, { TABROOST_PARAM_PASSWORD: 'other' });

  site.customers.reverse();
  await run('customer_name=Grace = "G"', 'shipping=Standard');
  assert.deepEqual(site.orders, [{ name: 'Grace = "G"', speed: 's', gift: true, password: 'other' }]);
  site.customers.pop();
  await assert.rejects(run(), /No single element/);
  assert.deepEqual(site.archived, ['Ada']);
});

test("a person's menus, frames, shadow roots, drags and tabs work in Playwright and in a skill", async () => {
  const did = (what, value = true) => `report('${what}', ${value})`;
  const site = await rig.site({
    '/': `<style>li ul { display: none; position: absolute; left: 200px } li:hover ul { display: block }</style>
      <ul><li><span id="menu">Reports</span><ul><li><a href="/work">Monthly</a></ul></ul>`,
    '/work': `<iframe src="/frame"></iframe><div id="host"></div><p><span>Town</span><input id="town" onchange="${did('town', 'value')}">
      <fieldset onchange="${did('by', 'event.target.value')}"><legend>Delivery</legend>
        <label><input type="radio" name="by" value="post"> Post</label><label><input type="radio" name="by" value="van"> Van</label></fieldset>
      <label>Receipt <input type="file" onchange="${did('file', 'files[0].name')}"></label>
      <p draggable="true" id="card">Card</p><p id="bin" ondragover="event.preventDefault()" ondrop="${did('dropped')}">Bin</p>
      <a href="/other" target="_blank">Open</a> <button id="last" onclick="${did('named', "prompt('New name?')")}">Rename</button>
      <script>host.attachShadow({ mode: 'open' }).innerHTML = \`<button id="deep" onclick="${did('deep')}">Deep</button>\`</script>`,
    '/frame': `<button id="framed" onclick="${did('framed')}">Framed</button>`,
    '/other': `<button id="there" onclick="${did('there')}">There</button>`,
  });
  const [client, agent] = await Promise.all([rig.client(), rig.client({ args: [] })]);
  const { runId } = await client.json('robot_training_start', { url: site.url('/') });
  const person = await Person.at(rig.cdp, site.url('/'));
  await person.hover('#menu');
  await person.click('a');
  await person.type('#town', 'Oslo');
  for (const selector of ['#framed', '#deep', '[value=van]']) await person.click(selector);
  await person.upload('[type=file]', rig.file('old.txt', 'old'));
  await person.drag(['#card'], ['#bin']);
  await person.click('a');
  const there = await Person.at(rig.cdp, site.url('/other'));
  await there.sees('tabroost-indicator');
  await there.click('#there');
  await person.tab.send('Page.bringToFront');
  await person.answering(() => person.click('#last'), { accept: true, promptText: 'Atlas' });
  const expected = async (changes) => {
    await site.event('named');
    const same = {
      town: 'Oslo',
      framed: true,
      deep: true,
      by: 'van',
      file: 'old.txt',
      dropped: true,
      there: true,
      named: 'Atlas',
    };
    assert.deepEqual(
      site.events
        .splice(0)
        .map(({ name, value }) => [name, value])
        .sort(),
      Object.entries({ ...same, ...changes }).sort(),
    );
  };
  await expected();
  const { outputDir } = await client.json('robot_training_stop', { runId, closeTab: true });
  await client.call('save_routine', { name: 'hard', runId });

  const run = await playwright((await client.json('export_routine', { name: 'hard', format: 'playwright' })).content);
  await run('town=Bern', 'delivery=Post', `receipt=${rig.file('new.txt', 'new')}`, 'new_name=Globe');
  await expected({ town: 'Bern', by: 'post', file: 'new.txt', named: 'Globe' });

  const session = readFileSync(join(outputDir, 'recording.json'), 'utf8');
  const { skillMarkdown } = await client.json('compile_recording', { session, name: 'hard' });
  await agent.call('execute', { code: blocks(skillMarkdown).join('') });
  await expected();
});

test('@puppeteer/replay runs an export, and the flow imports again', async (t) => {
  const { site, client, exported } = await train();
  const { content, warnings } = await exported('chrome-recorder');
  assert.deepEqual(warnings, ['Replace {{password}} with its value.']);
  assert.equal(await replayFlow(t, content), true);
  await until('the row to be archived', () => site.archived.length === 1);

  await client.call('import_routine', { name: 'again', content });
  const again = await client.json('run_routine', { name: 'again', params: { password: PASSWORD } });
  assert.equal(again.status, 'passed', JSON.stringify(again));
  assert.deepEqual(site.orders, [ORDER, ORDER]);
  assert.deepEqual(site.archived, ['Ada', 'Ada']);
});

test('no export types a secret on another host', async (t) => {
  const login = `<label>Password <input id="pw" type="password" oninput="report('typed', location.hostname)"></label>`;
  const [site, client, agent] = await Promise.all([
    rig.site({ '/': login, '/there': login }),
    rig.client(),
    rig.client({ args: [] }),
  ]);
  const { runId } = await client.json('robot_training_start', { url: site.url('/') });
  await client.call('browser_type', { selector: '#pw', text: PASSWORD });
  await site.event('typed');
  const { outputDir } = await client.json('robot_training_stop', { runId, closeTab: true });
  await client.call('save_routine', { name: 'login', runId });
  const exported = async (format) => (await client.json('export_routine', { name: 'login', format })).content;
  const location = site.url('/there').replace('127.0.0.1', 'localhost');
  site.routes['/'] = (_, response) => response.writeHead(302, { location }).end();

  await assert.rejects(
    (await playwright(await exported('playwright')))(`password=${PASSWORD}`),
    /on localhost, not on 127/,
  );
  const flow = await exported('chrome-recorder');
  await assert.rejects(replayFlow(t, flow), /on localhost, not on 127|Waiting failed/);
  await client.call('import_routine', { name: 'back', content: flow });
  const { failure } = await client.json('run_routine', { name: 'back', params: { password: PASSWORD } });
  assert.match(failure.reason, /on localhost, not on 127/);
  const session = readFileSync(join(outputDir, 'recording.json'), 'utf8');
  const code = blocks((await client.json('compile_recording', { session, name: 'login' })).skillMarkdown).join('');
  await assert.rejects(agent.call('execute', { code: code.replace('= null;', `= '${PASSWORD}';`) }), /not on 127/);
  assert.deepEqual(
    site.events.filter(({ value }) => value !== '127.0.0.1'),
    [],
  );
});

test('a Playwright script reads as its routine does, and checks what a step shows', async () => {
  const [site, client] = await Promise.all([rig.site({ '/': `${STOCK.page}<button>Save</button>` }), rig.client()]);
  const script = async (steps) => {
    await client.call('save_routine', {
      name: 'stock',
      routine: { steps: [{ action: 'navigate', url: site.url('/') }, ...steps] },
    });
    return (await playwright((await client.json('export_routine', { name: 'stock', format: 'playwright' })).content))();
  };
  assert.deepEqual(JSON.parse((await script(STOCK.steps)).stdout), STOCK.outputs);
  await assert.rejects(
    script([{ action: 'click', target: { name: 'Save' }, expect: { shows: ['Saved'] } }]),
    /does not show "Saved"/,
  );
});

test('a Playwright script loops, branches and uses what it read', async () => {
  const page = `<table aria-label="Guests"><tr><th>Full name<th>Reply<tr><td>Ada & Co<td>Yes<tr><td>Bo<td>No</table>`;
  const echo =
    '<h1></h1><script>document.querySelector("h1").append(...new URLSearchParams(location.search).values())</script>';
  const [site, client] = await Promise.all([rig.site({ '/': page, '/echo': echo }), rig.client()]);
  const greet = [
    { action: 'navigate', url: site.url('/echo?q={{item.full_name}}&on={{today}}') },
    { action: 'read_text', target: { role: 'heading' }, output: 'title' },
  ];
  const note = [{ action: 'set', output: 'absent', value: 'Dear {{item.full_name}}', pattern: 'Dear (.*)' }];
  const branch = { action: 'if', value: '{{item.reply}}', equals: 'Yes', steps: greet, else: note };
  const steps = [
    { action: 'navigate', url: site.url('/') },
    { action: 'read_table', target: { role: 'table', name: 'Guests' }, output: 'guests' },
    { action: 'for_each', list: 'guests', steps: [branch] },
  ];
  await client.call('save_routine', { name: 'guests', routine: { steps } });
  const { content, warnings } = await client.json('export_routine', { name: 'guests', format: 'playwright' });
  const outputs = JSON.parse((await (await playwright(content))()).stdout);
  assert.deepEqual(
    [warnings, outputs.title, outputs.absent],
    [[], [`Ada & Co${new Date().toLocaleDateString('sv')}`], ['Bo']],
  );
  assert.deepEqual(outputs, (await client.json('run_routine', { name: 'guests' })).outputs);
});

test('a Playwright script copies, edits and chooses as its routine does', async () => {
  const page = `<h1>Ticket 71 is open</h1><input aria-label="Note" value="See draft" id="note">
    <div role="combobox" aria-label="Team" aria-controls="teams" tabindex="0" id="team" onclick="teams.hidden = false">None</div>
    <ul role="listbox" id="teams" hidden onclick="team.textContent = event.target.textContent; hidden = true">
    <li role="option">Sales<li role="option">Sales East</ul>`;
  const [site, client] = await Promise.all([rig.site({ '/': page }), rig.client()]);
  const target = { role: 'textbox', name: 'Note' };
  const steps = [
    { action: 'navigate', url: site.url('/') },
    { action: 'copy', target: { role: 'heading' }, output: 'ticket', between: ['Ticket', 'is'], private: true },
    { action: 'edit', target, replacing: 'draft', value: 'ticket' },
    { action: 'edit', target, at: 'end', value: ' {{ticket}}' },
    { action: 'select', target: { role: 'combobox', name: 'Team' }, values: ['Sales'] },
    { action: 'evaluate', expression: `[note.value === 'See ticket 71', team.textContent]`, output: 'held' },
  ];
  await client.call('save_routine', { name: 'ticket', routine: { steps } });
  const { content } = await client.json('export_routine', { name: 'ticket', format: 'playwright' });
  const { failure, outputs } = await client.json('run_routine', { name: 'ticket' });
  const wanted = { held: [true, 'Sales'] };
  assert.deepEqual(
    [failure, outputs, JSON.parse((await (await playwright(content))()).stdout)],
    [undefined, wanted, wanted],
  );
});

test("a flow as DevTools' Recorder writes it becomes a routine with parameters and no password", async () => {
  const [site, client] = await Promise.all([ordersApp(rig), rig.client()]);
  const on = (name, id) => ({
    target: 'main',
    selectors: [[`aria/${name}`], [`#${id}`], [`xpath///*[@id="${id}"]`], [`pierce/#${id}`]],
  });
  const click = (...element) => ({ type: 'click', ...on(...element), offsetX: 9, offsetY: 9 });
  const press = (key) => ['keyDown', 'keyUp'].map((type) => ({ type, target: 'main', key }));
  const steps = [
    {
      type: 'setViewport',
      width: 900,
      height: 700,
      deviceScaleFactor: 1,
      isMobile: false,
      hasTouch: false,
      isLandscape: false,
    },
    {
      type: 'navigate',
      url: site.url('/'),
      assertedEvents: [{ type: 'navigation', url: site.url('/'), title: 'New order' }],
    },
    click('Customer name ', 'customer'),
    { type: 'change', value: 'Adx', ...on('Customer name ', 'customer') },
    ...press('Backspace'),
    { type: 'change', value: 'Ada', ...on('Customer name ', 'customer') },
    click('Shipping', 'speed'),
    { type: 'change', value: 'x', ...on('Shipping', 'speed') },
    click(' Gift wrap', 'gift'),
    { type: 'change', value: PASSWORD, target: 'main', selectors: ['aria/Password', '#pw'] },
    ...press('Enter'),
    { type: 'waitForElement', selectors: [['text/Order placed']] },
    { type: 'waitForExpression', expression: 'document.title === "New order"' },
  ];
  const { params } = await client.json('import_routine', {
    name: 'flow',
    content: JSON.stringify(parse({ title: 'Order', steps })),
  });
  assert.deepEqual(params, [
    { name: 'customer_name', secret: false, default: 'Ada' },
    { name: 'shipping', secret: false, default: 'x' },
    { name: 'password', secret: true },
  ]);
  const result = await client.json('run_routine', {
    name: 'flow',
    params: { customer_name: 'Grace', password: 'other' },
  });
  assert.equal(result.status, 'passed', JSON.stringify(result));
  assert.deepEqual(site.orders, [{ name: 'Grace', speed: 'x', gift: true, password: 'other' }]);
});
