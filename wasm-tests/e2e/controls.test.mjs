import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();

const fill = (tab, values) =>
  tab.call('browser_fill_form', { fields: Object.entries(values).map(([label, value]) => ({ label, value })) });

test('a value that the page changed is an error, and is not submitted', async () => {
  const tab = await rig.page(`<form onsubmit="sent = true; return false">
    <input aria-label="Weight" oninput="value = value.replace('.', '')"></form>
    <input aria-label="Card" oninput="value = value.replace(/ /g, '').replace(/(....)(?=.)/g, '$1 ')">
    <input aria-label="Passphrase" type="password" oninput="value = value.slice(0, 4)">
    <select aria-label="Tier" onchange="selectedIndex = 0"><option>Free<option>Gold</select><script>let sent = false</script>`);
  const type = (label, text, more) => tab.call('browser_type', { label, text, ...more });
  await fails(type('Weight', '2.5', { submit: true }), 'rejected', /holds "25", not "2.5", so Enter was not pressed/);
  assert.equal(await tab.eval('sent'), false);
  assert.match(await type('Card', '12345678'), /it now holds "1234 5678"/);
  const message = await fails(type('Passphrase', 'tulip-meadow'), 'rejected', /holds 4 characters, not 12/);
  assert.doesNotMatch(message, /tuli/);
  await fails(tab.call('browser_select_option', { text: 'Tier', value: 'Gold' }), 'rejected', /"Free", not "Gold"/);
});

test('a field that is drawn anew is still read back', async () => {
  const tab = await rig.page(`<p id="row" oninput="this.innerHTML = '<input aria-label=Town value=Bergen>'">
    <input aria-label="Town"></p>`);
  await fails(fill(tab, { Town: 'Oslo' }), 'rejected', /"Bergen", not "Oslo"/);
});

test('a form that missed a field stops a script, which can see what was set', async () => {
  const tab = await rig.page('<input aria-label="Town">');
  const fields = JSON.stringify(['Town', 'Street'].map((label) => ({ label, value: 'x' })));
  const code = `try { await browser.fill_form({ fields: ${fields} }) }
    catch ({ problem, fields }) { return [problem, ...fields.map((field) => field.code ?? field.status)] }`;
  assert.deepEqual(await tab.json('execute', { code }), ['rejected', 'filled', 'not_found']);
});

const LINES = 'while (busy) {\n    wait();\n\n}';

test('a rich editor gets exactly the lines, by whichever paste keeps them', async () => {
  const tab =
    await rig.page(`<div id="page" contenteditable aria-label="Page" style="white-space:pre-wrap"><p>Old</p></div>
    <div id="bare" contenteditable aria-label="Bare">Old</div>
    <div contenteditable aria-label="Locked" onpaste="return false" onbeforeinput="return false">Old</div><script>
    page.onkeydown = () => false;
    page.onpaste = ({ clipboardData }) => {
      const plain = clipboardData.getData('text/plain').split(/\\n+/).map((line) => '<p>' + line + '</p>');
      page.innerHTML = clipboardData.getData('text/html') || plain.join('');
      return false;
    }</script>`);
  assert.doesNotMatch(await fill(tab, { Page: LINES, Bare: LINES }), /holds/);
  const linesIn = (id) => tab.eval(`[...${id}.childNodes].map((line) => line.textContent.replaceAll('\\u00a0', ' '))`);
  assert.deepEqual([await linesIn('page'), await linesIn('bare')], [LINES.split('\n'), LINES.split('\n')]);
  await fails(fill(tab, { Locked: 'New' }), 'rejected', /holds "Old", not "New"/);
});

