// Makes the pictures of docs/pointing.md, from the tests' own shop.
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { Rig, until } from '../e2e/rig/index.mjs';
import { lampShop } from '../e2e/rig/lamps.mjs';
import { closePanel, openPopup, pointAt, removeHost, startFlow, visit } from '../e2e/rig/panel.mjs';

const [PAGE, PANEL] = [580, 360];

const rig = await Rig.start({ chromeArgs: ['--disable-lcd-text', '--hide-scrollbars'] });
await removeHost(rig);

async function shoot(page, width, height) {
  const size = { width, height, deviceScaleFactor: 1, mobile: false };
  if (width) await page.send('Emulation.setDeviceMetricsOverride', size);
  await page.eval(
    'document.activeElement.blur(), new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))',
  );
  return (await page.send('Page.captureScreenshot')).data;
}

/** Runs in a page. */
async function sideBySide(shots) {
  const decode = (data) => createImageBitmap(new Blob([Uint8Array.from(atob(data), (char) => char.charCodeAt(0))]));
  const [left, right] = await Promise.all(shots.map(decode));
  const [width, height] = [left.width + right.width + 3, left.height + 2];
  const context = Object.assign(document.createElement('canvas'), { width, height }).getContext('2d');
  context.fillStyle = '#b9bec7';
  context.fillRect(0, 0, width, height);
  context.drawImage(left, 1, 1);
  context.drawImage(right, left.width + 2, 1);
  return context.canvas.toDataURL().split(',')[1];
}

/** A popup has a size of its own, so it takes no `width`. */
async function save(name, height, person, panel, width = PANEL) {
  const shots = [await shoot(panel, width, height), await shoot(person.tab, PAGE, height)].reverse();
  const picture = await person.tab.eval(`(${sideBySide})(${JSON.stringify(shots)})`);
  writeFileSync(new URL(`../../docs/images/pointing-${name}.png`, import.meta.url), picture, 'base64');
}

const outlined = (person) =>
  until('the outline', () => person.tab.eval(`!!document.querySelector('tabroost-indicator')`));

test('the popup', async () => {
  const person = await visit(rig, (await lampShop(rig)).site.url('/lamp'));
  const popup = await openPopup(rig);
  await popup.sees('No agent is connected');
  await save('popup', await popup.eval('document.body.offsetHeight'), person, popup, null);
  popup.eval('close()').catch(() => {});
});

test('watching', async () => {
  const { person, panel } = await startFlow(rig, (await lampShop(rig)).site.url('/lamp'), 'Watch this page');
  await pointAt(person, '.amount');
  await panel.press('Wider');
  await panel.sees('in stock');
  await panel.press('Ignore a part');
  await pointAt(person, '.viewers');
  await panel.sees('Ignored');
  await panel.choose('Tell me when', 'The number falls below…');
  await panel.fill('Below', '45');
  await outlined(person);
  await save('watch', 660, person, panel);
  await closePanel(rig.cdp);
});

test('collecting', async () => {
  const { person, panel } = await startFlow(rig, (await lampShop(rig)).site.url('/lamps'), 'Collect data');
  await pointAt(person, '.price');
  await panel.sees('The next pages');
  await outlined(person);
  await save('collect', 630, person, panel);
  await closePanel(rig.cdp);
});

test('recording', async () => {
  const { person, panel } = await startFlow(rig, (await lampShop(rig)).site.url('/order'), 'Record a task');
  await panel.sees('Do the task');
  await person.type('[name=customer]', 'Ada Lovelace');
  await person.type('[name=quantity]', '2');
  await panel.sees('“2”');
  await panel.eval(`document.querySelectorAll('[name=quantity]')[1].click()`);
  await person.type('[name=password]', 'plum-Kettle-71');
  await panel.sees('A secret');
  await save('record', 460, person, panel);
});
