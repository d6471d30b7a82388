// Scripts and goals, which run as jobs in tabs of their own.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { fails, refIn } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { endpoint } from './rig/training.mjs';

const rig = await Rig.start();

const FORM = `<title>Order</title><main><h1>Order a lamp</h1><form method="post" action="/order"><input name="customer" aria-label="Customer">
  <label>Town <input name="town"></label><select name="size" aria-label="Size"><option>S<option>L</select><button>Order</button></form>
  <a href="/help" target="_blank">Help</a><p>Key sk-ant-api03-${'aB3xY9'.repeat(8)}</p></main>`;
const shop = (options) =>
  rig.page(
    FORM,
    { '/order': endpoint(() => [200, '<title>Done</title><h1>Thanks</h1>']), '/help': '<title>Help</title>' },
    options,
  );

const [literal, variable, js] = ['literal', 'variable', 'js_eval'].map((kind) => (value) => ({ kind, value }));
const field = (object, field) => ({ kind: 'field_access', value: { object, field } });
const tool = (tool, input, output) => ({ type: 'tool_call', tool, input, output });
const collect = (value) => ({ type: 'collect', value });

async function run(client, steps, limits) {
  const { script_id } = await client.json('run_script', { script: { schema_version: 1, steps }, limits });
  return (await client.json('wait_for_jobs', { script_ids: [script_id] }))[0];
}

test('a JSON script has all ten kinds of step, and tabs of its own', async () => {
  const tab = await shop();
  const done = await run(tab.client, [
    { type: 'assign', variable: 'who', value: literal('Ada') },
    tool('select_option', { selector: 'select', label: 'L' }),
    tool('fill_form', { fields: { customer: '$who', Town: 'Porto' }, submit: true }, 'sent'),
    collect(field(variable('sent'), 'success')),
    {
      type: 'for_loop',
      variable: 'n',
      from: literal(1),
      to: literal(3),
      steps: [{ type: 'yield', value: variable('n') }],
    },
    {
      type: 'for_each',
      variable: 'pair',
      iterable: literal([['a', 'b']]),
      steps: [collect({ kind: 'array_index', value: { array: variable('pair'), index: literal(1) } })],
    },
    {
      type: 'while_loop',
      condition: js('(window.turns = (window.turns ?? 0) + 1) < 3'),
      steps: [collect(js('turns'))],
    },
    { type: 'if_else', condition: literal([]), then_steps: [collect('then')], else_steps: [collect('else')] },
    {
      type: 'try_catch',
      try_steps: [tool('execute_js', { script: 'boom()' })],
      catch_steps: [{ type: 'yield', value: '$why' }],
      finally_steps: [collect('finally')],
      error_var: 'why',
    },
    { type: 'parallel', branches: [1, 2].map(() => [collect(js('window.turns ?? "fresh"'))]) },
    tool('refresh', { resend: true }),
    tool('go_back'),
    tool('click', { text: 'Help' }),
    tool('switch_tab', { index: 1 }),
    collect(js('document.title')),
  ]);
  assert.deepEqual([done.status, done.error], ['done', null]);
  assert.deepEqual(done.extracted_data, [true, 'b', 1, 2, 'else', 'finally', 'fresh', 'fresh', 'Help']);
  assert.match(done.yielded_data.join(), /^1,2,.*boom is not defined/);
  assert.deepEqual(tab.site.routes['/order'].bodies[0], { customer: 'Ada', town: 'Porto', size: 'L' });
  await until('its tabs to close', async () => (await tab.json('list_tabs')).tabs.length === 1);
  assert.equal(await tab.eval('document.title + document.forms[0].customer.value'), 'Order');
});

test("fill_form submits the form that it filled, and not another's button", async () => {
  const [find, erase] = [endpoint(() => [200, 'Found']), endpoint(() => [200, 'Erased'])];
  const tab = await rig.page(
    `<form method="post" action="/find"><input name="q" aria-label="Search"></form>
    <form method="post" action="/erase"><button>Erase</button></form>`,
    { '/find': find, '/erase': erase },
  );
  await run(tab.client, [tool('fill_form', { fields: { Search: 'lamp' }, submit: true })]);
  assert.deepEqual([find.bodies, erase.bodies], [[{ q: 'lamp' }], []]);
});

