import assert from 'node:assert/strict';
import { test } from 'node:test';
import { body, fails, slowly } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();

test('typing adds, replaces or clears, and says what the page made of it', async () => {
  const tab =
    await rig.page(`<input aria-label="Email" type="email" id="email" value="ada"><input aria-label="Code" maxlength="3">
    <input aria-label="Loud" oninput="value = value.toUpperCase()"><input aria-label="Day" type="date" id="day">`);
  const type = (label, text, more) => tab.call('browser_type', { label, text, ...more });
  assert.doesNotMatch(await type('Email', '@x.test'), /holds/);
  assert.equal(await tab.eval('email.value'), 'ada@x.test');
  assert.match(await type('Email', '', { clearFirst: true }), /^cleared textbox "Email"/);
  assert.equal(await tab.eval('email.value'), '');
  assert.match(await type('Code', '12345'), /it now holds "123"/);
  assert.match(await type('Loud', 'abc'), /it now holds "ABC"/);
  await type('Day', '2031-02-03');
  await fails(type('Day', '3 Feb'), 'invalid_param', /like 2031-12-24/);
  assert.equal(await tab.eval('day.value'), '2031-02-03');
});

test('a page that listens to keys gets real ones, and a line break sends no message', async () => {
  const tab = await rig.page(`<div contenteditable id="chat" aria-label="Chat"></div><script>
    const keys = []; onkeydown = (event) => keys.push(event.isTrusted && event.code + ':' + event.key)</script>`);
  await tab.call('browser_type', { label: 'Chat', text: 'A!\né👩‍👧' });
  assert.deepEqual(await tab.eval('[keys, chat.innerText]'), [['KeyA:A', 'Digit1:!', ':é'], 'A!\né👩‍👧']);
});

test('keys follow the focus from box to box, but never onto a button', async () => {
  const tab = await rig.page(`<input id="a" aria-label="Code" onkeyup="b.focus()"><input id="b">
    <input aria-label="Note" onkeyup="wipe.focus()"><button id="wipe" onclick="wiped = true">Wipe</button><script>let wiped = false</script>`);
  await tab.call('browser_type', { label: 'Code', text: '12' });
  await fails(
    tab.call('browser_type', { label: 'Note', text: 'a b' }),
    'not_actionable',
    /moved the focus.*button#wipe/,
  );
  assert.deepEqual(await tab.eval('[a.value, b.value, wiped]'), ['1', '2', false]);
});

test('browser_check clicks only when it must, and notices a refusal', async () => {
  const tab =
    await rig.page(`<input id="terms" type="checkbox" hidden onclick="clicks++"><label for="terms">Terms</label>
    <div role="switch" aria-checked="true" onclick="this.ariaChecked = this.ariaChecked !== 'true'">Dark</div>
    <label><input type="checkbox" onclick="return false"> Stubborn</label><script>let clicks = 0</script>`);
  assert.deepEqual(body(await tab.call('browser_check', { text: 'Terms' })), ['~ checkbox "Terms" [checked] [ref]']);
  assert.match(await tab.call('browser_check', { selector: '#terms' }), /was already checked/);
  assert.deepEqual(body(await tab.call('browser_check', { text: 'Dark', checked: false })), ['~ switch "Dark" [ref]']);
  await fails(tab.call('browser_check', { text: 'Stubborn' }), 'not_actionable', /left it unchecked/);
  assert.equal(await tab.eval('clicks'), 1);
});

const SIZES = `<div id="size" role="combobox" aria-label="Size" tabindex="0" onclick="open_()">Choose</div><script>
  const open_ = () => setTimeout(() => {
    const list = Object.assign(document.createElement('ul'), { role: 'listbox', innerHTML: '<li role=option>Small<li role=option>Large' });
    list.onclick = (event) => { size.textContent = event.target.textContent; list.remove() };
    onkeydown = () => list.remove();
    document.body.append(list);
  }, 50);
</script>`;

test('browser_select_option chooses by value, label or index, and lists the options', async () => {
  const tab =
    await rig.page(`<label>Country <select id="country"><option value="gw">Guinea-Bissau<option value="gn">Guinea<option disabled>Mars</select></label>
    <select id="many" multiple aria-label="Many"><option>a<option>b<option>c</select>${SIZES}`);
  const select = (text, args) => tab.call('browser_select_option', { text, ...args });
  for (const [args, value] of [
    [{ value: 'Guinea' }, 'gn'],
    [{ value: 'gw' }, 'gw'],
    [{ index: 1 }, 'gn'],
  ]) {
    await select('Country', args);
    assert.equal(await tab.eval('country.value'), value);
  }
  assert.match(await select('Country'), /3 options: "Guinea-Bissau", "Guinea" \(selected\), "Mars" \(disabled\)/);
  await fails(select('Country', { value: 'Bissau' }), 'not_found', /Choose one of: "Guinea-Bissau"/);
  await fails(select('Country', { label: 'Mars' }), 'not_actionable', /disabled/);
  await select('Many', { values: ['a', 'c'] });
  assert.deepEqual(await tab.eval('[...many.selectedOptions].map((option) => option.value)'), ['a', 'c']);

  await fails(select('Size', { value: 'Huge' }), 'not_found', /"Small", "Large"/);
  assert.deepEqual(body(await select('Size', { value: 'Large' })), ['~ combobox "Size" [ref]: Large']);
  assert.match(await select('Size'), /2 options: "Small", "Large"/);
});

