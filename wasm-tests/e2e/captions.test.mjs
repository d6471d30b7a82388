// Fields that a page has hidden behind a widget, or has not tied to their labels.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();

const fill = (tab, values) =>
  tab.call('browser_fill_form', { fields: Object.entries(values).map(([label, value]) => ({ label, value })) });
const valuesIn = (tab) => tab.eval(`[...document.querySelectorAll('input,select,textarea')].map((it) => it.value)`);

test('a field goes by the caption just before it', async () => {
  const tab =
    await rig.page(`<div><label><span>Town *</span></label><div><p><input placeholder="Type here"></p></div></div>
    <label>Street:</label><br><input><label>Floor</label><input>
    <table><tr><td>Size</td><td><select><option>S<option>L</select></td></tr></table>`);
  await fill(tab, { Town: 'Oslo', Street: 'Elm Row', Floor: '3', Size: 'L' });
  assert.deepEqual(await valuesIn(tab), ['Oslo', 'Elm Row', '3', 'L']);
});

test('a caption is not taken for a field that is called otherwise, or is one of several', async () => {
  const tab = await rig.page(`<h2>Billing</h2><p><label>Town <input></label></p>
    <p>Your discount is applied</p><p><input></p>
    <p>Period</p><p><input> <input></p>
    <p>Extras</p><div><h3>Coupon</h3><input></div>
    <p>Total</p><p><input aria-label="Quantity"></p>`);
  for (const label of ['Billing', 'discount', 'Period', 'Extras', 'Total']) {
    await fails(tab.call('browser_type', { label, text: 'x', timeoutMs: 1000 }), 'not_found');
  }
  assert.deepEqual(await valuesIn(tab), ['', '', '', '', '', '']);
});

test("a hidden text area's label leads to the editor in its place", async () => {
  const tab = await rig.page(`<label for="raw">Note</label><textarea id="raw" hidden></textarea>
    <div><button>Bold</button><div id="editor" contenteditable style="min-height: 60px">Old</div></div>`);
  await fill(tab, { Note: 'New words' });
  assert.equal(await tab.eval('editor.innerText.trim()'), 'New words');
});

test("a caption finds its field in a form whose fields' names hide its members", async () => {
  const tab = await rig.page(`<p>Guests</p><form><input name="children"><input name="role" type="hidden"></form>`);
  await fill(tab, { Guests: '2' });
  assert.deepEqual(await valuesIn(tab), ['2', '']);
});

test('a select and the widget in its place are one control', async () => {
  const tab = await rig.page(`<label id="name" for="own">Size</label>
    <select id="own" style="position: absolute; width: 1px; height: 1px; padding: 0; border: 0; opacity: 0"><option>S<option>L</select>
    <div id="face" role="combobox" aria-labelledby="name" aria-controls="list" tabindex="0" onclick="list.hidden = false">S</div>
    <ul id="list" role="listbox" hidden onclick="own.value = face.textContent = event.target.textContent; hidden = true">
      <li role="option">S</li><li role="option">L</li></ul>`);
  await fill(tab, { Size: 'L' });
  assert.deepEqual(await valuesIn(tab), ['L']);
});

test('a row of boxes and a group of radio buttons each go by one name', async () => {
  const box = (at) => `<input aria-label="Pin digit ${at}" maxlength="1" size="1">`;
  const star = (at) => `<input type="radio" name="stars" aria-label="${at}" value="${at}">`;
  const tab = await rig.page(`<form>${[1, 2, 3, 4].map(box).join('')}
    <p><label>Stars</label><span role="radiogroup">${[1, 2, 3].map(star).join('')}</span></p></form>`);
  await fill(tab, { Pin: '4029', Stars: '2' });
  assert.deepEqual((await valuesIn(tab)).slice(0, 4), ['4', '0', '2', '9']);
  assert.equal(await tab.eval('document.forms[0].stars.value'), '2');
});

test('the label also leads into the frame of such an editor', async () => {
  const tab = await rig.page(`<label for="raw">Note</label><textarea id="raw" hidden></textarea>
    <div><button>Bold</button><iframe srcdoc="<body contenteditable>Old"></iframe></div>`);
  await fill(tab, { Note: 'New words' });
  assert.equal(await tab.eval('frames[0].document.body.innerText.trim()'), 'New words');
});

test('a caption stands for square boxes that pass the focus on', async () => {
  const box = '<input style="width: 30px; height: 30px" oninput="this.nextSibling?.focus()">';
  const tab = await rig.page(`<p>Pin</p><p>${box.repeat(4)}</p>`);
  await fill(tab, { Pin: '4029' });
  assert.deepEqual(await valuesIn(tab), ['4', '0', '2', '9']);
});

