// A routine that runs for each of many rows.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { guestListOn } from './rig/guests.mjs';
import { Rig, until } from './rig/index.mjs';

const rig = await Rig.start();
const guestList = (answer, edit) => guestListOn(rig, answer, edit);

test('after a crash no row runs twice, and the row in doubt is named', async () => {
  const answers = { Bo: [409, {}], Cy: new Promise(() => {}) };
  const { run, sent } = await guestList(({ guest }) => answers[guest] ?? [200, {}]);
  const rows = ['Al', 'Bo', 'Cy', 'Di', 'Al'].map((guest) => ({ guest }));
  const cutOff = run({ rows }).catch((error) => error);
  await until('the third row', () => sent().includes('Cy'));
  await rig.stopWorker();
  assert.ok((await cutOff).code);

  const result = await run({ rows }, await rig.client());
  assert.equal(result.status, 'failed');
  assert.deepEqual(
    result.rows.map(({ status }) => status),
    ['passed', 'failed', 'in_doubt', 'passed', 'passed'],
  );
  assert.match(result.rows[1].failure.reason, /POST \/guests failed with HTTP 409.*The list is full/);
  assert.deepEqual(sent(), ['Al', 'Bo', 'Cy', 'Di', 'Al']);
});

test('rows that were sent are held back until the caller says what they are', async () => {
  let isFull = true;
  const { run, sent } = await guestList(({ guest }) => [guest === 'Gus' && isFull ? 409 : 200, {}]);
  const rows = ['Flo', 'Gus'].map((guest) => ({ guest }));
  await run({ rows });
  isFull = false;
  assert.equal((await run({ rows, retryFailed: true })).status, 'passed');
  const again = await run({ rows });
  assert.deepEqual([again.status, again.held.toSendAll], ['failed', 'restart']);
  assert.deepEqual([again.rows[0].earlier, again.rows[0].outputs.news], [true, 'Added Flo']);
  await fails(run({ rows, resume: true, restart: true }), 'invalid_param', /contradict/);
  assert.deepEqual(sent(), ['Flo', 'Gus', 'Gus']);
  await run({ rows: rows.slice(0, 1), newList: true });
  assert.deepEqual(sent().slice(3), ['Flo']);
});

test('a row that failed before it could send anything runs again', async () => {
  const rows = [{ guest: 'Hal' }];
  const broken = await guestList(undefined, ({ steps }) => Object.assign(steps[1], { expect: { host: 'other.test' } }));
  assert.equal((await broken.run({ rows })).failure.code, 'permission_denied');
  const { run, sent } = await guestList();
  assert.deepEqual([(await run({ rows })).status, sent()], ['passed', ['Hal']]);
});
