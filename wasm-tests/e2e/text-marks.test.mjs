// What the look of a text adds to its words.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { body } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();
const read = async (tab, format) => (await tab.json('get_page_content', { format })).content;

test('struck-out text is marked, by a tag or by a style around it', async () => {
  const tab = await rig.page(`<style>.done { text-decoration: line-through }</style>
    <p>Fare <s>12</s> 9</p><p class="done">Pack <span>the tent</span></p>
    <a href="/"><div>Kettle</div><div><del>30</del> 25</div></a><button onclick="className = 'done'">Water</button>
    <label><input type="checkbox"> <span class="done">Sweep</span></label>`);
  assert.deepEqual(body(tab.opened), [
    '- text: Fare ~~12~~ 9',
    '- text: ~~Pack the tent~~',
    '- link "Kettle ~~30~~ 25" [ref]',
    '- button "Water" [ref]',
    '- checkbox "Sweep" [struck] [ref]',
  ]);
  for (const format of ['markdown', 'text'])
    assert.match(await read(tab, format), /^Fare ~~12~~ 9\n\n~~Pack the tent~~\n/);
  assert.deepEqual(body(await tab.call('browser_click', { text: 'Water' })), ['~ button "Water" [struck] [ref]']);
  assert.match(await tab.call('browser_hover', { text: 'Kettle 30 25' }), /link "Kettle 30 25"/);
});

test('a struck-out secret is masked all the same', async () => {
  const tab = await rig.page(`<p><s>password=</s>tr0ub4dor-and-3</p>
    <table><tr><th>Token<th>State<tr><td><s>a81f3c9be2d4470f95ab61c7</s><td>Revoked</table>`);
  for (const text of [tab.opened, await read(tab, 'markdown')]) {
    assert.doesNotMatch(text, /tr0ub4dor|a81f3c9b/);
    assert.match(text, /struck/);
  }
});

test('code keeps its indentation, and prose gains none', async () => {
  const tab =
    await rig.page(`<table><tr><td>7<td style="font-family:monospace;white-space:pre">    <b>return</b> 1</table>
    <div style="font-family:monospace">&nbsp;&nbsp;end</div><p style="white-space:pre-wrap">   Dear Ada</p>
    <pre><b>do</b>\n  <b>work</b></pre>`);
  assert.deepEqual(body(tab.opened).slice(3), [
    '    - cell "    return 1"',
    '- text:   end',
    '- text: Dear Ada',
    '- text: do\\n  work',
  ]);
  assert.match(await read(tab, 'text'), / {4}return 1\n\n {2}end\n\nDear Ada\n\ndo\n {2}work$/);
});

test("an editor's lines are read in the order in which they are drawn", async () => {
  const line = (text, top) => `<div id="${text}" style="position:absolute;top:${top}px">${text}</div>`;
  const tab = await rig.page(`<button onclick="third.style.top = '-5px'">Move</button>
    <div style="position:relative;font-family:monospace">${line('second', 20)}${line('third', 40)}${line('first', 0)}</div>`);
  assert.deepEqual(body(tab.opened).slice(1), ['- text: first', '- text: second', '- text: third']);
  assert.match(await read(tab, 'text'), /first\s+second\s+third/);
  assert.match(await tab.call('browser_click', { text: 'Move', observe: 'full' }), /third\n.*first\n.*second/);
});
