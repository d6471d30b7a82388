// Editing, styles, overlays, pictures, PDF and OCR.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { Person } from './rig/person.mjs';
import { colorAt, raw, saved } from './rig/results.mjs';

const rig = await Rig.start();
const WHITE = [255, 255, 255];
const keep = (name, bytes) => process.env.SCREENSHOTS && writeFileSync(`${process.env.SCREENSHOTS}/${name}.png`, bytes);

test('elements are edited, in frames too', async () => {
  const tab = await rig.page(
    '<main><h1 hidden>Old</h1><p>Gone</p><i>x</i></main><iframe src="{{crossUrl}}/in"></iframe>',
    {
      '/in': '<button>Inner</button>',
    },
  );
  await tab.call('remove_attribute', { selector: 'h1', name: 'hidden' });
  const result = await tab.json('set_attribute', { selector: 'h1', name: 'data-n', value: 1 });
  assert.deepEqual(result, { action: 'set_attribute', selector: 'h1', name: 'data-n' });
  await tab.call('remove_node', { text: 'Gone' });
  await fails(tab.call('set_outer_html', { selector: 'i', html: '<b onclick="1">y</b>' }), 'invalid_param', /`html`/);
  await tab.call('set_outer_html', { selector: 'i', html: '<b onclick="1">y</b>', dangerous: true });
  assert.equal(
    await tab.eval(`document.querySelector('main').innerHTML`),
    '<h1 data-n="1">Old</h1><b onclick="1">y</b>',
  );
  await tab.call('set_outer_html', { ref: await tab.ref('button', 'Inner'), html: '<a href="/">only one = 1</a>' });
  assert.ok(await tab.ref('link', 'only one = 1'));
  await fails(tab.call('remove_node', { selector: 'p' }), 'not_found');
});

test('styles, forced pseudo-classes and fonts', async () => {
  const tab = await rig.page(
    `<link rel="stylesheet" href="{{crossUrl}}/css/fonts.css"><style>a { color: #00f; --gap: 4px } a:hover { color: #f00 }
    @font-face { font-family: Here; src: local(Arial) } h1 { font: 700 30px "Brand Sans" }</style><h1>Title</h1><a href="/">Link</a>`,
    {
      '/css/fonts.css': '@font-face { font-family: "Brand Sans"; font-weight: 700; src: url(b.woff2) format("woff2") }',
    },
  );
  const style = async () =>
    (await tab.json('get_computed_style', { selector: 'a', properties: ['color', '--gap'] })).style;
  assert.deepEqual(await style(), { color: 'rgb(0, 0, 255)', '--gap': '4px' });
  assert.ok((await tab.json('get_computed_style', { selector: 'a' })).propertyCount > 200);
  await tab.call('force_pseudo_state', { selector: 'a', states: ['hover'] });
  await tab.call('set_attribute', { selector: 'h1', name: 'id', value: 'x' });
  assert.equal((await style()).color, 'rgb(255, 0, 0)');
  await tab.call('reset_tab');
  assert.equal((await style()).color, 'rgb(0, 0, 255)');

  await tab.eval('document.fonts.ready.then(() => {})');
  const { fonts, usage, summary } = await tab.json('detect_fonts');
  assert.deepEqual(summary, {
    totalFonts: 2,
    loadedFonts: 0,
    failedFonts: 1,
    providers: ['local', 'self-hosted'],
    formats: ['woff2'],
  });
  assert.equal(fonts.find(({ family }) => family === 'Brand Sans').source, tab.site.crossUrl('/css/b.woff2'));
  assert.deepEqual(usage.h1, { fontFamily: '"Brand Sans"', fontSize: '30px', fontWeight: '700' });
  await fails(tab.call('detect_fonts', { selectors: ['h1['] }), 'invalid_param', /`selectors`/);
});

