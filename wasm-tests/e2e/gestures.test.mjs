import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();

const BOARD = `<body style="margin:0"><canvas width="500" height="300"></canvas><script>const log = [];
  for (const type of ['pointerdown', 'pointerup', 'dblclick']) addEventListener(type, (event) => log.push([type, event.clientX, event.clientY]));
  let held = 0; onpointermove = (event) => { held += event.buttons }</script>`;

test('a drag goes between points, or by an offset, through the points between', async () => {
  const tab = await rig.page(BOARD);
  await tab.call('browser_drag', { fromX: 10, fromY: 20, toX: 300, toY: 200 });
  await tab.call('browser_drag', { from: 'canvas', deltaX: -50 });
  assert.deepEqual(
    (await tab.eval('log')).join(' '),
    'pointerdown,10,20 pointerup,300,200 pointerdown,250,150 pointerup,200,150',
  );
  assert.ok((await tab.eval('held')) >= 20);
  await fails(
    tab.call('browser_drag', { from: 'canvas', deltaX: 5, toX: 1, toY: 1 }),
    'invalid_param',
    /one destination/,
  );
  await fails(tab.call('browser_drag', { from: 'canvas', deltaY: 9000 }), 'invalid_param', /outside the viewport/);
});

test('a button stays down between calls, and no click is sent meanwhile', async () => {
  const tab = await rig.page(BOARD);
  await fails(tab.call('browser_mouse_up'), 'not_actionable', /No mouse button/);
  await tab.call('browser_mouse_move', { x: 30, y: 40 });
  await tab.call('browser_mouse_down');
  await fails(tab.call('browser_click', { selector: 'canvas' }), 'not_actionable', /browser_mouse_up/);
  await tab.call('browser_mouse_move', { x: 90, y: 40, steps: 3 });
  await tab.call('browser_mouse_up');
  assert.deepEqual(
    [(await tab.eval('log')).join(' '), await tab.eval('held')],
    ['pointerdown,30,40 pointerup,90,40', 3],
  );
  await tab.call('browser_double_click', { x: 7, y: 8 });
  assert.deepEqual(await tab.eval('log.at(-1)'), ['dblclick', 7, 8]);
});

test('an HTML drag is made by hand too, and one that nothing accepts is an error', async () => {
  const tab = await rig.page(`<p draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'ace')">Card</p>
    <p style="margin:50px">Table</p>
    <p ondragover="event.preventDefault()" ondrop="textContent = event.dataTransfer.getData('text/plain')">Pile</p>`);
  await fails(tab.call('browser_drag', { textFrom: 'Card', textTo: 'Table' }), 'rejected', /did not accept/);
  await tab.call('browser_mouse_down', { text: 'Card' });
  await tab.call('browser_mouse_move', { text: 'Table', steps: 5 });
  assert.match(await tab.call('browser_mouse_up', { text: 'Pile' }), /text: ace/);
});

test('the wheel scrolls what is under the pointer, and carries its keys', async () => {
  const tab = await rig.page(`<div id="pane" style="height:100px;overflow:auto"><p style="height:900px">Long</p></div>
    <p id="map">Map</p><script>map.addEventListener('wheel', (event) => { event.preventDefault(); map.textContent = [event.deltaY, event.ctrlKey] })</script>`);
  await tab.call('browser_mouse_wheel', { selector: '#pane', deltaY: 240 });
  assert.equal(await tab.eval('pane.scrollTop'), 240);
  assert.match(
    await tab.call('browser_mouse_wheel', { text: 'Map', deltaY: -60, modifiers: { ctrl: true } }),
    /-60,true/,
  );
});

test('a button and a key can be held', async () => {
  const tab =
    await rig.page(`<button onpointerdown="start()" onpointerup="stop()" onkeydown="start()" onkeyup="stop()">Wipe</button>
    <script>let timer, wipes = 0; const start = () => { timer = setTimeout(() => wipes++, 150) }; window.stop = () => clearTimeout(timer)</script>`);
  await tab.call('browser_click', { text: 'Wipe', holdMs: 600 });
  await tab.call('browser_press_key', { key: 'w', holdMs: 600 });
  assert.equal(await tab.eval('wipes'), 2);
});

