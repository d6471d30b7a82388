// Files, text and HTML that come from outside the page.
import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();
const memo = rig.file('papers/memo.txt', 'Call Ada');
const papers = dirname(dirname(rig.file('papers/old/list.txt', 'Eggs')));

const SHOW = `<p id="out"></p><script>const show = async (files) => { out.textContent = await Promise.all([...files].map(async (file) =>
  (file.webkitRelativePath || file.name) + '=' + await file.text())).then((all) => all.sort().join(' ')) }</script>`;
const ZONE = `<p style="padding:30px" ondragover="event.preventDefault()" ondrop="event.preventDefault(); show(event.dataTransfer.files)">Zone</p>${SHOW}`;

test("a script's picker gets a file or a folder, and is the page's own again afterwards", async () => {
  const tab =
    await rig.page(`<button onclick="showOpenFilePicker().then(([one]) => one.getFile()).then((file) => show([file]))">Open</button>
    <button onclick="showDirectoryPicker().then((top) => Array.fromAsync(top.keys())).then((names) => { out.textContent = names })">Folder</button>
    ${SHOW}<script>const own = showOpenFilePicker</script>`);
  await tab.call('browser_file_upload', { text: 'Open', files: [memo] });
  await tab.call('browser_wait_for', { text: 'memo.txt=Call Ada' });
  assert.match(await tab.call('browser_file_upload', { text: 'Folder', files: [papers] }), /memo.txt,old/);
  await fails(tab.call('browser_file_upload', { text: 'Folder', files: [memo] }), 'invalid_param', /one folder/);
  assert.equal(await tab.eval('own === showOpenFilePicker'), true);
});

test('a folder input takes a folder and nothing else, and none with a dot-file in it', async () => {
  const tab = await rig.page(`<input type="file" webkitdirectory onchange="show(files)">${SHOW}`);
  await fails(tab.call('browser_file_upload', { selector: 'input', files: [memo] }), 'invalid_param', /one folder/);
  const project = dirname(dirname(rig.file('project/app/.env', 'KEY=1')));
  await fails(tab.call('browser_file_upload', { selector: 'input', files: [project] }), 'policy_denied', /\.env/);
  await tab.call('browser_file_upload', { selector: 'input', files: [papers] });
  await tab.call('browser_wait_for', { text: 'papers/memo.txt=Call Ada papers/old/list.txt=Eggs' });
});

test('a drop that the page ignores is an error, and the tab stays', async () => {
  const tab =
    await rig.page(`<p>Plain</p><p ondragover="event.preventDefault()" ondrop="event.preventDefault()">Deaf</p>
    <p ondragover="event.preventDefault()">Careless</p><textarea id="box" aria-label="Box"></textarea>`);
  for (const label of ['Plain', 'Deaf', 'Careless', 'Box'])
    await fails(tab.call('browser_drop', { label, files: [memo] }), 'rejected', /did not take the drop/);
  await fails(tab.call('browser_file_upload', { text: 'Deaf', files: [memo] }), 'not_actionable', /takes no drop/);
  await tab.call('browser_drop', { label: 'Box', text: 'a line' });
  assert.equal(await tab.eval('box.value'), 'a line');
  assert.ok((await tab.json('list_tabs')).tabs.every(({ url }) => !url.startsWith('file:')));
});

test('dropped files travel as bytes where the extension may not name them', async () => {
  const tab = await rig.page(ZONE);
  const worker = await rig.browser.worker();
  await worker.eval(`{ const send = chrome.debugger.sendCommand;
    chrome.debugger.sendCommand = (target, method, params) => {
      if (method !== 'Input.dispatchDragEvent') return send(target, method, params);
      chrome.debugger.sendCommand = send;
      return Promise.reject(new Error('{"code":-32000,"message":"Not allowed"}'));
    } }`);
  await worker.detach();
  await tab.call('browser_drop', { label: 'Zone', files: [memo] });
  await tab.call('browser_wait_for', { text: 'memo.txt=Call Ada' });
});

test('a paste reaches a field, a rich text and a listener, and one that is blocked is an error', async () => {
  const tab = await rig.page(`<input id="plain" aria-label="Plain"><input aria-label="Strict" onpaste="return false">
    <div id="rich" contenteditable aria-label="Rich"></div>${SHOW}
    <script>document.onpaste = (event) => { if (event.target === document.body) show(event.clipboardData.files) }</script>`);
  await tab.call('browser_paste', { files: [memo] });
  await tab.call('browser_wait_for', { text: 'memo.txt=Call Ada' });
  await tab.call('browser_paste', { label: 'Plain', html: '<b>Bold</b> words' });
  await tab.call('browser_paste', { label: 'Rich', html: '<b onclick="steal()">Bold</b><script>steal()</script>' });
  assert.deepEqual(await tab.eval('[plain.value, rich.innerHTML]'), ['Bold words', '<b>Bold</b>']);
  await fails(tab.call('browser_paste', { label: 'Strict', text: 'no' }), 'rejected');
  await fails(tab.call('browser_paste', { label: 'Plain', text: '{{secret:pin}}' }), 'invalid_param', /browser_type/);
});