test('browser_fill_form sets every kind of field, and reports each', async () => {
  const tab = await rig.page(
    `<form id="form"><label>Name: <input name="name" value="old"></label><label><input type="checkbox" name="gift" checked> Gift</label>
    <label><input type="checkbox" name="news" checked> News</label><label><input type="radio" name="pay" value="card"> Card</label>
    <label>Country <select name="country" onchange="fetch('/cities').then((r) => r.text()).then((html) => city.innerHTML = html)"><option>-<option>Peru</select></label>
    <label>City <select name="city"></select></label><label>Zip <input name="zip" maxlength="2"></label></form>${SIZES}`,
    { '/cities': slowly(100, '<option>Cusco<option>Lima') },
  );
  const values = {
    Name: 'Ada',
    Gift: true,
    News: 'false',
    Card: 'true',
    Missing: 'x',
    Country: 'Peru',
    City: 'Lima',
    Zip: 12345,
    Size: 'Small',
  };
  await fails(
    tab.call('browser_fill_form', { fields: Object.entries(values).map(([label, value]) => ({ label, value })) }),
    'rejected',
    /filled 8 of 9 fields: "Name" ok, .*"Missing" failed \(not_found.*"Zip" ok \(it takes at most 2 characters, so it now holds "12"\)/,
  );
  assert.deepEqual(await tab.eval('[Object.fromEntries(new FormData(form)), size.textContent]'), [
    { name: 'Ada', gift: 'on', pay: 'card', country: 'Peru', city: 'Lima', zip: '12' },
    'Small',
  ]);
});

const UPLOAD = `<input id="picker" type="file" hidden onchange="picker.files[0].text().then((text) => out.textContent = picker.files[0].name + ': ' + text)">
  <button onclick="picker.click()">Attach</button><p id="out"></p>`;

test('files reach a hidden input, directly or through its button', async () => {
  const tab = await rig.page(UPLOAD);
  const [one, two] = [rig.file('one.txt', 'first €'), rig.file('two.txt', 'second')];
  assert.match(await tab.call('browser_click', { text: 'Attach' }), /browser_file_upload/);
  assert.match(await tab.call('browser_file_upload', { text: 'Attach', files: [one] }), /one.txt: first €/);
  assert.match(await tab.call('browser_file_upload', { selector: '#picker', files: [two] }), /two.txt: second/);
  await fails(tab.call('browser_file_upload', { selector: '#picker', files: [one, two] }), 'invalid_param', /one file/);
  await assert.rejects(
    tab.call('browser_file_upload', { selector: '#picker', files: [`${one}.missing`] }),
    /one.txt.missing/,
  );
});

test('files travel as bytes where the extension may not name them', async () => {
  const tab = await rig.page(UPLOAD);
  const worker = await rig.browser.worker();
  await worker.eval(`{ const send = chrome.debugger.sendCommand;
    chrome.debugger.sendCommand = (target, method, params) => {
      if (method !== 'DOM.setFileInputFiles') return send(target, method, params);
      chrome.debugger.sendCommand = send;
      return Promise.reject(new Error('{"code":-32000,"message":"Not allowed"}'));
    } }`);
  await worker.detach();
  assert.match(
    await tab.call('browser_file_upload', { text: 'Attach', files: [rig.file('b.txt', 'by bytes')] }),
    /b.txt: by bytes/,
  );
});

test('a dialog that a choice opens is part of the reply, not an error', async () => {
  const tab = await rig.page(
    `<select aria-label="Plan" onchange="confirm('Switch?')"><option>Free<option>Pro</select>`,
  );
  assert.match(
    await tab.call('browser_select_option', { text: 'Plan', value: 'Pro' }),
    /^selected "Pro".*"Switch\?" is open/,
  );
  await tab.call('handle_dialog', { accept: false });
});

test("a form's last field is committed too, and keeps the focus", async () => {
  const tab = await rig.page(
    `<input id="qty" type="number" aria-label="Quantity" onchange="value = Math.min(5, value)">`,
  );
  const fields = [{ label: 'Quantity', value: 9 }];
  await fails(tab.call('browser_fill_form', { fields }), 'rejected', /it holds "5", not "9"/);
  assert.equal(await tab.eval('document.activeElement.id'), 'qty');
});

test('a run of plain fields is filled, but not one that is read-only or has changed its meaning', async () => {
  const tab = await rig.page(`<input aria-label="A"><input aria-label="B" value="old"><input aria-label="C" readonly>
    <input aria-label="D"><input aria-label="E" oninput="last.ariaLabel = 'Card'"><input aria-label="F" id="last">`);
  const fields = [...tab.opened.matchAll(/ref=(e\d+)/g)].map(([, ref]) => ({ ref, value: 'new' }));
  await fails(tab.call('browser_fill_form', { fields }), 'rejected', /filled 4 of 6 .*not_actionable.*stale_ref/);
  const values = await tab.eval(`[...document.querySelectorAll('input')].map((field) => field.value)`);
  assert.deepEqual(values, ['new', 'new', '', 'new', 'new', '']);
});
