// A person with the side panel beside a page, and no native host.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { keyboardAt } from './own-pages.mjs';
import { Person } from './person.mjs';
import { until } from './waiting.mjs';

const isPanel = ({ url }) => url.endsWith('/ui/panel.html');

export async function removeHost(rig) {
  rmSync(join(rig.workspace.profile, 'NativeMessagingHosts'), { recursive: true });
  await rig.stopWorker();
}

/** Runs a script in one of our pages, as if it had just been clicked. */
export async function onClick(page, expression) {
  const options = { expression, userGesture: true, awaitPromise: true, returnByValue: true };
  const { result, exceptionDetails } = await page.send('Runtime.evaluate', options);
  assert.ok(!exceptionDetails, exceptionDetails?.exception?.description);
  return result.value;
}

async function ownPage(cdp, matches) {
  const page = await keyboardAt(cdp, matches);
  const keys = Object.assign(new Person(), { tab: page });
  return { ...page, key: (key) => keys.press(key) };
}

export const thePanel = (cdp) => ownPage(cdp, isPanel);

export async function closePanel(cdp) {
  const open = async () => (await cdp.targets()).find(isPanel);
  if (!(await open())) return;
  (await cdp.attach(isPanel)).eval('close()').catch(() => {});
  await until('the panel to close', async () => !(await open()));
}

/** The real popup, over the tab that is in front. */
export async function openPopup(rig) {
  const worker = await rig.browser.worker();
  await worker.eval('chrome.action.openPopup()');
  await worker.detach();
  const popup = await ownPage(rig.cdp, ({ url }) => url.endsWith('/ui/popup.html'));
  // It closes before it has answered.
  return { ...popup, press: (name) => popup.focus(name).then(() => void popup.key('Enter').catch(() => {})) };
}

export async function visit(rig, url) {
  await rig.cdp.send('Target.createTarget', { url });
  const person = await Person.at(rig.cdp, url);
  await person.sees('body');
  return person;
}

/** Opens a page, and starts one of the popup's flows on it. */
export async function startFlow(rig, url, name) {
  const person = await visit(rig, url);
  await (await openPopup(rig)).press(name);
  return { person, panel: await thePanel(rig.cdp) };
}

/** Waits for the picker, whose shield is then what the pointer meets. */
export const pickerIn = (tab) =>
  until('the picker', () =>
    tab.eval(`document.elementFromPoint(2, 2)?.localName === 'tabroost-indicator'`).catch(() => {}),
  );

export async function pointAt(person, selector, text) {
  await pickerIn(person.tab);
  await person.click(selector, text);
}

export async function assertAccessible(page) {
  await page.eval(`!!globalThis.axe || import('/axe-core/axe.min.js').then(() => {})`);
  for (const value of ['dark', 'light']) {
    await page.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value }] });
    const found = `axe.run().then(({ violations }) => violations.map(({ id, nodes }) => id + ': ' + nodes[0].html))`;
    assert.deepEqual(await page.eval(found), [], value);
  }
  assert.ok(await page.eval('document.documentElement.scrollWidth <= innerWidth'), 'it is too wide');
}
