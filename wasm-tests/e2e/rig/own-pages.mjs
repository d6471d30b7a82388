// A person at the extension's own pages, by keyboard.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from './waiting.mjs';

export const EXTENSION_ID = 'afmibcffkaanchponfaihknoknfmjmjd';

/** With SCREENSHOTS=FOLDER, saves what the person sees. */
export async function photograph(page, name) {
  if (!process.env.SCREENSHOTS) return;
  writeFileSync(`${process.env.SCREENSHOTS}/${name}.png`, (await page.send('Page.captureScreenshot')).data, 'base64');
}

/** Runs in the page: the controls that go by `name` and can be used now. */
function controlsNamed(name) {
  const nameOf = (control) => control.ariaLabel ?? (control.labels?.[0] ?? control).innerText.split('\n')[0].trim();
  const controls = (document.querySelector('dialog:modal') ?? document).querySelectorAll(
    'a,button,input,select,summary,textarea',
  );
  return [...controls].filter((it) => it.checkVisibility() && it.ariaDisabled !== 'true' && nameOf(it) === name);
}

export async function keyboardAt(cdp, matches) {
  const page = await cdp.attach(matches);
  await page.send('Emulation.setFocusEmulationEnabled', { enabled: true });
  const key = async (name, code, more) => {
    await page.send('Input.dispatchKeyEvent', { type: 'keyDown', key: name, windowsVirtualKeyCode: code, ...more });
    await page.send('Input.dispatchKeyEvent', { type: 'keyUp', key: name, windowsVirtualKeyCode: code });
  };
  const text = () => page.eval('document.body?.innerText ?? ""').catch(() => '');
  const waitFor = (what, probe) => until(what, probe).catch(async () => assert.fail(`${what}, in: ${await text()}`));
  const sees = (words) => waitFor(`no "${words}"`, async () => (await text()).includes(words));
  const lacks = (words) => waitFor(`still "${words}"`, async () => !(await text()).includes(words));
  const focus = async (name) => {
    const controls = `(${controlsNamed})(${JSON.stringify(name)})`;
    await waitFor(`no control "${name}"`, () => page.eval(`${controls}.length`).catch(() => 0));
    for (let presses = 0; !(await page.eval(`${controls}.includes(document.activeElement)`)); presses++) {
      assert.ok(presses < 150, `Tab does not reach ${name}`);
      await key('Tab', 9);
    }
  };
  return {
    ...page,
    text,
    sees,
    lacks,
    focus,
    photograph: (name) => photograph(page, name),
    press: (name) => focus(name).then(() => key('Enter', 13, { text: '\r' })),
    tick: (name) => focus(name).then(() => key(' ', 32, { text: ' ' })),
    async fill(name, text) {
      await focus(name);
      await key('a', 65, { modifiers: 2, commands: ['selectAll'] });
      await (text ? page.send('Input.insertText', { text }) : key('Backspace', 8));
    },
    async choose(name, option) {
      await focus(name);
      const distance = `(({ options, selectedIndex }) => {
        const at = [...options].findIndex(({ text }) => text === ${JSON.stringify(option)});
        return at >= 0 && { by: at - selectedIndex };
      })(document.activeElement)`;
      const { by } = await waitFor(`no option "${option}"`, () => page.eval(distance));
      for (let left = Math.abs(by); left > 0; left--) await (by > 0 ? key('ArrowDown', 40) : key('ArrowUp', 38));
    },
    /** Presses a button that opens the file chooser. */
    async give(name, path) {
      await focus(name);
      const { result } = await page.send('Runtime.evaluate', {
        expression: 'document.activeElement.nextElementSibling',
      });
      await page.send('DOM.setFileInputFiles', { objectId: result.objectId, files: [path] });
    },
    /** Presses a button, and gives the bytes of the file that it downloads. */
    async download(name, folder) {
      await cdp.send('Browser.setDownloadBehavior', {
        behavior: 'allowAndName',
        downloadPath: folder,
        eventsEnabled: true,
      });
      let done;
      const note = ({ state, guid }) => {
        if (state === 'completed') done = guid;
      };
      cdp.on('Browser.downloadProgress', note);
      await this.press(name);
      await waitFor('no download', () => done);
      cdp.off('Browser.downloadProgress', note);
      return readFileSync(join(folder, done));
    },
    /** A command, as the page would send it. */
    async call(command, args) {
      const { result, error } = await page.eval(`chrome.runtime.sendMessage(${JSON.stringify({ command, args })})`);
      assert.ok(!error, error?.message);
      return result;
    },
  };
}

/** `route` is the dashboard's, such as `settings/sites`. */
export async function openOwnPage(cdp, name, route) {
  const url = `chrome-extension://${EXTENSION_ID}/ui/${name}.html${route ? `#/${route}` : ''}`;
  const { targetId } = await cdp.send('Target.createTarget', { url });
  const page = await keyboardAt(cdp, (target) => target.targetId === targetId);
  await until('the page', () => page.eval(`!!document.querySelector('main')`).catch(() => {}));
  return page;
}
