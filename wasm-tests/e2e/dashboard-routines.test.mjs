// Routines, rows and schedules in the dashboard, with no native host installed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openDashboard } from './rig/dashboard.mjs';
import { Rig, until } from './rig/index.mjs';
import { orderRoutine, ordersApp } from './rig/orders.mjs';
import { removeHost } from './rig/panel.mjs';

const rig = await Rig.start();
await removeHost(rig);

async function withRoutine(name, part, routineOf = orderRoutine) {
  const [site, board] = [await ordersApp(rig), await openDashboard(rig, 'routines')];
  await board.give('Import', rig.file(`${name}.json`, JSON.stringify(routineOf(site))));
  await board.press('Save');
  await board.sees('Add a step');
  await board.press(part);
  return { site, board, names: () => site.orders.map(({ name }) => name) };
}

test('steps are added by pointing, put in a condition, moved and deleted, and a version brings them back', async () => {
  const { site, board } = await withRoutine('order', 'Steps');
  await board.sees('Type ‹Customer name› into “Customer name”');
  await board.press('Add a step');
  await board.choose('What it does', 'Condition: if, and otherwise');
  await board.choose('If', 'A value is');
  await board.choose('Add a value to The value', 'Customer name');
  await board.fill('Text', 'Grace');
  await board.press('Add it');
  await board.press('Save changes');
  await board.sees('Step 5 must list a step.');
  await board.press('Add a step inside step 5');
  await board.choose('What it does', 'Tick or untick');
  await board.point('Point at it', site.url('/'), '#gift');
  await board.sees('Gift wrap');
  await board.review('step-form');
  await board.press('Add it');
  await board.press('Move step 5 up');
  await board.press('Delete step 3');
  await board.press('Undo');
  await board.send('Page.reload');
  await board.sees('If ‹Customer name› is “Grace”');
  await board.review('steps');

  await board.press('Values');
  await board.press('Change Customer name');
  await board.fill('Name', 'Buyer');
  await board.press('Done');
  await board.press('Make fixed: Shipping');
  await board.press('Save changes');
  await board.sees('The routine is saved.');
  await board.press('Run');
  await board.fill('Buyer', 'Grace');
  await board.press('Try it without sending');
  await board.sees('nothing was sent');
  await board.press('Run now');
  await board.sees('It passed.');
  assert.deepEqual(site.orders, [{ name: 'Grace', speed: 's', gift: true, password: '' }]);
  assert.deepEqual(await rig.browser.attachedUrls(), []);

  await board.press('Export');
  assert.equal(JSON.parse(await board.download('Download')).steps[3].steps[0].target.name, 'Gift wrap');
  await board.press('Versions');
  await board.press('Look at it');
  await board.press('Go back to this version');
  await board.sees('as it was then');
  assert.equal((await board.call('get_routine', { name: 'order' })).steps.length, 4);
});

test('a failed run shows its step, picture and cause, and pointing mends it for every row', async () => {
  const archive = (site) => ({
    params: [{ name: 'customer', default: 'Ada' }],
    steps: [
      { action: 'navigate', url: site.url('/list') },
      { action: 'click', target: { role: 'button', name: 'Put away', row: ['{{customer}}'] } },
      { action: 'dialog', accept: true, message: 'Archive it?' },
    ],
  });
  const { site, board } = await withRoutine('archive', 'Run', archive);
  await board.fill('Customer', 'Adam');
  await board.press('Run now');
  await board.sees('It stopped at step 2: Click “Put away” in the row ‹Customer›');
  await board.focus('Enlarge: The page when the run stopped');
  await board.review('failure');
  await board.point('Point at the right place', site.url('/list'), 'tr:nth-child(2) button');
  await board.sees('Step 2 is mended: Click “Archive” in the row ‹Customer›');
  await board.press('Go on from this step');
  await board.sees('It passed.');
  await board.fill('Customer', 'Grace');
  await board.press('Run now');
  await until('the second run', () => site.archived.length === 2);
  assert.deepEqual(site.archived, ['Adam', 'Grace']);
});

test('a run shows its step, goes on without the page, and can be stopped', async () => {
  const waiting = (site) => ({
    steps: [
      { action: 'navigate', url: site.url('/') },
      { action: 'handover', reason: 'Sign it' },
    ],
  });
  const { board } = await withRoutine('sign', 'Run', waiting);
  await board.press('Run now');
  await until('the badge', async () => (await board.eval('chrome.action.getBadgeText({})')) === '?');
  await board.send('Page.bringToFront');
  await board.send('Page.reload');
  await board.sees('Step 2 of 2: Ask me: “Sign it”');
  await board.review('running');
  await board.press('Stop');
  await board.sees('You stopped the run.');
  assert.equal(await board.eval('chrome.action.getBadgeText({})'), '');
  await board.press('Run now');
  await until('the question', async () => (await board.eval('chrome.action.getBadgeText({})')) === '?');
  await rig.stopWorker();
  await board.send('Page.bringToFront');
  await board.sees('The run was cut off');
});

