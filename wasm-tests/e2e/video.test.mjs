// What shows a person the work: a video of it, and a mark on the tabs in which it is done.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Rig, until } from './rig/index.mjs';

const rig = await Rig.start();

const fileOf = (reply) => JSON.parse(reply.split('\n')[0]);

/** For each frame as Chrome decodes it: the middle of its ring, and how many of its pixels are green. */
async function framesOf(path, site) {
  const page = await rig.cdp.attach(({ url }) => url.startsWith(site.url('')));
  const frames = await page.eval(`(async () => {
    const decoder = new ImageDecoder({ type: 'image/gif', data: Uint8Array.fromBase64('${readFileSync(path, 'base64')}') });
    await decoder.tracks.ready;
    await decoder.completed;
    const frames = [];
    for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++) {
      const { image } = await decoder.decode({ frameIndex });
      const [width, height] = [image.displayWidth, image.displayHeight];
      const context = new OffscreenCanvas(width, height).getContext('2d');
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, width, height);
      let [green, pink, x, y] = [0, 0, 0, 0];
      for (let at = 0; at < width * height; at++) {
        const [r, g, b] = data.subarray(4 * at);
        if (g > r + 60 && g > b + 60) green++;
        if (r > 230 && g < 40 && b > 60 && b < 120) [pink, x, y] = [pink + 1, x + at % width, y + Math.floor(at / width)];
      }
      frames.push({ green, ring: pink ? [Math.round(x / pink), Math.round(y / pink)] : null });
    }
    return frames;
  })()`);
  await page.detach();
  return frames;
}

const PAGE = `<label>Word <input oninput="echo.textContent = value"></label> <label>Password <input type="password" oninput="echo.textContent = value"></label>
  <p id="echo" style="color: #0a0; font: bold 40px sans-serif"></p>
  <button style="position: absolute; left: 300px; top: 2000px; width: 100px; height: 40px"
    onclick="report('at', [event.clientX, event.clientY]); textContent = 'Sent'">Send</button>`;

test("a session's video has a ring where each click landed, and hides a secret", async () => {
  const tab = await rig.page(PAGE);
  await assert.rejects(tab.call('start_video', { filename: 'a.mp4' }), /must end in .gif/);
  await tab.call('start_video', { filename: 'session.gif' });
  await assert.rejects(tab.call('start_video'), /already/);
  await tab.call('browser_type', { label: 'Word', text: 'harmless' });
  await tab.call('browser_type', { label: 'Password', text: 'quince-jelly-7' });
  await tab.call('browser_click', { text: 'Send' });
  const { path, frames, clicks } = fileOf(await tab.call('stop_video'));
  const seen = await framesOf(path, tab.site);
  assert.deepEqual([frames, clicks, seen.length], [5, 1, 5]);
  assert.deepEqual(
    seen.map(({ green }) => green > 0),
    [false, true, false, false, false],
  );
  assert.deepEqual(
    seen.map(({ ring }) => !!ring),
    [false, false, false, true, false],
  );
  const at = await tab.site.event('at');
  assert.ok(Math.hypot(seen[3].ring[0] - at[0], seen[3].ring[1] - at[1]) < 4, `${seen[3].ring} is not ${at}`);
  await assert.rejects(tab.call('stop_video'), { code: 'not_found' });
});

test('a frame goes if it showed a text that later turned out to be a secret', async () => {
  const tab = await rig.page(`<b style="color: #0a0; font-size: 40px">damson-cheese-4</b>${PAGE}`);
  await tab.call('start_video');
  await tab.call('browser_type', { label: 'Password', text: 'damson-cheese-4' });
  const { path, framesLeftOut } = fileOf(await tab.call('stop_video'));
  assert.deepEqual([framesLeftOut, await framesOf(path, tab.site)], [1, [{ green: 0, ring: null }]]);
});

test("a run's video hides its secret values, even in a plain field", async () => {
  const tab = await rig.page(PAGE);
  const steps = [
    { action: 'navigate', url: tab.site.url('/') },
    { action: 'fill', target: { name: 'Word' }, value: '{{word}}' },
    { action: 'click', target: { name: 'Send' } },
  ];
  for (const secret of [false, true]) {
    await tab.call('save_routine', {
      name: 'send',
      routine: { version: 2, params: [{ name: 'word', secret }], steps },
    });
    const { stdout } = await rig.cli(['run', 'send', '--param', 'word=wmw', '--video', 'run.gif', '--json']);
    const { status, video } = JSON.parse(stdout);
    assert.deepEqual([status, video.clicks], ['passed', 1]);
    assert.equal(
      (await framesOf(video.path, tab.site)).some(({ green }) => green),
      !secret,
    );
  }
});

test("a driven tab is in a group with its agent's name, until the agent lets go", async () => {
  const groupOf = async (url) => {
    const worker = await rig.browser.worker();
    const group = await worker.eval(`chrome.tabs.query({}).then((tabs) => {
      const { groupId } = tabs.find((tab) => tab.url === '${url}');
      return groupId < 0 ? 'none' : chrome.tabGroups.get(groupId).then(({ title }) => title, () => '');
    })`);
    await worker.detach();
    return group;
  };
  const site = await rig.site({ '/': '<button>Press</button>' });
  await rig.cdp.send('Target.createTarget', { url: site.url('/') });
  const client = await rig.client();
  const { tabId } = await until('the tab', async () =>
    (await client.json('list_tabs')).tabs.find(({ url }) => url === site.url('/')),
  );
  await client.call('connect_tab', { tabId });
  await client.call('browser_click', { text: 'Press' });
  await until('the mark', async () => (await groupOf(site.url('/'))).startsWith('tabroost: '));
  await client.close();
  await until('the mark to go', async () => (await groupOf(site.url('/'))) === 'none');
});
