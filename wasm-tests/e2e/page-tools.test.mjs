// The tools that a page declares by WebMCP, and the routines that stand in for them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Rig, until } from './rig/index.mjs';
import { endpoint } from './rig/training.mjs';

const rig = await Rig.start({ chromeArgs: ['--enable-features=WebMCP'] });

const SHOP = `<title>Shop</title><p id="cart">Empty</p><a href="/plain">Away</a><script>
  const tool = (name, execute, more, options) => document.modelContext.registerTool({ name, description: 'Does ' + name, execute, ...more }, options);
  const properties = { sku: { type: 'string' }, count: { type: 'integer' }, size: { enum: ['S', 'L'] } };
  tool('add', async ({ sku, count }) => {
    await fetch('/cart', { method: 'POST', body: JSON.stringify({ sku, count }) });
    cart.textContent = count + ' in the cart';
    return { total: count * 5 };
  }, { inputSchema: { type: 'object', properties, required: ['sku'] }, annotations: { readOnlyHint: true } });
  tool('throws', () => { throw new Error('Out of stock') });
  tool('declines', () => ({ isError: true, content: [{ type: 'text', text: 'No such order' }] }));
  tool('hangs', () => new Promise(() => {}));
  const ending = new AbortController();
  tool('once', () => void setTimeout(() => ending.abort()), {}, { signal: ending.signal });
</script>`;

async function shop(options) {
  const cart = endpoint();
  return { cart, tab: await rig.page(SHOP, { '/cart': cart, '/plain': '<p>Nothing here</p>' }, options) };
}
const names = async (tab) => (await tab.json('list_page_tools')).tools.map(({ name }) => name).sort();
const under = (policy) => ({
  env: { TABROOST_ACTION_POLICY: rig.file(`policy-${Math.random()}.json`, JSON.stringify(policy)) },
});

test('a declared tool is announced, listed and called, with what it changed', async () => {
  const { tab, cart } = await shop();
  assert.match(tab.opened, /The page declares 5 tools: .*"add".*list_page_tools/);
  const { source, tools } = await tab.json('list_page_tools');
  const add = tools.find(({ name }) => name === 'add');
  assert.deepEqual([source, add.description, add.inputSchema.required], ['page', 'Does add', ['sku']]);
  const input = { sku: 'lamp', count: 2 };
  const reply = await tab.client.call('call_page_tool', { name: 'add', input }, { markers: true });
  assert.match(reply, /^--- untrusted page content.*"total":10.*POST \/cart 200.*2 in the cart/s);
  assert.deepEqual(cart.bodies, [input]);
  const code = `return (await bridge.send({ type: 'call_page_tool', name: 'add', input: { sku: 'rug', count: 3 } })).output`;
  assert.match(await tab.call('execute', { code }), /"total":15/);
});

test('input that the schema rules out is refused, and a failure is an error', async () => {
  const { tab, cart } = await shop();
  const refused = [
    [{}, /input.sku` is missing/],
    [{ sku: 'a', count: '2' }, /input.count` must be of the type "integer"/],
    [{ sku: 'a', size: 'M' }, /input.size` must be one of/],
    [{ sku: 'a', cuont: 2 }, /input.cuont` is not in/],
  ];
  for (const [input, complaint] of refused)
    await assert.rejects(tab.call('call_page_tool', { name: 'add', input }), complaint);
  assert.deepEqual(cart.bodies, []);
  await assert.rejects(tab.call('call_page_tool', { name: 'throws' }), /rejected.*Out of stock/);
  await assert.rejects(tab.call('call_page_tool', { name: 'declines' }), /rejected.*No such order/);
  await assert.rejects(tab.call('call_page_tool', { name: 'hangs', timeoutMs: 2000 }), { code: 'outcome_unknown' });
  await assert.rejects(tab.call('call_page_tool', { name: 'ad' }), /not_found.*"add"/);
});

