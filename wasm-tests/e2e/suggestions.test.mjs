// Fields that show their options only once they are typed into, and tag pickers that have no role.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();
const fill = (tab, values) =>
  tab.call('browser_fill_form', { fields: Object.entries(values).map(([label, value]) => ({ label, value })) });

/** `row` is an option's HTML, with `$` for its text. The options come from the server. */
const suggesting = (row, holder = '') =>
  rig.page(
    `<form onsubmit="taken.push('sent'); return false">
    <div class="${holder}" style="position:relative;width:300px;border:1px solid"><span id="tags"></span>
    <input id="tree" aria-label="Tree" style="border:0"><div id="list" hidden
    style="position:absolute;top:100%;left:0;width:300px;background:white;line-height:40px;cursor:pointer"></div></div>
    <p><input aria-label="Note" name="note"><button>Send</button></form><script>
    const taken = [], takesTags = ${!!holder};
    let takesAny = false;
    function take(text) {
      taken.push(text);
      if (takesTags) tags.innerHTML += '<b>' + text + '</b> ';
      [tree.value, list.hidden] = [takesTags ? '' : text, true];
    }
    tree.onkeydown = ({ key }) => {
      if (key === 'Escape') list.hidden = true;
      if (key === 'Enter' && !list.hidden) take(list.firstChild.textContent);
      else if (key === 'Enter' && takesAny) take(tree.value);
    };
    tree.onblur = () => { list.hidden = true };
    tree.oninput = async () => {
      const all = (await (await fetch('/trees')).text()).split(',');
      const some = all.filter((name) => tree.value && name.startsWith(tree.value));
      list.innerHTML = some.map((name) => '${row}'.replace('$', name)).join('');
      list.hidden = !some.length || document.activeElement !== tree;
    };
    list.onmousedown = () => false;
    list.onclick = ({ target }) => take(target.textContent);
    </script>`,
    { '/trees': (_, response) => response.end('Oak leaf,Oak,Elm') },
  );

test('an option that shows only after typing is chosen, with a role or without', async () => {
  for (const row of ['<div role="option">$</div>', '<div>$</div>']) {
    for (const holder of ['', 'x-tagMultiselect']) {
      const tab = await suggesting(row, holder);
      await fill(tab, { Tree: 'Oak', Note: 'tall' });
      assert.deepEqual(await tab.eval('taken'), ['Oak'], row + holder);
    }
  }
});

test('text that is no option stays in a plain field, and a suggestion that is a link is not followed', async () => {
  const tab = await suggesting('<div>$</div>');
  assert.match(await fill(tab, { Tree: 'Oa' }), /only typed, as the options are "Oak leaf", "Oak"/);
  const search = await suggesting('<div><a href="/elsewhere">$</a></div>');
  await fill(search, { Tree: 'Elm' });
  assert.deepEqual(await search.eval('[taken, tree.value, location.pathname]'), [[], 'Elm', '/']);
});

test('text that a tag picker leaves in its field is an error, and the form is not sent', async () => {
  const tab = await suggesting('<div role="option">$</div>', 'x-tagMultiselect');
  await fails(fill(tab, { Tree: 'Yew' }), 'rejected', /made no tag of "Yew"/);
  await fails(fill(tab, { Tree: 'Oa' }), 'rejected', /made no tag of "Oa". The options were "Oak leaf", "Oak"/);
  await fails(tab.call('browser_select_option', { text: 'Tree', value: 'Yew' }), 'not_found', /"Yew", nor any other/);
  assert.deepEqual(await tab.eval('[taken, tree.value]'), [[], '']);
});

test('a tag picker that takes any text gets its Enter, which does not send the form', async () => {
  const tab = await suggesting('<div role="option">$</div>', 'tags-input');
  await tab.eval('takesAny = true');
  await fill(tab, { Tree: 'Yew' });
  await tab.call('browser_select_option', { text: 'Tree', values: ['Oa', 'Elm', 'Ash'] });
  assert.deepEqual(await tab.eval('taken'), ['Yew', 'Oa', 'Elm', 'Ash']);
});

test('an option goes by what it shows, though its name tells its state', async () => {
  const tab = await rig.page(`<div role="listbox" aria-label="Trees" aria-multiselectable="true"
    onclick="event.target.closest('[role=option]').ariaSelected = true">
    <div role="option" aria-selected="false" aria-label="Oak not selected">Oak</div>
    <div role="option" aria-selected="false"><span style="position:absolute;clip:rect(0 0 0 0)">Not selected,</span> Elm</div>
    <div role="option" aria-selected="false">Yew</div></div>`);
  const reply = await tab.call('browser_select_option', { text: 'Trees', values: ['Oak', 'Elm'] });
  assert.match(reply, /selected "Oak", "Elm"/);
  const states = `[...document.querySelectorAll('[role=option]')].map((option) => option.ariaSelected)`;
  assert.deepEqual(await tab.eval(states), ['true', 'true', 'false']);
});

test('tags in a listbox of their own, beside the field, show that an option was taken', async () => {
  const tab =
    await rig.page(`<div style="display:flex;width:300px;border:1px solid"><div id="tags" role="listbox"></div>
    <input role="combobox" aria-label="Trees" aria-controls="menu" style="border:0" onclick="menu.hidden = false"></div>
    <div id="menu" role="listbox" hidden onclick="hidden = true; tags.append(event.target)"><div role="option">Oak</div></div>`);
  await tab.call('browser_select_option', { text: 'Trees', value: 'Oak' });
  assert.equal(await tab.eval('tags.textContent'), 'Oak');
});

/** A bare field in a row that wraps, in place of the one that the label is for. */
const row = (id, { hiding = 'hidden', own = '', onEnter = '', after = '' }) => `<p><label for="${id}">${id}</label></p>
  <input id="${id}" ${hiding}><div style="display:flex;flex-wrap:wrap;border:1px solid"><input ${own}
  style="border:1px solid transparent;background:none" onkeydown="if (event.key === 'Enter') { ${onEnter} }">${after}</div>`;

test('a tag picker is known by its shape, and a field of that shape that is sent itself keeps its text', async () => {
  const trees = row('Trees', {
    hiding: 'tabindex="-1" style="position:fixed;left:-9999px"',
    onEnter: "this.insertAdjacentHTML('beforebegin', '<b>' + value + '</b>'); value = ''",
  });
  const tab = await rig.page(`<form onsubmit="sent = true; return false">${trees}
    ${row('Place', { own: 'name="place"' })}<button>Send</button></form><script>let sent = false</script>`);
  await fill(tab, { Trees: 'Yew', Place: 'North' });
  const held = `[sent, document.querySelector('b').textContent, document.forms[0].place.value]`;
  assert.deepEqual(await tab.eval(held), [false, 'Yew', 'North']);
});

test('a picker of that shape that refuses a text is an error, as is a combobox that stays open or is for several', async () => {
  const tab = await rig.page(
    row('Guests', {}) +
      row('Towns', { own: 'role="combobox"', onEnter: 'ariaExpanded = true' }) +
      `<div class="x-multi">${row('Trees', { own: 'role="combobox"', after: '<input readonly aria-hidden="true">' })}</div>` +
      row('Place', { own: 'role="combobox"' }),
  );
  await fails(fill(tab, { Guests: 'nobody' }), 'rejected', /made no tag of "nobody"/);
  await fails(fill(tab, { Towns: 'Atlantis' }), 'rejected', /made no tag of "Atlantis"/);
  await fails(fill(tab, { Trees: 'Yew' }), 'rejected', /made no tag of "Yew"/);
  assert.match(await fill(tab, { Place: 'North' }), /: North/);
});