test('fill_form keeps to the form that form_selector names', async () => {
  const [bill, ship] = [endpoint(() => [200, 'Billed']), endpoint(() => [200, 'Shipped'])];
  const tab = await rig.page(
    `<form method="post" action="/bill"><label>Town <input name="a"></label><label>Card <input name="b"></label></form>
    <form method="post" action="/ship" id="ship"><label>Town <input name="c"></label><button>Ship</button></form>`,
    { '/bill': bill, '/ship': ship },
  );
  const fill = (fields) => run(tab.client, [tool('fill_form', { fields, form_selector: '#ship', submit: true })]);
  await fill({ Town: 'Oslo' });
  assert.match(JSON.stringify(await fill({ Card: '4242' })), /No element matches/);
  assert.deepEqual([bill.bodies, ship.bodies], [[], [{ c: 'Oslo' }]]);
});

test("acrawl's other tools do what they say", async () => {
  const tab = await rig.page('Start', {
    '/long': `<title>Long</title><main><h1>Story</h1><p>Once upon a time.</p><a href="/x" onmouseover="this.id = 'met'">More</a></main><div style="height:4000px" onclick="this.id = 'hit'"></div>`,
    '/a.txt': 'file',
  });
  const done = await run(tab.client, [
    tool('navigate', { url: tab.site.url('/long') }, 'page'),
    tool('read_content', { heading: 'story' }, 'part'),
    tool('list_resources', {}, 'resources'),
    tool('page_map', { scope: 'main' }, 'map'),
    tool('set_device', { viewport: { width: 600, height: 400 } }),
    tool('hover', { selector: 'a' }),
    tool('click_at', { x: 50, y: 350 }),
    tool('press_key', { key: 'Escape' }),
    tool('wait', { selector: '#hit' }),
    tool('scroll', { direction: 'down', pixels: 200 }),
    tool('screenshot', { save: true }, 'shot'),
    tool('save_file', { url: tab.site.url('/a.txt') }, 'file'),
    ...[
      field('$page', 'content'),
      field('$part', 'content'),
      field('$resources', 'links'),
      '$map',
      field('$shot', 'path'),
      field('$file', 'path'),
    ].map(collect),
    collect(js('[innerWidth, scrollY, !!met]')),
  ]);
  assert.equal(done.error, null);
  const patterns = [
    /# Story.*Once upon/,
    /Once upon/,
    /\/x"/,
    /heading .+Story/,
    /\.jpe?g/,
    /a\.txt/,
    /\[600,200,true\]/,
  ];
  for (const [at, pattern] of patterns.entries()) assert.match(JSON.stringify(done.extracted_data[at]), pattern);
});

test('limits hold against a try_catch, a yield shows at once, and a malformed script does nothing', async () => {
  const tab = await shop();
  const forever = { type: 'while_loop', condition: true, steps: [collect('x')] };
  const over = await run(tab.client, [{ type: 'try_catch', try_steps: [forever], catch_steps: [] }], { max_steps: 5 });
  assert.deepEqual([over.status, over.steps_executed, over.extracted_data.length], ['error', 5, 5]);
  assert.match((await run(tab.client, [forever], { max_output_bytes: 10 })).error, /max_output_bytes/);
  assert.match(
    (await run(tab.client, [tool('wait', { seconds: 30 })], { per_step_timeout_secs: 1 })).error,
    /per_step_timeout_secs/,
  );

  const { jobId } = await tab.json('run_script', {
    script: { steps: [{ type: 'yield', value: 7 }, tool('wait', { seconds: 25 })] },
  });
  await until('the yield', async () => (await tab.json('get_job_result', { jobId })).yielded_data[0] === 7);
  assert.equal((await tab.json('cancel_job', { jobId })).status, 'cancelled');
  await fails(
    run(tab.client, [tool('click', { text: 'Order' }), { type: 'collect' }]),
    'invalid_param',
    /script.steps\[1\].value/,
  );
  await fails(
    run(tab.client, [{ type: 'parallel', branches: [[], [], []] }], { max_parallel_branches: 2 }),
    'invalid_param',
  );
  assert.equal(tab.site.routes['/order'].bodies.length, 0);
});