test('highlights and flashes are drawn', async () => {
  const tab = await rig.page(
    '<div id="box" style="position: absolute; inset: 0; width: 200px; height: 200px; background: #fff"></div>',
  );
  await tab.call('highlight_element', { selector: '#box', color: '#00FF00FF' });
  assert.deepEqual(await colorAt(tab, [50, 50]), [0, 255, 0]);
  assert.deepEqual(await tab.json('highlight_element'), { cleared: true });
  assert.deepEqual(await colorAt(tab, [50, 50]), WHITE);
  await fails(tab.call('highlight_element', { selector: '#box', color: 'greenish' }), 'invalid_param', /`color`/);

  await tab.eval(
    `box.textContent = '.'; (function move() { box.style.top = box.offsetTop ? 0 : '9px'; box.firstChild.data = Date.now(); requestAnimationFrame(move); })()`,
  );
  const isWhite = async () => String(await colorAt(tab, [100, 100])) === String(WHITE);
  for (const command of ['show_paint_rects', 'show_layout_shifts']) {
    await tab.call(command, { enabled: true });
    await until(`${command} to flash`, async () => !(await isWhite()));
    await tab.call(command, { enabled: false });
    await until(`${command} to end`, isWhite);
  }
});

test('a person picks elements, and the page gets none of the clicks', async () => {
  const tab = await rig.page(
    `<button data-testid="pay" onclick="clicked = true">Pay</button><ul><li>A<li>B<li>C</ul><script>clicked = false</script>`,
  );
  const person = await Person.at(rig.cdp, tab.site.url('/'));
  const picking = async (args, act) => {
    const picked = tab.json('pick_element', args);
    await person.sees('tabroost-indicator');
    await act();
    return picked;
  };
  const one = await picking({ label: 'Click the button that pays' }, async () => {
    await person.hover('button');
    keep('picker', Buffer.from((await person.tab.send('Page.captureScreenshot')).data, 'base64'));
    await person.click('button');
  });
  assert.deepEqual(one, {
    status: 'picked',
    verified: true,
    selector: { type: 'css', value: '[data-testid="pay"]', rail: 'attribute' },
    rails: { ...one.rails, xpath: '/html[1]/body[1]/button[1]', textContent: 'Pay', rolePlusText: 'button[Pay]' },
    ref: await tab.ref('button', 'Pay'),
  });
  const several = await picking({ multiple: true }, async () => {
    for (const text of ['A', 'C']) await person.click('li', text);
    await person.press('Enter');
  });
  assert.deepEqual([several.picked, several.arraySelector.value], [2, '/html[1]/body[1]/ul[1]/li']);
  assert.deepEqual(await picking({}, () => person.press('Escape')), { status: 'cancelled' });
  assert.deepEqual(await picking({}, () => tab.call('cancel_picker')), { status: 'cancelled' });
  assert.deepEqual(await tab.json('cancel_picker'), { ok: true, idle: true });
  assert.equal(await tab.eval('clicked'), false);
});

test('pictures are saved at full size, and can show refs', async () => {
  const tab = await rig.page(
    `<body style="margin: 0; height: 9000px"><button style="all: unset; position: absolute; inset: 50px; width: 100px; height: 40px">Pay</button>`,
  );
  const page = await saved(tab, 'take_screenshot', { fullPage: true, format: 'png', save: true });
  assert.equal(page.bytes.readUInt32BE(20), 9000);
  const part = await saved(tab, 'take_screenshot', { text: 'Pay', filename: 'shots/pay.png' });
  assert.deepEqual([part.bytes.readUInt32BE(16), part.bytes.readUInt32BE(20)], [100, 40]);

  assert.deepEqual(await colorAt(tab, [149, 70], { annotate: true }), [197, 34, 31]);
  const marked = await saved(tab, 'take_screenshot', { annotate: true, format: 'png', save: true });
  keep('annotated', marked.bytes);
  assert.deepEqual(marked.refsInView, [`${await tab.ref('button', 'Pay')} button "Pay"`]);
  assert.deepEqual(await colorAt(tab, [149, 70]), WHITE);
});

