/** The first of these that matches just one visible element. It never picks among several. */
export async function one(...candidates) {
  const deadline = Date.now() + 15_000;
  do {
    for (const candidate of candidates.map((locator) => locator.filter({ visible: true }))) {
      if ((await candidate.count()) === 1) return candidate;
    }
    await pause();
  } while (Date.now() < deadline);
  throw new Error(`No single element is ${candidates[0]}`);
}

/** The control in the row or card that shows these texts. */
export function inRow(root, control, ...texts) {
  const shows = (text) => root.locator(`text=${JSON.stringify(text)}`).or(root.getByText(text, { exact: true }));
  const holders = texts.reduce((all, text) => all.filter({ has: shows(text) }), root.locator('*', { has: control }));
  return holders.filter({ hasNot: holders }).locator(control);
}

export async function frame(page, url) {
  for (const deadline = Date.now() + 15_000; Date.now() < deadline; await pause()) {
    const found = page.frames().find((one) => one.parentFrame() && one.url().split(/[?#]/)[0] === url);
    if (found) return found;
  }
  throw new Error(`No frame shows ${url}`);
}

/** Acts, answers dialogs, and waits for what must follow. In a pattern, `*` is any text. Returns a tab that opened. */
export async function expecting(page, { requests = [], path, shows, opensTab, dialogs = [] }, act) {
  const toSource = (pattern) => pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*');
  const fits = (pattern, text) => new RegExp(`^${toSource(pattern)}$`, 'is').test(text);
  const succeeds = async (pattern) => {
    const isIt = (response) => fits(pattern, `${response.request().method()} ${new URL(response.url()).pathname}`);
    const response = await page.context().waitForEvent('response', isIt);
    if (response.status() >= 400) throw new Error(`${pattern} was answered with ${response.status()}`);
  };
  let surprise;
  const answer = (dialog) => {
    const { message, accept, value } = dialogs.shift() ?? {};
    const isExpected = !message || fits(message, dialog.message().replace(/\s+/g, ' ').trim());
    if (!isExpected) surprise = new Error(`The dialog "${dialog.message()}" was not expected, and was dismissed`);
    return accept && isExpected ? dialog.accept(value) : dialog.dismiss();
  };
  const shown = shows && (await showing(page, shows, fits));
  page.on('dialog', answer);
  const acting = async () => {
    await act();
    if (surprise) throw surprise;
  };
  const [tab] = await Promise.all([
    opensTab && page.context().waitForEvent('page'),
    ...requests.map(succeeds),
    acting(),
  ]);
  if (path && !tab)
    await page.waitForURL((url) => [url.pathname, url.pathname + url.hash.split('?')[0]].some((at) => fits(path, at)));
  await shown?.();
  page.off('dialog', answer);
  return tab;
}

/** Chooses options of a select, or of a widget that lists them when it is clicked. */
export async function choose(control, labels) {
  if (await control.evaluate((element) => element.tagName === 'SELECT')) return control.selectOption(labels);
  for (const name of labels) {
    const option = control.page().getByRole('option', { name, exact: true });
    if (!(await option.isVisible())) await control.click();
    await (await one(option)).click();
  }
}

/** Adds to what a field holds, or replaces a part that it holds just once. */
export async function edit(field, at, replacing, value) {
  const held = await field.inputValue();
  const parts = replacing ? held.split(replacing) : ['', ''];
  if (at === 'instead' && parts.length !== 2) throw new Error(`${field} does not hold "${replacing}" just once`);
  await field.fill({ start: value + held, end: held + value, instead: parts.join(value) }[at]);
}

export async function upload(control, files) {
  if (await control.evaluate((element) => element.type === 'file')) return control.setInputFiles(files);
  const [chooser] = await Promise.all([control.page().waitForEvent('filechooser'), control.click()]);
  await chooser.setFiles(files);
}

/** Gives the element back, unless its document is on another host. */
export async function onHost(element, pattern) {
  await element.evaluate(checkHost, pattern);
  return element;
}

/** Waits until a frame shows one of the texts, or a line with most of its words. */
async function showing(page, patterns, fits) {
  const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const resembles = (pattern, line) => {
    const [wanted, found] = [words(pattern), words(line)];
    return wanted.filter((word) => found.includes(word)).length * 2 > Math.max(wanted.length, (found.length * 2) / 3);
  };
  const before = new Set(await linesOf(page));
  const isShown = (line) => patterns.some((it) => fits(`*${it}*`, line) || (!before.has(line) && resembles(it, line)));
  return async () => {
    for (const deadline = Date.now() + 15_000; Date.now() < deadline; await pause())
      if (page.isClosed() || (await linesOf(page)).some(isShown)) return;
    throw new Error(`The page does not show "${patterns[0]}"`);
  };
}

/** Texts and names, through shadow roots. A frame that is being replaced has none. */
async function linesOf(page) {
  const outline = (frame) => frame.locator(':root').ariaSnapshot({ timeout: 1000 });
  const outlines = await Promise.allSettled(page.frames().map(outline));
  return outlines.flatMap(({ value = '' }) => value.replaceAll('\\"', '"').split('\n'));
}

export const isTrue = (value) => /^(true|on|yes|1|checked)$/i.test(value.trim());

const pause = () => new Promise((resolve) => setTimeout(resolve, 50));

/** A parameter comes from the caller, else from the environment, else from the demonstration. */
export function withDefaults(given, declared) {
  const unknown = Object.keys(given).find((name) => !declared.some(([known]) => known === name));
  if (unknown) throw new Error(`There is no parameter ${unknown}.`);
  const entries = declared.map(([name, demonstrated]) => {
    const variable = `TABROOST_PARAM_${name.toUpperCase()}`;
    const value = given[name] ?? process.env[variable] ?? demonstrated;
    if (value === undefined) throw new Error(`The parameter ${name} is missing. Pass it, or set ${variable}.`);
    return [name, String(value)];
  });
  return Object.fromEntries(entries);
}

/** Runs the routine in a new browser, if this file is the program. */
export async function main(run) {
  const [{ realpathSync }, { fileURLToPath }] = await Promise.all([import('node:fs'), import('node:url')]);
  if (!process.argv[1] || realpathSync(process.argv[1]) !== fileURLToPath(import.meta.url)) return;
  const given = Object.fromEntries(process.argv.slice(2).map((pair) => pair.split(/=(.*)/s)));
  const { chromium } = await import('playwright').catch(() => import('playwright-core'));
  const browser = await chromium.launch({ executablePath: process.env.CHROME, headless: !process.env.HEADED });
  try {
    const context = await browser.newContext({ storageState: process.env.STORAGE_STATE });
    console.log(JSON.stringify(await run(await context.newPage(), given)));
  } finally {
    await browser.close();
  }
}