/** Keeps its own text and selection, draws only its last line, and closes the brackets that are typed. */
const drawnEditor = (onPaste) => `<div style="position:relative;width:300px;height:80px"><pre id="view"></pre>
  <textarea id="keys" aria-label="Source" spellcheck="false" style="position:absolute;top:0;width:1px;height:1px;padding:0;border:0"></textarea></div><script>
  let [source, from, to] = ['one\\ntwo', 0, 0];
  const put = (text) => {
    source = source.slice(0, from) + text + source.slice(to);
    from = to = from + text.length;
    view.textContent = source.split('\\n').at(-1);
    return false;
  };
  put('');
  keys.oninput = () => { put(keys.value.replaceAll('{', '{}')); keys.value = '' };
  keys.onpaste = ({ clipboardData }) => put(clipboardData.getData('text/plain')${onPaste});
  keys.oncopy = ({ clipboardData }) => { clipboardData.setData('text/plain', source.slice(from, to)); return false };
  keys.onkeydown = ({ key, ctrlKey }) => {
    if (key === 'ArrowRight') from = to;
    if (ctrlKey) [from, to] = { a: [0, source.length], End: [source.length, source.length], Home: [0, to] }[key] ?? [from, to];
  }</script>`;

test('an editor that draws its own text is added to, replaced and read back whole', async () => {
  const tab = await rig.page(drawnEditor(''));
  await tab.call('browser_type', { selector: '#keys', text: '\nthree {' });
  await tab.call('browser_type', { selector: '#keys', text: ' four' });
  assert.equal(await tab.eval('source'), 'one\ntwo\nthree { four');
  const code = `return (await browser.type({ selector: '#keys', text: ${JSON.stringify(LINES)}, clearFirst: true })).value.split('\\n')`;
  assert.deepEqual(await tab.json('execute', { code }), LINES.split('\n'));
  assert.equal(await tab.eval('source'), LINES);

  const careless = await rig.page(drawnEditor(".replaceAll('    ', '')"));
  await fails(
    careless.call('browser_type', { selector: '#keys', text: LINES, clearFirst: true }),
    'rejected',
    /it holds "while/,
  );
});

/** Its options have no roles, and only the first three that fit are drawn. It forgets a text that is no choice. */
const PICKER = `<label for="fruit">Fruit</label><div style="position:relative;border:1px solid;width:200px">
  <span id="tags"></span><input id="fruit" role="combobox" style="border:0;width:60px">
  <div id="hint" style="position:absolute;inset:0">Choose</div></div>
  <div id="list" style="position:absolute;width:200px;cursor:pointer;background:white" onmousedown="return false"></div><script>
  const draw = () => {
    const fits = ['Apple', 'Date', 'Fig', 'Plum', 'Plum tomato', 'Sloe'].filter((name) => name.startsWith(fruit.value));
    list.innerHTML = fits.slice(0, 3).map((name) => '<div style="padding:9px">' + name + '</div>').join('');
  };
  const shut = () => { list.innerHTML = fruit.value = '' };
  hint.onclick = fruit.oninput = () => { fruit.focus(); draw() };
  fruit.onblur = shut;
  fruit.onkeydown = ({ key }) => { if (key === 'Escape') shut() };
  list.onclick = ({ target }) => { if (target.textContent !== 'Sloe') tags.innerHTML += '<b>' + target.textContent + '</b>'; shut() };
</script>`;

test('a picker under its own placeholder is opened, filtered and checked', async () => {
  const tab = await rig.page(PICKER);
  await fill(tab, { Fruit: 'Plum' });
  await tab.call('browser_select_option', { text: 'Fruit', values: ['Plum', 'Fig', 'Apple'] });
  await fails(fill(tab, { Fruit: 'Kiwi' }), 'not_found', /Choose one of: "Apple"/);
  await fails(tab.call('browser_select_option', { text: 'Fruit', value: 'Sloe' }), 'rejected', /not "Sloe"/);
  assert.deepEqual(await tab.eval('[...tags.children].map((tag) => tag.textContent)'), ['Plum', 'Fig', 'Apple']);
});

test('a combobox that takes any text keeps it', async () => {
  const tab =
    await rig.page(`<input id="street" role="combobox" aria-label="Street" aria-controls="near" oninput="near.hidden = false">
    <ul id="near" role="listbox" hidden><li role="option">Mill Road East</ul>`);
  assert.match(await fill(tab, { Street: 'Mill Road' }), /only typed, as the options are "Mill Road East"/);
  assert.deepEqual(await tab.eval('[street.value, document.activeElement.id]'), ['Mill Road', 'street']);
});