test('scripts are saved, listed, read, run by name and deleted', async () => {
  const tab = await shop();
  const script = `await browser.navigate({ url: '${tab.site.url('/help')}' }); return (await browser.evaluate({ expression: 'document.title' })).result`;
  await tab.call('save_script', { name: 'title', script });
  await tab.call('run_script', { script: JSON.stringify({ steps: [collect(1)] }), save_as: 'one' });
  await fails(tab.call('save_script', { name: '../up', script }), 'invalid_param');
  assert.deepEqual(
    (await tab.json('list_scripts')).scripts.map(({ name, kind }) => `${name} ${kind}`),
    ['one json', 'title javascript'],
  );
  assert.equal((await tab.json('read_script', { name: 'title' })).script, script);
  await tab.call('run_script', { name: 'title' });
  assert.deepEqual(
    (await tab.json('wait_for_jobs')).map((job) => job.extracted_data),
    [[1], 'Help'],
  );
  assert.equal(await tab.eval('document.title'), 'Order');
  await tab.call('delete_script', { name: 'title' });
  await fails(tab.call('run_script', { name: 'title' }), 'not_found');
});

const KEY = 'test-key-0123456789abcdef';
const events = (list) => list.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
const halves = (text) => [text.slice(0, 5), text.slice(5)];
const STREAMS = {
  openai: (name, args) =>
    events([
      { choices: [{ delta: { tool_calls: [{ index: 0, id: 'c1', function: { name } }] } }] },
      ...halves(args).map((part) => ({
        choices: [{ delta: { tool_calls: [{ index: 0, function: { arguments: part } }] } }],
      })),
      { choices: [{ delta: {}, finish_reason: 'tool_calls' }] },
    ]),
  anthropic: (name, args) =>
    events([
      { type: 'content_block_start', index: 0, content_block: { type: 'tool_use', id: 'c1', name, input: {} } },
      ...halves(args).map((partial_json) => ({
        type: 'content_block_delta',
        index: 0,
        delta: { type: 'input_json_delta', partial_json },
      })),
      { type: 'message_stop' },
    ]),
};

/** Each turn gives `[tool, arguments]`, or answers by itself. It is passed the text of the latest message. */
async function scriptedModel(api, turns) {
  const requests = [];
  const route = async (request, response) => {
    const body = await json(request);
    requests.push({ body, headers: request.headers });
    const { content } = body.messages.at(-1);
    const call = turns.shift()(content[0].content ?? content, response);
    if (Array.isArray(call))
      response.end(STREAMS[api](call[0], typeof call[1] === 'string' ? call[1] : JSON.stringify(call[1])));
  };
  const site = await rig.site({ '/v1/chat/completions': route, '/v1/messages': route });
  const prefix = api.toUpperCase();
  return { site, requests, env: { [`${prefix}_API_KEY`]: KEY, [`${prefix}_BASE_URL`]: site.url('/v1') } };
}

