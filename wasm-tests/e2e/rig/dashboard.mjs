// A person at the dashboard, by keyboard.
import assert from 'node:assert/strict';
import { openOwnPage } from './own-pages.mjs';
import { assertAccessible, pointAt } from './panel.mjs';
import { Person } from './person.mjs';

export async function openDashboard(rig, route) {
  const page = await openOwnPage(rig.cdp, 'dashboard', route);
  const resize = (width, height) =>
    page.send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 1, mobile: false });
  await resize(1080, 720);
  return {
    ...page,
    open: (route) => page.eval(`location.hash = ${JSON.stringify(`#/${route}`)}`),
    download: (name) => page.download(name, rig.workspace.dir),
    /** Presses a button that sends the person to `url`, and points at something there. */
    async point(name, url, selector, text) {
      await page.press(name);
      await pointAt(await Person.at(rig.cdp, url), selector, text);
    },
    /** What holds for every screen: axe-core finds nothing, it fits a phone's width, and it shows nothing meant for programs. */
    async review(name) {
      await page.send('Page.bringToFront');
      await page.photograph(name);
      await resize(360, 720);
      await assertAccessible(page);
      await page.photograph(`${name}-narrow`);
      await resize(1080, 720);
      assert.doesNotMatch(
        await page.text(),
        /undefined|\bnull\b|NaN|\[object|\{\{|`|ref=|problem:|\b[a-z]+_[a-z]+\b|selector|HTTP \d/,
      );
    },
  };
}
