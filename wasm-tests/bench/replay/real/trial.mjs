// Demonstrates a real app's tasks, replays each with other values, and asks the app's own data what was done.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Person } from '../../../e2e/rig/person.mjs';
import { save, valuesFor } from '../../../e2e/rig/training.mjs';

const THINKING_MS = 350;
const READING_MS = 2000;

/** Real pages debounce and animate, and are made for someone who takes a moment. */
class Unhurried extends Person {
  async pause() {
    await sleep(THINKING_MS);
    await super.pause();
  }

  /** Where the element has come to rest. */
  async sees(selector, text) {
    let [before, now] = [undefined, await super.sees(selector, text)];
    while (!isDeepStrictEqual(before, now))
      [before, now] = [now, await sleep(100).then(() => super.sees(selector, text))];
    return now;
  }

  async keys(text) {
    await this.pause();
    await super.keys(text);
  }
}

/** `isWrong` is for a run that passed with other data than it was given. */
export function judge(run, got, wanted) {
  const [hasPassed, isDone] = [run.status === 'passed', isDeepStrictEqual(got, wanted)];
  const why = hasPassed ? `passed with ${JSON.stringify(got)}` : run.failure?.reason;
  return { isRight: hasPassed && isDone, isWrong: hasPassed && !isDone, why };
}

async function attempt(rig, client, app, task) {
  const url = app.url(task.start);
  const { runId } = await client.json('robot_training_start', { url });
  const person = await Unhurried.at(rig.cdp, url);
  const broken = await task.show(person).catch((error) => error);
  await sleep(READING_MS);
  const routine = await save(client, runId);
  if (process.env.VERBOSE)
    console.log(JSON.stringify(routine, (key, value) => (key === 'locators' ? undefined : value)));
  if (broken) return { isRight: false, isWrong: false, why: `the demonstration broke: ${broken.message}` };
  let params;
  try {
    params = valuesFor(routine, task.changes);
  } catch (error) {
    return { isRight: false, isWrong: false, why: error.message };
  }
  for (const { name } of routine.params.filter(({ secret }) => secret)) params[name] = task.secret;
  const run = await client.json('run_routine', { name: runId, params });
  if (process.env.VERBOSE)
    console.log(run.steps.map(({ durationMs }) => durationMs).join(), run.failure?.snapshot ?? '');
  if (run.tabId) await client.call('close_tab', { tabId: run.tabId });
  return judge(run, await task.read(app), task.wanted);
}

/** `start` takes an empty folder, and gives the running app. */
export async function tryApp(rig, { start, logIn, tasks }) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tabroost-app-'));
  const [app, client, results] = [await start(folder), await rig.client(), []];
  try {
    if (logIn) {
      const { tabId } = await client.json('create_tab', { url: app.url(logIn.start), active: true });
      await logIn.show(await Unhurried.at(rig.cdp, app.url('/')));
      await client.call('close_tab', { tabId });
    }
    for (const [name, task] of Object.entries(tasks).filter(([name]) => name.includes(process.env.TASK ?? '')))
      results.push({ name, ...(await attempt(rig, client, app, task)) });
  } finally {
    await app.stop();
    fs.rmSync(folder, { recursive: true, force: true });
  }
  return results;
}