test('a long list is scrolled to its option, and a hidden select is set through its widget', async () => {
  const tab = await rig.page(`<label for="floor">Floor</label><select id="floor" hidden></select>
    <div id="face" aria-haspopup="listbox" aria-controls="list" onclick="list.hidden = false; draw()">Level 0</div>
    <div id="list" role="listbox" hidden style="height:100px;overflow:auto;position:relative" onscroll="draw()"></div><script>
    for (let at = 0; at < 40; at++) floor.add(new Option('Level ' + at));
    const draw = () => {
      const first = Math.floor(list.scrollTop / 20);
      const rows = [...floor.options].slice(first, first + 6).map(({ index, label }) =>
        '<div role=option style="position:absolute;top:' + index * 20 + 'px">' + label + '</div>');
      list.innerHTML = '<div style="height:800px"></div>' + rows.join('');
    };
    list.onclick = ({ target }) => { floor.value = face.textContent = target.textContent; list.hidden = true }</script>`);
  await fill(tab, { Floor: 'Level 31' });
  assert.deepEqual(await tab.eval('[floor.value, face.textContent]'), ['Level 31', 'Level 31']);
});

test('a select that is only transparent is set through the combobox around it', async () => {
  const tab = await rig.page(`<label for="unit">Unit</label>
    <div id="box" role="combobox" aria-expanded="false" style="position:relative;width:200px" onclick="use(event.target)">
    <select id="unit" tabindex="-1" style="position:absolute;opacity:0;pointer-events:none"><option>Metre<option>Foot</select>
    <div role="listbox"><div id="held" role="option" aria-selected="true">Metre</div></div>
    <div id="list" role="listbox" hidden style="position:absolute"><div role="option">Metre</div><div role="option">Foot</div></div></div><script>
    const use = (target) => {
      if (list.contains(target)) unit.value = held.textContent = target.textContent;
      box.ariaExpanded = list.hidden;
      list.hidden = !list.hidden;
    }</script>`);
  await fill(tab, { Unit: 'Foot' });
  assert.deepEqual(await tab.eval('[unit.value, held.textContent]'), ['Foot', 'Foot']);
});

test('sliders, ratings and groups of radio buttons take a value', async () => {
  const tab =
    await rig.page(`<div id="heat" role="slider" tabindex="0" aria-label="Heat" aria-valuemin="0" aria-valuemax="500" aria-valuenow="0">o</div>
    <div id="stars" role="radiogroup" aria-label="Stars">${[1, 2, 3].map((at) => `<span role="radio" aria-posinset="${at}" aria-checked="true">*</span>`).join('')}</div>
    <fieldset><legend>Wrap</legend><label><input type="radio" name="wrap"> Paper</label><label><input id="box" type="radio" name="wrap"> Box</label></fieldset><script>
    heat.onkeydown = ({ key }) => {
      const step = { ArrowLeft: 2, ArrowRight: -2, PageUp: 50, PageDown: -50 }[key] ?? 0;
      heat.ariaValueNow = Math.max(0, Math.min(500, Number(heat.ariaValueNow) + step));
    };
    stars.onclick = ({ target }) => { for (const star of stars.children) star.ariaChecked = star.ariaPosInSet <= target.ariaPosInSet }</script>`);
  await fill(tab, { Heat: 318, Stars: 2, Wrap: 'Box' });
  const state = `[heat.ariaValueNow, stars.querySelectorAll('[aria-checked=true]').length, box.checked]`;
  assert.deepEqual(await tab.eval(state), ['318', 2, true]);
  await fails(fill(tab, { Heat: 7 }), 'rejected', /no nearer than [68] to 7/);
  await fails(fill(tab, { Heat: 501 }), 'invalid_param', /from 0 to 500/);
});

test('a code is spread over its boxes, but a number in a row of narrow fields is not', async () => {
  const row = (name, more) =>
    `<p id="${name}">${[1, 2, 3, 4].map((at) => `<input aria-label="${name} ${at}" style="width:30px" ${more}>`).join('')}</p>`;
  const passOn = 'oninput="value = value.at(-1); setTimeout(() => nextSibling?.focus())"';
  const tab = await rig.page(row('still', 'maxlength="1"') + row('moving', passOn) + row('sizes', ''));
  await fill(tab, { 'still 1': '47-11', 'moving 1': '0815', 'sizes 1': '12' });
  const values = await tab.eval(
    `[still, moving, sizes].map((row) => [...row.children].map((box) => box.value).join())`,
  );
  assert.deepEqual(values, ['4,7,1,1', '0,8,1,5', '12,,,']);
  await fails(fill(tab, { 'still 1': '12345' }), 'invalid_param', /too long for the 4 boxes/);
});