for (const api of ['openai', 'anthropic']) {
  test(`a goal rides out a 429, a cut stream and malformed calls, and becomes a routine: ${api}`, async () => {
    const seen = [];
    const noting = (call) => (text) => seen.push(text) && (typeof call === 'function' ? call(text) : call);
    const model = await scriptedModel(api, [
      (_, response) => response.writeHead(429, { 'retry-after': '0' }).end('slow down'),
      (_, response) =>
        response.write(STREAMS[api]('browser_click', '{"text":"Order"}').split('\n\n').slice(0, 3).join('\n\n'), () =>
          response.destroy(),
        ),
      () => ['browser_click', '{"text": "Ord'],
      noting(['browser_evaluate', { expression: '1' }]),
      noting(['browser_snapshot', {}]),
      noting((page) => ['browser_type', { ref: refIn(page, /"Customer"/), text: 'Ada' }]),
      () => ['browser_click', { text: 'Order', role: 'button' }],
      () => ['finish', { success: true, summary: 'Ordered', extracted_data: [{ lamps: 1 }] }],
    ]);
    const tab = await shop({ env: model.env });
    const { summary, extracted_data, steps_executed, model_used, runId } = await tab.json('run_goal', {
      goal: 'Order a lamp for Ada',
      model: `${api}/small`,
    });
    assert.deepEqual(
      [summary, extracted_data, steps_executed, model_used],
      ['Ordered', [{ lamps: 1 }], 6, `${api}/small`],
    );
    assert.match(seen.join('\n'), /no JSON object.*no tool "browser_evaluate".*--- untrusted.*Key \[REDACTED\]/s);
    const [{ body, headers }] = model.requests;
    assert.deepEqual([body.model, headers['x-api-key'] ?? headers.authorization.slice(7)], ['small', KEY]);

    await tab.call('save_routine', { name: api, runId });
    assert.equal((await tab.json('run_routine', { name: api, params: { customer: 'Bo' } })).status, 'passed');
    assert.deepEqual(
      tab.site.routes['/order'].bodies.map(({ customer }) => customer),
      ['Ada', 'Bo'],
    );
    assert.equal(model.requests.length, 8);
  });
}

test('a goal keeps to the policy and its steps, and says how to set a key', async () => {
  await fails((await rig.client()).call('run_goal', { goal: 'Anything' }), 'permission_denied', /ANTHROPIC_API_KEY/);
  const click = () => ['click', { text: 'Order', role: 'button' }];
  const model = await scriptedModel('openai', [
    click,
    click,
    (_, response) => response.writeHead(401).end(`${KEY} is wrong`),
  ]);
  const policy = rig.file('no-clicks.json', '{"default": "allow", "deny": ["browser_click"]}');
  const tab = await shop({ env: { ...model.env, TABROOST_ACTION_POLICY: policy } });
  const result = await tab.json('run_goal', { goal: 'Order', allowed_tools: ['click', 'page_map'], max_steps: 2 });
  assert.deepEqual(
    [result.success, result.steps_executed, result.runId, tab.site.routes['/order'].bodies],
    [false, 2, undefined, []],
  );
  assert.deepEqual(
    model.requests[0].body.tools.map((tool) => tool.function.name),
    ['browser_snapshot', 'finish'],
  );
  assert.doesNotMatch(
    await fails(tab.call('run_goal', { goal: 'Order' }), 'permission_denied', /401/),
    new RegExp(KEY),
  );
  await fails(tab.call('run_goal', { goal: 'Order', allowed_tools: ['close_tab'] }), 'invalid_param');
  assert.equal((await tab.json('get_recording_status')).active, false);
});

test('a goal that is cut off, refused or idle is no routine', async () => {
  const says = (content, finish_reason) => (_, response) => {
    response.end(events([{ choices: [{ delta: { content }, finish_reason }] }]));
  };
  const model = await scriptedModel('openai', [
    says('First I will', 'length'),
    says('I cannot help with that.', 'stop'),
    says('I still cannot.', 'stop'),
    () => ['finish', { summary: 'No verdict' }],
    () => ['finish', { success: true, summary: 'There was nothing to do.' }],
  ]);
  const tab = await shop({ env: model.env });
  await tab.call('save_routine', { name: 'kept', routine: { steps: [{ action: 'reload' }] } });
  const goal = () => tab.json('run_goal', { goal: 'Order', save_as: 'kept' });
  const [cut, refused, idle] = [await goal(), await goal(), await goal()];
  assert.deepEqual([cut.success, refused.success, idle.steps_executed], [false, false, 2]);
  assert.match(`${cut.summary} ${refused.summary} ${idle.routine.error}`, /"length".*still cannot.*did nothing/);
  assert.deepEqual((await tab.json('get_routine', { name: 'kept' })).steps, [{ action: 'reload' }]);
});

