// What the tests of recording and replay share.
import { text } from 'node:stream/consumers';
import { Person } from './person.mjs';

/** A route that keeps the JSON or form bodies that it is sent in `.bodies`. `answer` gives `[status, body]`. */
export function endpoint(answer = () => [200, {}]) {
  const route = async (request, response) => {
    const raw = await text(request);
    const body = raw.startsWith('{') ? JSON.parse(raw) : Object.fromEntries(new URLSearchParams(raw));
    route.bodies.push(body);
    const [status, reply, headers] = await answer(body, request);
    const type = typeof reply === 'string' ? 'text/html' : 'application/json';
    response.writeHead(status, { 'content-type': type, ...headers });
    response.end(typeof reply === 'string' ? reply : JSON.stringify(reply));
  };
  route.bodies = [];
  return route;
}

/** Starts a training run on a site, with a person in its tab. */
export async function train(rig, site, args = {}) {
  const client = await rig.client();
  const { runId, tabId } = await client.json('robot_training_start', { url: site.url('/'), ...args });
  return { client, runId, tabId, person: await Person.at(rig.cdp, site.url('/')) };
}

/** Stops the run, and saves it as a routine of the same name. */
export async function save(client, runId) {
  await client.json('robot_training_stop', { runId, closeTab: true });
  return client.json('save_routine', { name: runId, runId });
}

/** Values for a run, from what was shown to what is wanted now. Fails if one that was shown is no parameter. */
export function valuesFor({ params }, changes) {
  const entries = Object.entries(changes).flatMap(([shown, wanted]) => {
    const own = params.filter((param) => param.default === shown);
    if (!own.length) throw new Error(`"${shown}" is no parameter of ${JSON.stringify(params)}`);
    return own.map(({ name }) => [name, wanted]);
  });
  return Object.fromEntries(entries);
}

/** Each step in a few words: `fill Email`. */
export const outline = (steps) =>
  steps.map(({ action, target, key }) => [action, key ?? target?.name].filter(Boolean).join(' '));

/** Everything in the extension's database, or under the keys that start with `prefix`, as text. */
export async function storeContents(rig, prefix = '') {
  const worker = await rig.browser.worker();
  const contents = await worker.eval(`(async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open('tabroost'));
    const range = IDBKeyRange.bound('${prefix}', '${prefix}\\uffff');
    const values = await done(database.transaction('values').objectStore('values').getAll(range));
    database.close();
    return values.join('\\n');
  })()`);
  await worker.detach();
  return contents;
}