test('text without a field goes to the focus, and is read back where it can be', async () => {
  const tab = await rig.page(
    `<input aria-label="Pin" oninput="value = value.replace(/\\D/g, '')"><canvas tabindex="0"></canvas>`,
  );
  await fails(tab.call('browser_type', { text: '12' }), 'not_actionable', /no text field/);
  await tab.call('browser_click', { role: 'textbox' });
  assert.match(await tab.call('browser_type', { text: '12' }), /typed "12" into textbox "Pin"/);
  await fails(tab.call('browser_type', { text: 'x' }), 'rejected');
  await tab.eval(
    `window.keys = ''; const canvas = document.querySelector('canvas'); canvas.onkeydown = ({ key }) => { keys += key }; canvas.focus()`,
  );
  assert.match(await tab.call('browser_type', { text: 'wasd' }), /pressed 4 keys on canvas.*nothing was read back/);
  assert.equal(await tab.eval('keys'), 'wasd');
});

test('a text is selected across elements and in a field, and one that occurs twice needs an index', async () => {
  const tab = await rig.page(`<p>One <b>red</b>
    door, one red hat</p><input id="to" aria-label="To" value="ada@example.com">`);
  await tab.call('browser_select_text', { text: 'red door' });
  assert.equal(await tab.eval('String(getSelection())'), 'red door');
  await fails(tab.call('browser_select_text', { text: 'red' }), 'ambiguous', /2 times/);
  await tab.call('browser_select_text', { text: 'red', index: 1 });
  assert.equal(await tab.eval('getSelection().anchorNode.data.includes("hat")'), true);
  await fails(tab.call('browser_select_text', { text: 'blue' }), 'not_found');
  await tab.call('browser_select_text', { label: 'To', text: 'ada' });
  await tab.call('browser_type', { text: 'bo' });
  assert.equal(await tab.eval('to.value'), 'bo@example.com');
});

test('what a Copy button copied is in the reply, unless it is a secret', async () => {
  const tab =
    await rig.page(`<p>Share <button onclick="navigator.clipboard.writeText('https://a.test/r/7')">Link</button></p>
    <p><button onclick="old()">Old way</button></p><p><button onclick="item()">Long</button></p>
    <p>Password <button onclick="navigator.clipboard.writeText('sunny-otter')">Copy</button></p><p>${'Words. '.repeat(40)}</p><script>
    const item = () => navigator.clipboard.write([new ClipboardItem({ 'text/plain': new Blob(['ab '.repeat(200)], { type: 'text/plain' }) })]);
    function old() { document.oncopy = (event) => { event.clipboardData.setData('text/plain', 'room 12'); event.preventDefault() }; document.execCommand('copy') }</script>`);
  await fails(tab.call('get_clipboard'), 'not_found');
  assert.match(await tab.call('browser_click', { text: 'Link' }), /copied "https:\/\/a.test\/r\/7"/);
  assert.match(await tab.call('browser_click', { text: 'Old way' }), /copied "room 12"/);
  assert.match(await tab.call('browser_click', { text: 'Long' }), /600 characters: see get_clipboard/);
  assert.equal((await tab.json('get_clipboard')).text, 'ab '.repeat(200));
  assert.match(await tab.call('browser_click', { text: 'Copy' }), /copied "\[REDACTED\]"/);
  assert.equal((await tab.json('get_clipboard')).text, '[REDACTED]');
});

test('a custom element has the role, name and state that it declares', async () => {
  const tab =
    await rig.page(`<x-mute tabindex="0">♪</x-mute><script>customElements.define('x-mute', class extends HTMLElement {
    #own = Object.assign(this.attachInternals(), { role: 'switch', ariaLabel: 'Mute', ariaChecked: 'false' });
    connectedCallback() { this.onclick = () => { this.#own.ariaChecked = 'true' } } })</script>`);
  assert.match(await tab.call('browser_check', { text: 'Mute' }), /switch "Mute" \[checked\]/);
});
