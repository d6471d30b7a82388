// The person's own browsers: a packed install, and two profiles at once.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createHash, generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Cdp } from './rig/cdp.mjs';
import { fails } from './rig/expect.mjs';
import { Site, until, Workspace } from './rig/index.mjs';
import { keyboardAt } from './rig/own-pages.mjs';

const CHROME = process.env.CHROME ?? 'chromium';
const FLAGS = [
  '--headless',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
].concat(process.getuid() === 0 ? '--no-sandbox' : []);

/** Packs what `init` unpacked. Only the store has the key of our id, so this one gets another. */
function pack(workspace) {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const hash = createHash('sha256')
    .update(publicKey.export({ type: 'spki', format: 'der' }))
    .digest('hex');
  const id = hash.slice(0, 32).replace(/./g, (digit) => 'abcdefghijklmnop'[Number.parseInt(digit, 16)]);
  const folder = join(workspace.dir, 'packed');
  cpSync(join(workspace.home, 'extension'), folder, { recursive: true });
  const { key: _, ...manifest } = JSON.parse(readFileSync(join(folder, 'manifest.json')));
  workspace.file('packed/manifest.json', JSON.stringify(manifest));
  const pem = workspace.file('packed.pem', privateKey.export({ type: 'pkcs8', format: 'pem' }));
  execFileSync(CHROME, [...FLAGS, `--pack-extension=${folder}`, `--pack-extension-key=${pem}`], {
    env: workspace.env,
    stdio: 'ignore',
  });
  return { id, install: JSON.stringify({ external_crx: `${folder}.crx`, external_version: manifest.version }) };
}

async function startBrowser(workspace, name) {
  const portFile = join(workspace.dir, name, 'DevToolsActivePort');
  rmSync(portFile, { force: true });
  const flags = [...FLAGS, `--user-data-dir=${join(workspace.dir, name)}`, '--remote-debugging-port=0', 'about:blank'];
  const ended = once(
    spawn(CHROME, flags, { env: { ...workspace.env, TABROOST_HOME: undefined }, stdio: 'ignore' }),
    'exit',
  );
  const [, port, path] = await until(
    'the browser',
    () => existsSync(portFile) && /(\d+)\n(.+)/.exec(readFileSync(portFile, 'utf8')),
  );
  const cdp = await Cdp.connect(`ws://127.0.0.1:${port}${path}`);
  return { cdp, close: () => Promise.all([cdp.send('Browser.close').catch(() => {}), ended]) };
}

test('packed installs in two profiles are named by the person, and each client chooses its own', async (t) => {
  const [workspace, browsers] = [new Workspace(), {}];
  const site = await Site.start({ '/': `<input type="file" aria-label="File" id="file">` });
  t.after(async () => {
    await Promise.all([site.close(), ...Object.values(browsers).map((browser) => browser.close())]);
    await workspace.close();
  });
  workspace.file('.config/chromium/First Run', '');
  await workspace.run(['init']);
  const { id, install } = pack(workspace);
  const host = JSON.parse(
    readFileSync(join(workspace.dir, '.config/chromium/NativeMessagingHosts/com.tabroost.host.json')),
  );
  const open = async (name) => {
    workspace.file(`${name}/External Extensions/${id}.json`, install);
    workspace.file(
      `${name}/NativeMessagingHosts/com.tabroost.host.json`,
      JSON.stringify({ ...host, allowed_origins: [`chrome-extension://${id}/`] }),
    );
    browsers[name] = await startBrowser(workspace, name);
    const welcome = await keyboardAt(browsers[name].cdp, ({ url }) => url.endsWith('/dashboard.html#/start'));
    await welcome.press('Connect an AI agent');
    await welcome.sees('The tabroost program is connected');
    await welcome.fill('Name of this profile', name);
    await welcome.press('Save');
    await welcome.sees('Saved.');
  };
  const shows = async (name, mark) =>
    (await browsers[name].cdp.targets()).some(({ url }) => url === site.url(`/?${mark}`));
  const visit = (client, mark) => client.call('browser_navigate', { url: site.url(`/?${mark}`) });

  await open('Work');
  const early = await workspace.client(['--full']);
  await visit(early, 'first');
  await early.call('browser_file_upload', { text: 'File', files: [workspace.file('note.txt', 'packed')] });
  assert.equal((await early.json('browser_evaluate', { expression: 'file.files[0].text()' })).result, 'packed');
  assert.equal((await early.json('get_capabilities')).launched, false);
  await open('Home');
  const listed = async () =>
    (await early.json('list_profiles')).profiles.map(({ name, connected, active }) => [name, connected, active]);
  await until('the name', async () => (await listed())[1]?.[0] === 'Home');
  assert.deepEqual(await listed(), [
    ['Work', true, true],
    ['Home', true, false],
  ]);

  const late = await workspace.client([]);
  const run = (code) => late.call('execute', { code });
  const navigate = (mark) => `await browser.navigate({ url: '${site.url(`/?${mark}`)}' })`;
  await fails(run(navigate('unsure')), 'ambiguous', /"Work", "Home"/);
  // The client is still undecided after a panic.
  const interrupted = fails(run('await sleep(20000)'), 'internal_error', /has restarted/);
  await fails(run(navigate('unsure')), 'ambiguous', /"Work", "Home"/);
  const worker = await browsers.Work.cdp.attach(({ url }) => url.includes(id) && url.endsWith('/worker.js'));
  await worker.eval(`setTimeout(() => { throw new WebAssembly.RuntimeError('unreachable') })`);
  await worker.detach();
  await interrupted;
  await fails(run(navigate('unsure')), 'ambiguous', /"Work", "Home"/);
  await fails(run(`await browser.switch_profile({ profileId: 'School' })`), 'not_found', /"Work", "Home"/);
  await fails(
    run(`await browser.switch_profile({ profileId: 'home' }); ${navigate('moved')}`),
    'not_connected',
    /next call/,
  );
  await run(navigate('late'));
  await visit(early, 'early');
  await visit(await workspace.client(['--full', '--profile', 'Home']), 'flag');
  await workspace.run(['call', 'switch_profile', '{"profileId": "Home"}']);
  await workspace.run(['call', 'browser_navigate', JSON.stringify({ url: site.url('/?cli') })]);
  for (const [mark, name] of Object.entries({
    late: 'Home',
    early: 'Work',
    flag: 'Home',
    cli: 'Home',
    moved: '',
    unsure: '',
  }))
    assert.deepEqual([await shows('Work', mark), await shows('Home', mark)], [name === 'Work', name === 'Home'], mark);

  await browsers.Work.close();
  await fails(visit(early, 'lost'), 'not_connected', /has closed/);
  await fails(visit(early, 'lost'), 'ambiguous', /Open: "Home"/);
  browsers.Work = await startBrowser(workspace, 'Work');
  await until('its own profile again', () =>
    visit(early, 'back').catch((error) => assert.equal(error.code, 'ambiguous')),
  );
  assert.deepEqual([await shows('Work', 'back'), await shows('Home', 'lost')], [true, false]);
  await early.call('switch_profile', { profileId: 'Home' });
  await visit(early, 'switched');
  assert.equal(await shows('Home', 'switched'), true);
});
