// What a person learns of a page beyond its text and controls.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { body, fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();

for (const [hidden, shown] of [
  ['opacity: 0', 'opacity: 1'],
  ['visibility: hidden', 'visibility: visible'],
  ['display: none', 'display: inline'],
]) {
  test(`a control that a hover shows is told of and can be clicked: ${hidden}`, async () => {
    const row = (who) =>
      `<li>${who} <span class="tools"><button onclick="report('gone', '${who}')"><b>Remove</b></button></span>`;
    const tab = await rig.page(`<style>.tools { ${hidden} } li:hover .tools { ${shown} }</style>
      <ul style="margin-top:50px">${['Ada', 'Ada King'].map(row).join('')}</ul><button style="${hidden}">Planted</button>`);
    assert.deepEqual(body(tab.opened), [
      '- list',
      '  - listitem [on hover: Remove]: Ada',
      '  - listitem [on hover: Remove]: Ada King',
    ]);
    await fails(tab.call('browser_click', { text: 'Remove' }), 'ambiguous', /show on hover/);
    await tab.call('browser_click', { text: 'Remove', region: 'Ada King' });
    assert.equal(await tab.site.event('gone'), 'Ada King');
  });
}

test('a note on hover does not part a secret from its label', async () => {
  const tab = await rig.page(`<style>button { opacity: 0 } p:hover button { opacity: 1 }</style>
    <p style="margin-top:50px">Token</p><p>a81f3c9be2d4470f95ab61c7 <button>Copy</button></p>`);
  assert.match(tab.opened, /on hover: Copy.*REDACTED/);
});

const FADING = `<style>.late { opacity: 0; transition: opacity .2s; margin-top: 2000px } .late.in { opacity: 1 }</style>
  <h1>Tours</h1><div class="late"><p>Fjord cruise</p><p style="opacity:0">Planted</p></div>
  <div class="late">Glacier walk <button onclick="report('booked', true)">Reserve</button></div>
  <script>const observer = new IntersectionObserver((all) => all.forEach((it) => it.target.classList.toggle('in', it.isIntersecting)));
    document.querySelectorAll('.late').forEach((it) => observer.observe(it))</script>`;

test('what fades in on scroll is read, and what stays transparent is not', async () => {
  const tab = await rig.page(FADING);
  assert.deepEqual(body(tab.opened), ['- heading "Tours" [level=1] [on scroll: more may fade in]']);
  for (let read = 0; read < 2; read++) {
    const { content, gaps } = await tab.json('get_page_content', { format: 'text' });
    assert.deepEqual([content, gaps], ['Tours\n\nFjord cruise\n\nGlacier walk Reserve', []]);
    assert.equal(await tab.eval('scrollY'), 0);
  }
});

test('a click by text scrolls to what fades in', async () => {
  const tab = await rig.page(FADING);
  await tab.call('browser_click', { text: 'Reserve' });
  assert.equal(await tab.site.event('booked'), true);
});

test('an unseen field behind a styled control is listed, and a trap is not', async () => {
  const tab = await rig.page(`<style>.unseen { position: absolute; opacity: 0 }</style>
    <div style="height:60px">$ <textarea class="unseen" style="left:-999em" aria-label="Shell">typed</textarea></div>
    <div style="height:20px"><input class="unseen" type="range" aria-label="Bass" value="30"></div>
    <div style="height:20px"><input class="unseen" style="left:-999em" name="site" aria-label="Leave empty"></div>`);
  assert.deepEqual(body(tab.opened), ['- text: $', '- textbox "Shell" [ref]', '- slider "Bass" [ref]: 30']);
});

test("a chart's labels and a canvas's fallback are told, and so are their changes", async () => {
  const tab = await rig.page(`<svg width="99" height="50" role="img" aria-label="Rain"><g>
      <rect id="bar" width="9" height="9" aria-label="May: 40 mm"/><rect style="display:none" aria-label="Planted"/></g></svg>
    <canvas><table><tr><td>Oslo<td>7</table><p hidden>Planted</p></canvas>
    <button onclick="bar.ariaLabel = 'June: 55 mm'">Next</button>`);
  assert.deepEqual(body(tab.opened), [
    '- img "Rain" [ref]',
    '- description: May: 40 mm',
    '- canvas [ref]',
    '- description: Oslo | 7',
    '- button "Next" [ref]',
  ]);
  assert.deepEqual(body(await tab.call('browser_click', { text: 'Next' })), ['~ description: June: 55 mm']);
});

test('the signs that a style sheet draws in a diff are read', async () => {
  const tab =
    await rig.page(`<style>[data-sign]::before { content: attr(data-sign) } .line-added::before { content: '+' }</style>
    <table><tr><td data-sign="-"><td>x = 1</table><div style="font-family:monospace" class="line-added">x = 2</div>`);
  assert.deepEqual(body(tab.opened).slice(2), ['    - cell: -', '    - cell "x = 1"', '- text: + x = 2']);
  assert.match((await tab.json('get_page_content', { format: 'text' })).content, /^-\s+x = 1\s+\+ x = 2$/);
});
