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

test('a slider whose input is clipped away and read-only is shown, and moved by its keys', async () => {
  const tab = await rig.page(`<div style="width: 200px; height: 20px; background: #ddd">
    <div style="position: absolute" onkeydown="event.preventDefault(); heat.ariaValueNow = heat.value -= event.key === 'ArrowLeft' ? 1 : -1">
      <input id="heat" type="range" readonly value="10" aria-label="Heat" aria-valuenow="10" aria-valuemax="100"
        style="position: absolute; clip: rect(0, 0, 0, 0)"></div></div>`);
  assert.match(tab.opened, /slider "Heat"/);
  await fill(tab, { Heat: 13 });
  assert.equal(await tab.eval('heat.ariaValueNow'), '13');
});

for (const [kind, control] of Object.entries({
  'beside its field': '<p id="tags"></p><input role="combobox" aria-label="Fruit" aria-controls="fruit">',
  'that are options themselves': `<div id="tags" role="listbox" style="border: 1px solid" data-role="option">
    <input role="combobox" aria-label="Fruit" aria-controls="fruit" style="border: 0"></div>`,
})) {
  test(`a picker whose list stays open is believed by tags ${kind}`, async () => {
    const tab = await rig.page(`<div onclick="fruit.hidden = false"><label>Order</label>${control}</div>
      <ul id="fruit" role="listbox" hidden><li role="option">Fig</li><li role="option">Plum</li></ul>
      <script>fruit.onclick = ({ target }) => {
        tags.insertAdjacentHTML('afterbegin', '<b role="' + (tags.dataset.role ?? 'button') + '">' + target.textContent + '</b>');
        target.remove();
      }</script>`);
    await tab.call('browser_select_option', { text: 'Fruit', values: ['Plum'] });
    assert.equal(await tab.eval('tags.innerText.trim()'), 'Plum');
    await tab.eval('fruit.onclick = null');
    await fails(tab.call('browser_select_option', { text: 'Fruit', values: ['Fig'] }), 'rejected');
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

test('an editor that spoils typed lines, and copies its text as a key goes up, sends the right text', async () => {
  const tab = await rig.page(`<label for="raw">Note</label><div>
    <div contenteditable onkeydown="return event.key !== 'Enter'" onkeyup="raw.value = this.innerText">Old</div>
    <textarea id="raw" hidden></textarea></div>`);
  await fill(tab, { Note: 'One\nTwo' });
  assert.equal(await tab.eval('raw.value'), 'One\nTwo');
});

test('an editor that catches a paste in a hidden box gets its lines there', async () => {
  const tab = await rig.page(`<div id="shown" contenteditable aria-label="Note">Old</div>
    <div id="box" contenteditable aria-hidden="true" style="position: fixed; left: -999px"></div><script>
    let model;
    shown.onpaste = () => {
      box.focus();
      setTimeout(() => {
        model = [...box.children].map((line) => line.textContent);
        shown.innerText = model.join('\\n');
        shown.focus();
      });
    };
  </script>`);
  await fill(tab, { Note: 'One\nTwo <b>' });
  assert.deepEqual(await tab.eval('model'), ['One', 'Two <b>']);
});

test('a native slider whose page waits for the key to go up is set, with one change', async () => {
  const tab = await rig.page(`<input type="range" aria-label="Heat" value="10" step="5"
    onkeyup="held = this.value" onchange="changes.push(this.value)"><script>let held; const changes = []</script>`);
  for (const heat of ['65', '0', '5']) {
    await fill(tab, { Heat: heat });
    assert.equal(await tab.eval('held'), heat);
  }
  assert.deepEqual(await tab.eval('changes'), ['65', '0', '5']);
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

test('a clear text area that grows over its code is read back', async () => {
  const tab = await rig.page(`<div style="width: 300px"><textarea aria-label="Code" spellcheck="false" rows="1"
    style="color: transparent; field-sizing: content; width: 100%"></textarea></div>`);
  await fill(tab, { Code: 'if a:\n  b()\n  c()' });
  assert.deepEqual(await valuesIn(tab), ['if a:\n  b()\n  c()']);
});

test('a mask that moves the caret late gets the digits in their order', async () => {
  const tab = await rig.page(`<input aria-label="Account" onkeydown=""
    oninput="this.setSelectionRange(0, 0); setTimeout(() => this.setSelectionRange(99, 99), 40)">`);
  await fill(tab, { Account: '12345' });
  assert.deepEqual(await valuesIn(tab), ['12345']);
});

test('a cell that is drawn anew for its edit, and after it, is set and read back', async () => {
  const tab =
    await rig.page(`<div role="grid"><div role="row" id="row"><div role="gridcell">22</div></div></div><script>
    const draw = (html) => { row.innerHTML = '<div role="gridcell">' + html + '</div>' };
    row.ondblclick = () => { draw('<input>'); row.querySelector('input').focus() };
    row.onkeydown = ({ key, target }) => { if (key === 'Enter') draw(Math.min(target.value, 80)) };
  </script>`);
  const set = (value) => tab.call('browser_fill_form', { fields: [{ selector: '[role=gridcell]', value }] });
  await set('75');
  assert.equal(await tab.eval('row.innerText'), '75');
  await fails(set('99'), 'rejected', /it shows "80"/);
});

test('an option that says more once it is chosen is still known', async () => {
  const tab =
    await rig.page(`<button aria-haspopup="listbox" aria-controls="list" onclick="list.hidden = false">Fruit</button>
    <ul id="list" role="listbox" aria-multiselectable="true" hidden
      onclick="event.target.ariaSelected = true; event.target.insertAdjacentHTML('beforeend', '<p>chosen</p>')">
      <li role="option">Fig</li><li role="option">Plum</li></ul>`);
  await tab.call('browser_select_option', { text: 'Fruit', values: ['Plum'] });
  assert.equal(await tab.eval('list.children[1].ariaSelected'), 'true');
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

test('a list that takes several says what it still holds', async () => {
  const tab =
    await rig.page(`<div id="box" role="combobox" aria-label="Fruit" aria-controls="list" tabindex="0" onclick="list.hidden = false"><b>Fig</b></div>
    <ul id="list" role="listbox" aria-multiselectable="true" hidden
      onclick="event.target.ariaSelected = true; box.insertAdjacentHTML('beforeend', ' <b>' + event.target.textContent + '</b>'); hidden = true">
      <li role="option" aria-selected="true">Fig</li><li role="option">Plum</li></ul>`);
  assert.match(await fill(tab, { Fruit: 'Plum' }), /it still holds "Fig" too/);
});