test("without a name a goal takes the provider's newest model, and a retired name is answered with today's", async () => {
  const refusal = (status, message) => (_, response) =>
    response.writeHead(status).end(JSON.stringify({ error: { message } }));
  const model = await scriptedModel('openai', [
    refusal(400, "Function tools are not supported with reasoning. Set reasoning_effort to 'none'."),
    () => ['browser_snapshot', {}],
    () => ['finish', { success: true, summary: 'Seen' }],
    refusal(404, 'No such model'),
  ]);
  const data = ['gpt-7-mini', 'gpt-8-mini', 'gpt-9-tts'].map((id) => ({ id }));
  model.site.routes['/v1/models'] = (_, response) => response.end(JSON.stringify({ data }));
  // A proxy cannot reach this machine, so it must be passed over.
  const tab = await shop({ env: { ...model.env, ALL_PROXY: (await rig.site({})).url('') } });
  assert.equal((await tab.json('run_goal', { goal: 'Look' })).model_used, 'openai/gpt-8-mini');
  assert.deepEqual(
    model.requests.map(({ body }) => body.reasoning_effort),
    [undefined, 'none', 'none'],
  );
  await fails(
    tab.call('run_goal', { goal: 'Look', model: 'gpt-4' }),
    'invalid_param',
    /Use one of: gpt-7-mini, gpt-8-mini/,
  );
});

test("a model's reasoning goes back as it came", async () => {
  const thoughts = {
    openai: ['Let me ', 'look.'].map((reasoning_content) => ({ choices: [{ delta: { reasoning_content } }] })),
    anthropic: [
      { type: 'content_block_start', content_block: { type: 'thinking', thinking: '', signature: '' } },
      ...['Let me ', 'look.'].map((thinking) => ({
        type: 'content_block_delta',
        delta: { type: 'thinking_delta', thinking },
      })),
      { type: 'content_block_delta', delta: { type: 'signature_delta', signature: 'signed' } },
    ],
  };
  const sent = {};
  for (const api of ['openai', 'anthropic']) {
    const model = await scriptedModel(api, [
      (_, response) => response.end(events(thoughts[api]) + STREAMS[api]('browser_snapshot', '{"a": 1}')),
      () => ['finish', { success: true, summary: 'Seen' }],
    ]);
    await (await shop({ env: model.env })).call('run_goal', { goal: 'Look', model: `${api}/small` });
    sent[api] = model.requests[1].body.messages.at(-2);
  }
  assert.equal(sent.openai.reasoning_content, 'Let me look.');
  assert.deepEqual(sent.anthropic.content, [
    { type: 'thinking', thinking: 'Let me look.', signature: 'signed' },
    { type: 'tool_use', id: 'c1', name: 'browser_snapshot', input: { a: 1 } },
  ]);
});

test("a server under the system's own authority is trusted, and no other", async (t) => {
  const options = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=company -keyout -';
  const uses = ['subjectAltName=IP:127.0.0.1', 'basicConstraints=CA:FALSE'].flatMap((use) => ['-addext', use]);
  const pem = execFileSync('openssl', ['req', ...options.split(' '), ...uses], { stdio: ['ignore', 'pipe', 'ignore'] });
  const answer = STREAMS.openai('finish', '{"success": true, "summary": "Seen"}');
  const server = createServer({ key: pem, cert: pem }, (_, response) => response.end(answer));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const env = { OPENAI_BASE_URL: `https://127.0.0.1:${server.address().port}/v1` };
  const goal = async (env) => (await rig.client({ env })).json('run_goal', { goal: 'Look', model: 'openai/small' });
  assert.equal((await goal({ ...env, SSL_CERT_FILE: rig.file('company.pem', pem) })).success, true);
  await fails(goal(env), 'disconnected', /certificate/);
});
