import assert from 'node:assert/strict';
import { test } from 'node:test';
import { body, fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();
const LOG = `<script>const log = []; addEventListener('click', (event) => log.push(event.isTrusted && event.target.id), true)</script>`;

test('a refusal names the obstacle, and nothing is clicked', async () => {
  const tab = await rig.page(`<button id="off" disabled>Off</button><button id="gone" hidden>Gone</button>
    <div inert><button id="numb">Numb</button></div><input id="fixed" readonly>
    <p style="position:relative"><button id="pay">Pay</button><span id="veil" style="position:absolute;inset:-5px"></span></p>${LOG}`);
  const refuses = (name, args, why) => fails(tab.call(name, { ...args, timeoutMs: 1500 }), 'not_actionable', why);
  await refuses('browser_click', { selector: '#pay' }, /button "Pay" is covered by span#veil/);
  await refuses('browser_click', { selector: '#off' }, /disabled/);
  await refuses('browser_click', { selector: '#gone' }, /not visible/);
  await refuses('browser_click', { selector: '#numb' }, /inert/);
  await refuses('browser_type', { selector: '#fixed', text: 'x' }, /read-only/);
  assert.deepEqual(await tab.eval('log'), []);

  const waiting = tab.call('browser_click', { selector: '#pay' });
  await tab.eval('veil.remove()');
  await waiting;
  assert.deepEqual(await tab.eval('log'), ['pay']);
});

test('a cover that appears under the arriving pointer gets no click', async () => {
  const tab =
    await rig.page(`<button id="other">Other</button><button id="pay" onpointerover="trap.hidden = false">Pay</button>
    <div id="trap" hidden style="position:fixed;inset:0" onpointerdown="log.push('pressed')"></div>${LOG}`);
  await tab.call('browser_hover', { text: 'Other' });
  await fails(tab.call('browser_click', { text: 'Pay', timeoutMs: 1000 }), 'not_actionable', /div#trap/);
  assert.deepEqual(await tab.eval('log'), []);
});

test('the click finds a part of the element that is its own, still and uncovered', async () => {
  const tab =
    await rig.page(`<header style="position:fixed;top:0;left:0;right:0;height:60vh;background:#ccc;z-index:1"></header><div style="height:2000px"></div>
    <div id="card" style="cursor:pointer;width:300px;padding:20px;text-align:center">Card<br><button id="inner">Delete</button><br>text</div>
    <button id="slides" style="position:relative">Slides</button><div style="height:2000px"></div>${LOG}`);
  await tab.call('browser_click', { selector: '#card' });
  await tab.eval(
    `slides.onclick = () => log.push(slides.getAnimations()[0].playState); void slides.animate({ left: ['0px', '200px'] }, { duration: 500, fill: 'forwards' })`,
  );
  await tab.call('browser_click', { text: 'Slides' });
  assert.deepEqual(await tab.eval('log'), ['card', 'slides', 'finished']);
});

test('clicks reach into transformed frames of another site, but not through a cover over them', async () => {
  const tab = await rig.page(
    `<div style="height:1500px"></div><iframe src="{{crossUrl}}/outer" width="600" height="400" style="border:9px solid;transform:scale(0.7) rotate(5deg)"></iframe>
    <div id="veil" hidden style="position:fixed;inset:0"></div>`,
    {
      '/outer': '<iframe src="/inner" style="margin:80px;padding:11px"></iframe>',
      '/inner': `<input aria-label="Name" id="field"><button style="margin:40px" onclick="report('approved', [event.isTrusted, field.value])">Approve</button>`,
    },
  );
  await tab.call('browser_type', { label: 'Name', text: 'Ada' });
  await tab.call('browser_click', { text: 'Approve' });
  assert.deepEqual(await tab.site.event('approved'), [true, 'Ada']);
  await tab.eval('veil.hidden = false');
  await fails(tab.call('browser_click', { text: 'Approve', timeoutMs: 700 }), 'not_actionable', /div#veil/);
});

test('buttons, modifiers, double clicks and points', async () => {
  const tab =
    await rig.page(`<button id="it" style="position:absolute;left:100px;top:100px;width:80px;height:40px">It</button><script>
    const log = [];
    for (const type of ['click', 'dblclick', 'contextmenu']) it.addEventListener(type, (event) => { event.preventDefault(); log.push(type + (event.shiftKey ? '+shift' : '')) });
  </script>`);
  await tab.call('browser_click', { text: 'It', button: 'right' });
  await tab.call('browser_click', { text: 'It', modifiers: { shift: true } });
  await tab.call('browser_double_click', { text: 'It' });
  assert.match(await tab.call('browser_click', { x: 110, y: 110 }), /^clicked button "It" at \(110, 110\)/);
  assert.deepEqual(await tab.eval('log'), ['contextmenu', 'click+shift', 'click', 'click', 'dblclick', 'click']);
});

test('keys and chords go to the focused element, and the reply says where the focus went', async () => {
  const tab = await rig.page(`<input aria-label="One" id="one" value="old"><button>Two</button>`);
  await tab.call('browser_focus', { text: 'One' });
  await tab.call('browser_press_key', { key: 'Control+a' });
  assert.deepEqual(body(await tab.call('browser_press_key', { key: 'n', modifiers: { shift: true } })), [
    '~ textbox "One" [ref]: N',
  ]);
  assert.match(await tab.call('browser_press_key', { key: 'Tab' }), /focus is on button "Two"/);
  await tab.call('browser_press_key', { key: 'Backspace', selector: '#one' });
  assert.equal(await tab.eval('one.value'), '');
});

test('scrolling says how far it got, and waits for what it loads', async () => {
  const tab = await rig.page(
    `<div style="height:3000px"></div><p id="end">End</p><script>
    new IntersectionObserver(async ([{ isIntersecting }]) => { if (isIntersecting) end.textContent = await (await fetch('/more.txt')).text() }).observe(end)</script>`,
    { '/more.txt': 'Loaded more' },
  );
  assert.match(await tab.call('browser_scroll', { deltaY: 500 }), /^scrolled to 500 of \d+ px/);
  assert.match(await tab.call('browser_scroll', { text: 'End' }), /Loaded more/);
  await tab.call('browser_scroll', { deltaY: 9999 });
  assert.match(await tab.call('browser_scroll', { deltaY: 10 }), /^could not scroll further/);
});

test('native and pointer drags both arrive, also at a target out of view', async () => {
  const tab =
    await rig.page(`<div draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'seven')">Card</div>
    <div id="handle" style="user-select:none">Handle</div><div id="near" style="margin:60px">Near</div><div style="height:2000px"></div>
    <div ondragover="event.preventDefault()" ondrop="event.preventDefault(); log.push(event.dataTransfer.getData('text/plain'))">Far</div>
    <script>const log = []; handle.onpointerdown = () => addEventListener('pointerup', (event) => log.push(event.target.id), { once: true })</script>`);
  await tab.call('browser_drag', { from: '#handle', to: '#near' });
  await tab.call('browser_drag', { textFrom: 'Card', textTo: 'Far' });
  assert.deepEqual(await tab.eval('log'), ['near', 'seven']);
});

test('actions in one tab run in order, while a cancelled one never starts', async () => {
  const tab = await rig.page(
    `<button id="a" disabled>A</button><button id="b">B</button><button id="c">C</button>${LOG}`,
  );
  const cancel = new AbortController();
  const calls = [
    tab.call('browser_click', { text: 'A' }),
    tab.call('browser_click', { text: 'B' }, { signal: cancel.signal }),
    tab.call('browser_click', { text: 'C' }),
  ];
  assert.match(await tab.call('browser_snapshot'), /"A" \[disabled\]/);
  cancel.abort();
  await assert.rejects(calls[1]);
  await tab.call('browser_snapshot');
  await tab.eval('a.disabled = false');
  await Promise.all([calls[0], calls[2]]);
  assert.deepEqual(await tab.eval('log'), ['a', 'c']);
});

test('a click that outlasts its deadline is in doubt, and is not sent again', async () => {
  const tab = await rig.page(
    `<button id="slow" onclick="for (const end = Date.now() + 2500; Date.now() < end; );">Slow</button>${LOG}`,
  );
  await fails(tab.call('browser_click', { text: 'Slow', timeoutMs: 1500 }), 'outcome_unknown', /may have taken effect/);
  assert.deepEqual(await tab.eval('log'), ['slow']);
});

test('a dialog ends the action at once, blocks the page, and is answered only when asked', async () => {
  const tab = await rig.page(
    `<button onclick="ask()">Rename</button><p id="out"></p><script>
    async function ask() { const name = prompt('New name?', 'Old'); if (confirm('Sure?')) out.textContent = name + await (await fetch('/saved.txt')).text() }</script>`,
    { '/saved.txt': ' saved' },
  );
  await fails(tab.call('handle_dialog', { accept: true }), 'not_found');
  assert.match(await tab.call('browser_click', { text: 'Rename' }), /prompt dialog "New name\?" is open/);
  await fails(tab.call('browser_snapshot'), 'dialog_open', /handle_dialog/);
  assert.equal((await tab.json('get_dialog')).dialog.defaultPrompt, 'Old');
  assert.match(
    await tab.call('handle_dialog', { accept: true, promptText: 'Budget' }),
    /confirm dialog "Sure\?" is open/,
  );
  assert.match(await tab.call('handle_dialog', { accept: true }), /\+ text: Budget saved/);
  assert.equal((await tab.json('get_dialog')).dialog, null);
});

test('browser_evaluate returns values of every kind, and survives bad scripts', async () => {
  const tab = await rig.page('<p id="p">Hi</p><script>let runs = 0</script>');
  const cases = [
    ['6 * 7', 42],
    ['{ a: 1, b: [null] }', { a: 1, b: [null] }],
    ['const n = 2; return n * 2', 4],
    ['const n = 3; n', 3],
    ['await Promise.resolve("late")', 'late'],
    ['Promise.resolve([p, new Set([1])])', ['<p#p>', [1]]],
    ['const loop = {}; loop.self = loop; loop', { self: '[Circular]' }],
    ['"\\ud83d"', '\ufffd'],
  ];
  for (const [expression, result] of cases) assert.deepEqual(await tab.eval(expression), result, expression);
  assert.deepEqual(await tab.json('browser_evaluate', { expression: 'undefined' }), {
    result: null,
    type: 'undefined',
  });
  await fails(tab.eval('runs++; JSON.parse("{")'), 'script_error', /SyntaxError/);
  await fails(tab.eval('Promise.reject(new Error("no"))'), 'script_error', /Error: no/);
  await fails(tab.eval('1 +'), 'script_error', /SyntaxError/);
  await fails(tab.call('browser_evaluate', { expression: 'for (;;);', timeoutMs: 500 }), 'timeout');
  assert.equal(await tab.eval('runs'), 1);
});

test('a click that moves its frame between sites is answered with what arrives', async () => {
  const leadsTo = (name, url) => `<button onclick="location.href = '${url}'">${name}</button>`;
  const tab = await rig.page('<iframe src="{{crossUrl}}/bank"></iframe>', {
    '/bank': leadsTo('Confirm', '{{sameSiteUrl}}/shop'),
    '/shop': leadsTo('Once more', '{{crossUrl}}/bank'),
  });
  for (let round = 0; round < 3; round++) {
    assert.match(await tab.call('browser_click', { text: 'Confirm', timeoutMs: 8000 }), /\+ button "Once more"/);
    assert.match(await tab.call('browser_click', { text: 'Once more', timeoutMs: 8000 }), /\+ button "Confirm"/);
  }
});
