// Real libraries. Each test asks the library itself what it holds.
import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { widgetPage } from '../widgets/bundle.mjs';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();
const open = async (name) => rig.page(...(await widgetPage(name)));
const fill = (tab, label, value) => tab.call('browser_fill_form', { fields: [{ label, value }] });
const CODE = 'if (ready) {\n\tgo([1,\n     2]);\n\n}';

for (const [name, label, value, held = value] of [
  ['codemirror', 'Script', CODE],
  ['quill', 'Note', 'One\nTwo\nThree', [{ insert: 'One\nTwo\nThree\n' }]],
  ['imask', 'Ticket', 'ab123456', 'ab-123/456'],
  ['input-otp', 'Code', '402913'],
  ['flatpickr', 'Termin', '2031-05-04', '04.05.2031'],
  ['nouislider', 'Heat', 63],
]) {
  test(`${name} takes a value in one call`, async () => {
    const tab = await open(name);
    await fill(tab, label, value);
    assert.deepEqual(await tab.eval('read()'), held);
  });
}

for (const name of ['react-select', 'tom-select', 'choices']) {
  test(`${name} takes the option of that very name, then another, and refuses one that it lacks`, async () => {
    const tab = await open(name);
    for (const city of ['Porto', 'Lyon']) {
      await fill(tab, 'City', city);
      assert.equal(await tab.eval('read()'), city);
    }
    await assert.rejects(fill(tab, 'City', 'Oslo'), /no option "Oslo"/);
    assert.equal(await tab.eval('read()'), 'Lyon');
  });
}

test('a dropdown that offers to create what was typed is filled with that', async () => {
  const tab = await open('react-select-creatable');
  assert.match(await fill(tab, 'City', 'Oslo'), /it was no option/);
  assert.equal(await tab.eval('read()'), 'Oslo');
});

test('a date reaches a calendar whose field does not tell its form, also from far away', async () => {
  for (const [date, held] of [
    ['2031-03-04', '04/03/2031'],
    ['1984-11-02', '02/11/1984'],
  ]) {
    const tab = await open('pikaday');
    await tab.call('browser_type', { role: 'textbox', text: date });
    await tab.eval('document.activeElement.blur()');
    assert.equal(await tab.eval('read()'), held);
  }
});

test('a calendar that ignores its field is taken to the day, through its years, with or without an old date', async () => {
  const tab = await open('air-datepicker');
  for (const [date, held] of [
    ['2031-03-24', '24/03/2031'],
    ['1954-11-02', '02/11/1954'],
    ['24/12/1955', '24/12/1955'],
    // Its field has the month first.
    ['03/04/1956', '04/03/1956'],
    ['May 6, 1957', '06/05/1957'],
  ]) {
    await fill(tab, 'Due', date);
    assert.equal(await tab.eval('read()'), held);
  }
});

test('a date that such a calendar could take in two ways is refused', async () => {
  const tab = await open('air-datepicker');
  await fails(fill(tab, 'Due', '03/04/2031'), 'rejected', /may mean more than one day/);
  assert.equal(await tab.eval(`document.querySelector('#host input').value`), '');
});

for (const [name, label, held] of [
  ['pikaday', 'Due', '02/11/1984'],
  ['flatpickr', 'Termin', '02.11.1984'],
]) {
  test(`a read-only ${name} reaches a far date by its own field for the year`, async () => {
    const tab = await open(name);
    await tab.eval(`document.querySelector('#host input:not([type=hidden])').readOnly = true`);
    for (const unclear of ['02/11/1984', '24.11.84'])
      await fails(fill(tab, label, unclear), 'invalid_param', /Write it like 2031-12-24/);
    await fill(tab, label, '1984-11-02');
    assert.equal(await tab.eval('read()'), held);
  });
}

test('a calendar without a field is turned to the month, and its day is chosen', async () => {
  const tab = await open('flatpickr-inline');
  await tab.call('browser_fill_form', { fields: [{ selector: '.flatpickr-days', value: '2030-11-30' }] });
  assert.equal(await tab.eval('read()'), '2030-11-30');
});

test('tagify makes a tag of what is typed', async () => {
  const tab = await open('tagify');
  await tab.call('browser_type', { role: 'textbox', text: 'urgent', submit: true });
  assert.deepEqual(await tab.eval('read()'), ['urgent']);
});

test('a slider that takes no keys is dragged to the value', async () => {
  const tab = await open('nouislider');
  await tab.call('browser_navigate', { url: tab.site.url('/?mouse-only') });
  for (const heat of [63, 80, 2]) {
    await fill(tab, 'Heat', heat);
    assert.equal(await tab.eval('read()'), heat);
  }
});

for (const name of ['sortable', 'dnd-kit']) {
  test(`${name} follows a drag, by its handle or after its delay`, async () => {
    const tab = await open(name);
    await tab.call('browser_drag', { textFrom: 'Wash', textTo: 'Iron' });
    assert.deepEqual(await tab.eval('read()'), ['Dry', 'Iron', 'Wash', 'Fold']);
    await tab.call('browser_drag', { textFrom: 'Fold', textTo: 'Dry' });
    assert.deepEqual(await tab.eval('read()'), ['Fold', 'Dry', 'Iron', 'Wash']);
  });
}

test('quill formats selected text, and keeps the formatting of a paste', async () => {
  const tab = await open('quill');
  await tab.call('browser_paste', {
    label: 'Note',
    html: 'Pay <em>Ada</em> now<img src="x" onerror="ran = 1" hidden>',
  });
  await tab.call('browser_select_text', { label: 'Note', text: 'Pay' });
  await tab.call('browser_press_key', { key: 'Control+b' });
  assert.deepEqual((await tab.eval('read()')).slice(0, 3), [
    { insert: 'Pay', attributes: { bold: true } },
    { insert: ' ' },
    { insert: 'Ada', attributes: { italic: true } },
  ]);
  assert.equal(await tab.eval('typeof ran'), 'undefined');
});

test('dropzone gets a file and a folder by a drop', async () => {
  const tab = await open('dropzone');
  const scan = rig.file('scans/may.txt', 'May');
  assert.match(await tab.call('browser_file_upload', { text: 'Scans go here', files: [scan] }), /^dropped "may.txt"/);
  await tab.call('browser_drop', { selector: '#it', files: [dirname(scan)] });
  await tab.call('browser_wait_for', { selector: '.dz-preview + .dz-preview' });
  assert.deepEqual(await tab.eval('read()'), ['may.txt', 'scans/may.txt']);
});

test('xterm gets the keys, by its name or as what has the focus, but no stored secret', async () => {
  const tab = await open('xterm');
  const reply = await tab.call('browser_type', { label: 'Terminal input', text: 'ls -A ~', submit: true });
  assert.doesNotMatch(reply, /no echo/);
  await tab.call('browser_type', { text: 'cd\npwd' });
  assert.equal(await tab.eval('read()'), 'ls -A ~\rcd\rpwd');
  await fails(tab.call('browser_type', { text: '{{secret:root}}' }), 'not_actionable', /stored secret/);
});