test('a date is typed in the form that is shown, put into segments, or picked in a calendar', async () => {
  const segment = (name, most) =>
    `<span role="spinbutton" contenteditable aria-label="${name}" aria-valuemax="${most}">--</span>`;
  const tab = await rig.page(`<input id="born" aria-label="Born" placeholder="dd.mm.yyyy">
    <div id="starts" role="group" aria-label="Starts" oninput="event.target.ariaValueNow = Number(event.target.textContent)">${segment('Tag', 31)}.${segment('Monat', 12)}.${segment('Jahr', 9999)}</div>
    <input id="ends" aria-label="Ends" readonly onclick="draw(0)"><div id="sheet" style="position:absolute;width:200px;background:white"></div><script>
    const month = new Date(2032, 0);
    const draw = (turn) => {
      month.setMonth(month.getMonth() + turn);
      const days = [30, 31, ...Array.from({ length: 28 }, (_, at) => at + 1), 1].map((day) => '<i onclick="take(this)">' + day + '</i> ');
      sheet.innerHTML = '<p><button onclick="draw(-1)">‹</button>' + month.toLocaleString('en', { month: 'long', year: 'numeric' }) +
        '<button onclick="draw(1)">›</button></p>' + days.join('');
    };
    const take = (day) => { ends.value = [month.getMonth() + 1, day.textContent, month.getFullYear()].join('/'); sheet.innerHTML = '' }</script>`);
  await fill(tab, { Born: '1990-07-04', Starts: '2031-02-09', Ends: '2031-10-21' });
  assert.deepEqual(await tab.eval('[born.value, starts.textContent, ends.value]'), [
    '04.07.1990',
    '09.02.2031',
    '10/21/2031',
  ]);
});

test("a grid's cell is opened, set and confirmed", async () => {
  const tab = await rig.page(`<table role="grid"><tr><td id="fixed">Lamp<td id="stock">4</table><script>
    stock.ondblclick = () => { stock.innerHTML = '<input value=4>'; stock.firstChild.focus() };
    stock.onkeydown = ({ key, target }) => { if (key === 'Enter') stock.textContent = Math.min(target.value, 99) }</script>`);
  await tab.call('browser_type', { selector: '#stock', text: '17' });
  assert.equal(await tab.eval('stock.innerHTML'), '17');
  await fails(tab.call('browser_type', { selector: '#stock', text: '120' }), 'rejected', /shows "99", not "120"/);
  await fails(tab.call('browser_type', { selector: '#fixed', text: 'x' }), 'rejected', /opened no field/);
});

test('a click lets the field that it leaves commit first, and follows its button', async () => {
  const tab = await rig.page(`<input aria-label="Topic" oninput="draft.textContent = value"
    onblur="setTimeout(() => { topic = value; draft.style.height = '90px' })"><p id="draft">None</p>
    <button onclick="report('topic', topic)">Post</button><script>let topic = ''</script>`);
  await tab.call('browser_type', { label: 'Topic', text: 'Bees' });
  await tab.call('browser_click', { text: 'Post' });
  assert.equal(await tab.site.event('topic'), 'Bees');
});

test('a caption is neither a cover nor a rival of its control', async () => {
  const tab = await rig.page(`<h3 onclick="void 0"><label for="owner">Owner</label></h3><input id="owner">
    <svg><circle cx="50" cy="50" r="45" fill="tan" onclick="report('shape', true)"/><text x="30" y="55" pointer-events="none">Start</text></svg>`);
  await tab.call('browser_type', { label: 'Owner', text: 'Ada' });
  await tab.call('browser_click', { text: 'Start' });
  assert.deepEqual([await tab.eval('owner.value'), await tab.site.event('shape')], ['Ada', true]);
});
