// A person's gestures on a real widget become one step, which a replay does with another value.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { replayWidget, WIDGET_TASKS } from '../widgets/tasks.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();

for (const [name, action] of Object.entries({
  'dnd-kit': 'drag',
  flatpickr: 'fill',
  nouislider: 'fill',
  quill: 'edit',
  'react-select': 'select',
  'tom-select': 'select',
})) {
  test(`${name} becomes one ${action} step`, async () => {
    const { routine, run, held } = await replayWidget(rig, name);
    assert.deepEqual(
      routine.steps.map((step) => step.action),
      ['navigate', action, 'click'],
    );
    assert.deepEqual([run.status, held], ['passed', WIDGET_TASKS[name].held], run.failure?.reason);
  });
}