test('the list follows the page through a removal, a navigation, Back and a new worker', async () => {
  const { tab } = await shop();
  const rest = ['add', 'declines', 'hangs', 'throws'];
  await tab.call('call_page_tool', { name: 'once' });
  await until('the tool to go', async () => !(await names(tab)).includes('once'));
  await rig.stopWorker();
  assert.deepEqual(await until('the next worker', () => names(tab).catch(() => {})), rest);
  await tab.call('browser_click', { text: 'Away' });
  assert.deepEqual(await tab.json('list_page_tools'), { source: 'none', tools: [] });
  await tab.call('browser_go_back');
  assert.deepEqual(
    (await names(tab)).filter((name) => name !== 'once'),
    rest,
  );
});

test("a form's tool is sent only if the form says so", async () => {
  const booked = endpoint(() => [200, '<p>Table booked</p>']);
  const form = (name, more) => `<form toolname="${name}" tooldescription="Books" ${more} method="post" action="/book">
    <label>Guest <input name="guest"></label><button>Send ${name}</button></form>`;
  const tab = await rig.page(form('ask', '') + form('book', 'toolautosubmit'), { '/book': booked });
  assert.match(await tab.call('call_page_tool', { name: 'ask', input: { guest: 'Ida' } }), /sent nothing.*Ida/s);
  assert.deepEqual(booked.bodies, []);
  assert.match(await tab.call('call_page_tool', { name: 'book', input: { guest: 'Jon' } }), /Table booked/);
  assert.deepEqual(booked.bodies, [{ guest: 'Jon' }]);
});

test("a tool's own hints open nothing that the policy closes", async () => {
  for (const options of [{ args: ['--full', '--read-only'] }, under({ sites: { readOnly: ['127.0.0.1'] } })]) {
    const { tab, cart } = await shop(options);
    assert.ok((await names(tab)).includes('add'));
    await assert.rejects(tab.call('call_page_tool', { name: 'add', input: { sku: 'a' } }));
    assert.deepEqual(cart.bodies, []);
  }
});

test("a frame's tool names its site, and keeps to that site's rules", async () => {
  const inner = `<script>document.modelContext.registerTool({ name: 'pay', description: 'Pays', execute: () => 'paid' })</script>`;
  const open = (options) =>
    rig.page('<iframe allow="tools" src="{{crossUrl}}/inner"></iframe>', { '/inner': inner }, options);
  const tab = await open();
  const [{ origin }] = await until('the tool', async () => {
    const { tools } = await tab.json('list_page_tools');
    return tools.length && tools;
  });
  assert.equal(origin, tab.site.crossUrl(''));
  assert.match(await tab.call('call_page_tool', { name: 'pay' }), /paid/);
  const guarded = await open(under({ sites: { readOnly: ['localhost'] } }));
  await until('the tool', async () => (await names(guarded)).length);
  await assert.rejects(guarded.call('call_page_tool', { name: 'pay' }), { code: 'policy_denied' });
});

test("a page that declares none offers its site's routines", async () => {
  const signed = endpoint(({ guest }) => (guest === 'Nobody' ? [422, '<p>Refused</p>'] : [200, '<p>Signed.</p>']));
  const form = `<form method="post" action="/sign"><label>Guest <input name="guest"></label><button>Sign</button></form>`;
  const tab = await rig.page(form, { '/sign': signed });
  await tab.call('browser_type', { label: 'Guest', text: 'Ida', submit: true });
  await tab.call('save_routine', { name: 'sign' });
  assert.doesNotMatch(await tab.call('browser_navigate', { url: tab.site.sameSiteUrl('/') }), /routines/);
  assert.deepEqual(await names(tab), []);
  assert.match(
    await tab.call('browser_navigate', { url: tab.site.url('/') }),
    /routines give this site 1 tool: "sign"/,
  );
  const { source, tools } = await tab.json('list_page_tools');
  assert.deepEqual([source, tools[0].inputSchema.required], ['routines', ['guest']]);
  await assert.rejects(tab.call('call_page_tool', { name: 'sign' }), /input.guest` is missing/);
  assert.equal((await tab.json('call_page_tool', { name: 'sign', input: { guest: 'Jon' } })).status, 'completed');
  await assert.rejects(tab.call('call_page_tool', { name: 'sign', input: { guest: 'Nobody' } }), { code: 'rejected' });
  assert.deepEqual(
    signed.bodies.map(({ guest }) => guest),
    ['Ida', 'Jon', 'Nobody'],
  );
});
