// A routine calls an element what a snapshot calls it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { AWKWARD, AWKWARD_PAGE, useAwkward } from './rig/awkward.mjs';
import { body } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';
import { save, train } from './rig/training.mjs';

const rig = await Rig.start();

/** The ids of the elements that the steps use, none of which may need a repair. */
async function replay(steps) {
  const [site, client] = [await rig.site({ '/': AWKWARD_PAGE }), await rig.client()];
  const used = { action: 'evaluate', expression: 'used', output: 'used' };
  const routine = { steps: [{ action: 'navigate', url: site.url('/') }, ...steps, used] };
  await client.call('save_routine', { name: 'awkward', routine });
  const result = await client.json('run_routine', { name: 'awkward' });
  assert.equal(result.status, 'passed', result.failure?.reason);
  assert.deepEqual(
    result.steps.flatMap(({ repaired }) => repaired ?? []),
    [],
  );
  return result.outputs.used;
}

test("a step stores the snapshot's role and name, or else the text that it shows", async () => {
  const { client, runId, person } = await train(rig, await rig.site({ '/': AWKWARD_PAGE }));
  await useAwkward(person);
  const { steps, params } = await save(client, runId);
  const stored = steps.filter(({ action }) => action !== 'navigate' && action !== 'hover').map(({ target }) => target);
  assert.deepEqual(
    stored.map(({ role, name }) => [role, name]),
    Object.values(AWKWARD),
  );
  assert.deepEqual(
    stored.flatMap(({ row }) => row?.[0] ?? []),
    ['To', '{{row}}', '{{row}}'],
  );
  assert.equal(params[0].name, 'to');

  const tab = await rig.page(AWKWARD_PAGE);
  await tab.call('browser_hover', { text: 'Ada', selector: '.faded' });
  const snapshot = await tab.call('browser_snapshot');
  // The snapshot has no name for the last two.
  for (const { role, name } of stored.slice(0, -2).filter(({ name }) => name))
    assert.ok(snapshot.includes(`${role} "${name}"`), `${role} "${name}" in\n${snapshot}`);

  const withDefaults = (target) => JSON.parse(JSON.stringify(target).replaceAll('{{row}}', 'Bo'));
  const values = { fill: 'xq', check: 'true' };
  const fixed = steps
    .slice(1)
    .map(({ action, target }) => ({ action, target: withDefaults(target), value: values[action] }));
  assert.deepEqual(await replay(fixed), Object.keys(AWKWARD));
});

test('the targets that the first release stored lead to the same elements', async () => {
  const steps = JSON.parse(fs.readFileSync(new URL('../fixtures/v1/awkward-steps.json', import.meta.url)));
  assert.deepEqual(await replay(steps), Object.keys(AWKWARD));
  const unlocated = steps.map((step) => ({ ...step, target: { ...step.target, locators: {} } }));
  assert.deepEqual(await replay(unlocated), Object.keys(AWKWARD));
});

test('a target that was stored without the icon in its label still leads to its field', async () => {
  const site = await rig.site({
    '/': '<label>Town <i role="img" title="as on the card"></i><input id="town"></label><input aria-label="Town hall">',
  });
  const client = await rig.client();
  const steps = [
    { action: 'navigate', url: site.url('/') },
    { action: 'fill', target: { role: 'textbox', name: 'Town', locators: { css: '#town' } }, value: 'Oslo' },
    { action: 'evaluate', expression: 'town.value', output: 'town' },
  ];
  await client.call('save_routine', { name: 'town', routine: { steps } });
  const result = await client.json('run_routine', { name: 'town' });
  assert.deepEqual([result.outputs.town, result.steps.flatMap(({ repaired }) => repaired ?? [])], ['Oslo', []]);
});

test('an icon without a name has a hint', async () => {
  const tab = await rig.page(`<style>i { display: inline-block; width: 9px; height: 9px }</style>
    <button class="icon-button"><i class="bi bi-lg bi-printer"></i></button>
    <button><i class="acme-icon acme-icon-close"></i></button>
    <button data-tooltip="Share"><i class="icon-arrow"></i></button>
    <button><svg width="9" height="9"><use href="#icon-undo"/></svg></button>
    <button><i class="icon-save"></i>Save</button><button><i></i></button>
    <svg width="9" height="9"><a href="/east"><title>East gate</title><circle r="9"/></a></svg>`);
  assert.deepEqual(body(tab.opened), [
    '- button [ref] [hint: printer]',
    '- button [ref] [hint: close]',
    '- button [ref] [hint: Share]',
    '- button [ref] [hint: undo]',
    '- button "Save" [ref]',
    '- button [ref]',
    '- link "East gate" [ref]',
  ]);
});