test('rows are mapped, tried, run and retried, and none is sent twice, even under a new name', async () => {
  const { site, board, names } = await withRoutine('orders', 'Rows');
  const file = rig.file('March.csv', 'Orders of March\n\nClient;Notes\nLinus;-\nNobody;=1+1\nMargaret;late\n');
  await board.give('Choose a file', file);
  await board.choose('Column “Client”', 'Customer name');
  await board.sees('give one value for all rows: Shipping.');
  await board.fill('Shipping', 'Express');
  await board.sees('Margaret');
  await board.review('rows');
  await board.press('Try the first row');
  await board.sees('1 of 3 passed');
  assert.deepEqual(names(), ['Linus']);
  await board.press('Run the other 2');
  await board.sees('1 failed');
  await board.sees('Step 4: The step was done, but the site refused it.');
  await board.review('rows-result');
  const results = (await board.download('Download the results')).toString();
  assert.match(results, /Linus,'-,passed.*Nobody,'=1\+1,failed,"Step 4: The step.*Margaret,late,passed/s);

  const refusing = site.routes['/api/orders'];
  site.routes['/api/orders'] = (_, response) =>
    response.writeHead(201).end(`{"id":${site.orders.push({ name: 'Nobody' }) && 41}}`);
  await board.press('Retry only what failed');
  await board.sees('3 of 3 passed');
  assert.deepEqual(names(), ['Linus', 'Margaret', 'Nobody']);
  site.routes['/api/orders'] = refusing;

  await board.press('Rename');
  await board.fill('Name', 'March orders / 2');
  await board.press('Save');
  await board.sees('Run it once');
  await board.press('Rows');
  await board.fill('Or paste cells, with their header', 'Customer name\tShipping\nLinus\tExpress\nEdsger\tStandard');
  await board.press('Use these cells');
  await board.press('Run all rows (2)');
  await board.sees('1 of these 2 rows have been sent before');
  await board.press('Send only the other 1');
  await board.sees('2 of 2 passed');
  assert.deepEqual(names().slice(3), ['Edsger']);
});

test('a schedule is made by ordinary choices, shows its runs, and follows its routine', async () => {
  const { site, board } = await withRoutine('daily', 'Schedule');
  const schedules = async () => (await board.call('list_schedules')).schedules;
  await board.press('New schedule');
  await board.fill('Customer name', 'Nobody');
  await board.sees('Next:');
  await board.review('schedule-form');
  await board.press('Save');
  await board.sees('Weekdays at 9:00');
  assert.equal((await schedules())[0].cron, '0 9 * * 1-5');
  await board.press('Change');
  await board.choose('When', 'At an interval');
  await board.press('Save');
  await board.sees('Every hour');

  const [{ scheduleId }] = await schedules();
  await rig.browser.skipTime(3_600_000, 'the run', async () => {
    await rig.browser.raise('alarms.onAlarm', { name: `schedule:${scheduleId}` });
    return until('its start', async () => (await schedules())[0].runs.length);
  });
  await board.press('Schedules');
  await board.sees('Mend the routine');
  await board.press('History (1)');
  await board.sees('Step 4:');
  await board.review('schedules');
  assert.deepEqual(site.orders, []);

  await board.press('daily');
  await board.sees('It stopped at step 4');
  await board.press('Rename');
  await board.fill('Name', 'hourly');
  await board.press('Save');
  await until('the new name', async () => (await schedules())[0].name === 'hourly');
  await board.lacks('Rename the routine');
  await board.sees('hourly');
  await board.press('Delete');
  await board.sees('Deleted hourly, with its schedules.');
  assert.deepEqual(await schedules(), []);
  await board.press('Undo');
  await board.focus('hourly');
  await board.review('routines');
  assert.equal((await until('the schedule', async () => (await schedules())[0])).runsKept, 1);
});

test('a step that needs the program says so', async () => {
  const upload = (site) => {
    site.routes['/upload'] = '<label>Receipt <input type=file></label>';
    const target = { role: 'button', name: 'Receipt' };
    return {
      steps: [
        { action: 'navigate', url: site.url('/upload') },
        { action: 'upload', target, files: [rig.file('receipt.txt', 'paid')] },
      ],
    };
  };
  const { board } = await withRoutine('upload', 'Run', upload);
  await board.press('Run now');
  await board.sees('Uploading a file needs the tabroost program');
});