const SIZES = `<ul id="list" role="listbox" hidden style="position: absolute; margin: 0; background: #eee"
  onclick="held = event.target.textContent; for (const it of document.querySelectorAll('input,select')) it.value = held; window.face?.append(held); hidden = true">
  <li role="option">S</li><li role="option">L</li></ul><script>let held</script>`;
for (const [kind, control] of Object.entries({
  'a field within a combobox': '<div role="combobox" aria-controls="list"><span><input></span></div>',
  'a combobox that is named by its value':
    '<div role="combobox" aria-controls="list" aria-labelledby="own"><input id="own" aria-labelledby="own" value="S" readonly></div>',
  'a combobox under its own field': `<div id="face" role="combobox" aria-controls="list" style="height: 24px; width: 200px"></div>
    <input style="display: block; margin-top: -24px; width: 20px">`,
  'a field that its combobox covers': `<div role="combobox" aria-controls="list" style="position: relative; width: 200px">
    <input><span style="position: absolute; inset: 0"></span></div>`,
  'an inert field in a button': '<button aria-haspopup="listbox" aria-controls="list"><input readonly inert></button>',
  'a read-only field that invites a click': '<input readonly style="cursor: pointer">',
})) {
  test(`${kind} gets its option chosen`, async () => {
    const tab = await rig.page(`<label>Size</label><div onclick="list.hidden = false">${control}</div>${SIZES}`);
    await fill(tab, { Size: 'L' });
    assert.equal(await tab.eval('held'), 'L');
  });
}

test('the label of a select that is clipped away leads to the field in its place', async () => {
  const tab =
    await rig.page(`<div><input role="combobox" readonly aria-controls="list" onclick="window.list.hidden = false">
    <div style="height: 0; overflow: hidden"><select id="own" tabindex="-1"><option>S<option>L</select></div></div>
    <label for="own">Size</label>${SIZES}`);
  await fill(tab, { Size: 'L' });
  assert.deepEqual(await valuesIn(tab), ['L', 'L']);
});

test("a group's first text stands for it, and no later one", async () => {
  const radio = (size) => `<label><input type="radio" name="size" value="${size}">${size}</label>`;
  const tab = await rig.page(
    `<form><fieldset><span>Size</span><div>${radio('S')}${radio('L')}</div><span>Fit</span></fieldset></form>`,
  );
  await fill(tab, { Size: 'L' });
  assert.equal(await tab.eval('document.forms[0].size.value'), 'L');
  await fails(fill(tab, { Fit: 'S' }), 'not_found');
});

test('the label of a hidden field leads to the slider before it, but not to that of another', async () => {
  const slider = `<div role="slider" tabindex="0" aria-valuenow="1" aria-valuemax="9" style="width: 20px; height: 20px"
    onkeydown="this.ariaValueNow -= event.key === 'ArrowLeft' ? 1 : -1"></div>`;
  const tab = await rig.page(`<div><label for="heat">Heat</label>${slider}<input id="heat" hidden></div>
    <div><label>Size</label>${slider}<label for="code">Code</label><input id="code" hidden></div>`);
  await fill(tab, { Heat: 4 });
  await fails(fill(tab, { Code: 5 }), 'not_actionable', /not visible/);
  assert.deepEqual(await tab.eval(`[...document.querySelectorAll('[role]')].map((it) => it.ariaValueNow)`), ['4', '1']);
});

test('a caption stands for a hidden select and its widget together', async () => {
  const tab = await rig.page(`<label>Size</label><div><select hidden><option>S<option>L</select>
    <div role="combobox" aria-controls="list" onclick="list.hidden = false"><input readonly value="S"></div></div>${SIZES}`);
  await fill(tab, { Size: 'L' });
  assert.deepEqual(await valuesIn(tab), ['L', 'L']);
});

test('a field of one pixel behind drawn boxes, or behind a dropdown, is shown and takes its value', async () => {
  const tiny = 'position: absolute; width: 1px; height: 1px; overflow: hidden; padding: 0; border: 0';
  const tab = await rig.page(`<div style="width: 200px; height: 40px; background: #ddd">
      <input aria-label="Verification" autocomplete="one-time-code" style="${tiny}; opacity: 0"></div>
    <label for="size">Size</label>
    <div style="border: 1px solid; width: 200px; cursor: pointer" onclick="list.hidden = !list.hidden">
      <div style="${tiny}"><input id="size" readonly aria-haspopup="listbox" aria-controls="list"></div><span id="shown">Choose</span></div>
    <ul id="list" role="listbox" hidden onclick="size.value = shown.textContent = event.target.textContent; hidden = true">
      <li role="option">S</li><li role="option">L</li></ul>`);
  assert.match(tab.opened, /textbox "Verification".*textbox "Size"/s);
  await fill(tab, { Verification: '402913', Size: 'L' });
  assert.deepEqual(await valuesIn(tab), ['402913', 'L']);
});