test('a full-page picture covers an app that scrolls in a pane, and leaves the pane as it was', async () => {
  const tab =
    await rig.page(`<body style="margin:0;overflow:hidden"><div style="position:fixed;inset:0;display:grid;grid-template-rows:50px 1fr">
    <nav>Mail</nav><div id="pane" style="overflow:auto"><div style="height:2400px"></div><div style="height:50px;background:#f00"></div></div></div>`);
  const place = '[pane.scrollTop, pane.clientHeight]';
  const before = await tab.eval(`pane.scrollTop = 300; ${place}`);
  const { bytes } = await saved(tab, 'take_screenshot', { fullPage: true, format: 'png', save: true });
  assert.equal(bytes.readUInt32BE(20), 2500);
  assert.deepEqual(await colorAt(tab, [20, 1985], { fullPage: true }), [255, 0, 0]);
  assert.deepEqual(await tab.eval(place), before);
  assert.match(await tab.call('take_screenshot', { fullPage: true, annotate: true, save: true }), /a pane scrolls/);
});

test('a page prints to PDF', async () => {
  const tab = await rig.page('<p style="break-after: page">One</p><p style="break-after: page">Two</p><p>Three</p>');
  const { bytes, pages, data } = await saved(tab, 'print_to_pdf', { format: 'legal', landscape: true });
  assert.deepEqual([String(bytes.subarray(0, 5)), pages, data], ['%PDF-', 3, undefined]);
  assert.match(String(bytes), /MediaBox \[0 0 1008 612\]/);
  const inScript = await raw(tab, { type: 'print_to_pdf', pageRanges: '2' });
  assert.deepEqual([inScript.pages, Buffer.from(inScript.data, 'base64').length], [1, inScript.sizeBytes]);
  await fails(tab.call('print_to_pdf', { pageRanges: '9-' }), 'invalid_param', /`pageRanges`/);
  await fails(tab.call('print_to_pdf', { marginTop: 11 }), 'invalid_param', /`marginTop`/);
});

test('OCR reads a canvas, or says how to install tesseract', async () => {
  const html = `<canvas width="500" height="120"></canvas><script>const pen = document.querySelector('canvas').getContext('2d');
    pen.font = '28px sans-serif'; pen.fillText('Invoice total 4217', 40, 70)</script>`;
  const tab = await rig.page(html);
  const { text, confidence, regions } = await tab.json('ocr_screenshot', { selector: 'canvas' });
  assert.deepEqual([text, confidence > 0.7], ['Invoice total 4217', true]);
  assert.ok(Math.abs(regions[0].bounds.x - 42) < 5 && Math.abs(regions[0].bounds.y - 49) < 5);
  assert.equal((await tab.json('execute', { code: `return ocrScreenshot({ selector: 'canvas' })` })).text, text);
  await fails(tab.call('ocr_screenshot', { language: '--help' }), 'invalid_param', /`language`/);
  const without = await rig.page(html, {}, { env: { PATH: rig.workspace.dir } });
  await fails(without.call('ocr_screenshot'), 'unsupported', /install tesseract/);
});

test('elements and labels are ranked by their words', async () => {
  const tab = await rig.page(
    `<a href="/">Shipping options</a><button>Cancel order</button><button onclick="report('paid', 1)">Place order</button>`,
  );
  const { confidence, output } = await tab.json('semantic_find', { query: 'the button for placing my order' });
  assert.deepEqual([confidence, output.candidates.map(({ score }) => score)], [1, [1, 0.667]]);
  await tab.call('browser_click', { ref: output.candidates[0].ref });
  assert.ok(await tab.site.event('paid'));
  const context = { pageSnapshot: '- link "Help" [ref=e90]', candidateActions: [{ ref: 'e91', name: 'Helpdesk' }] };
  const given = (await tab.json('semantic_find', { query: 'help', context })).output.candidates;
  assert.deepEqual(
    given.map(({ ref, score }) => `${ref} ${score}`),
    ['e90 1', 'e91 0.85'],
  );
  const classified = await tab.json('semantic_classify', {
    input: 'Your payment failed',
    labels: ['login', 'payment error', 'payment'],
  });
  assert.deepEqual(
    classified.output.ranked.map(({ label, score }) => `${label} ${score}`),
    ['payment 1', 'payment error 0.5', 'login 0'],
  );
});
