// The Windows binary under Wine, with a script in the extension's place. scripts/test-windows runs this.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { FakeExtension } from '../e2e/rig/fake-extension.mjs';
import { until } from '../e2e/rig/waiting.mjs';
import { BINARY, Workspace } from '../e2e/rig/workspace.mjs';

const KEY = String.raw`HKCU\Software\Google\Chrome\NativeMessagingHosts\com.tabroost.host`;
const USER = `C:\\users\\${userInfo().username}`;
const HOME = `${USER}\\.tabroost`;
const PROGRAM = 'C:\\Zoë & 100%\\tabroost.exe';
const CLAUDE = `${USER}\\AppData\\Local\\Packages\\Claude_pzs8sxrjxfjjc\\LocalCache\\Roaming\\Claude`;

const workspace = new Workspace();
const env = Object.assign(workspace.env, {
  TABROOST_HOME: undefined,
  CHROME: undefined,
  WINEPREFIX: join(workspace.dir, 'wine'),
  WINEDEBUG: '-all',
  WINEDLLOVERRIDES: 'mscoree=;mshtml=;winemenubuilder.exe=',
});
const local = (path) => join(env.WINEPREFIX, 'drive_c', ...path.split('\\').slice(1));
const json = (path) => JSON.parse(readFileSync(local(path)));
const wine = (args, more) => workspace.run(args, { binary: 'wine', env: more });
const tabroost = (args, more) => wine([PROGRAM, ...args], more);
const registered = async () => /REG_SZ +(.+?)\r?$/m.exec((await wine(['reg', 'query', KEY])).stdout)?.[1];

function place(path, from) {
  mkdirSync(dirname(local(path)), { recursive: true });
  copyFileSync(from, local(path));
}

/** Starts the host as Chrome does: by the registry, the manifest and the command shell. */
async function startHost(build, more) {
  const script = json(await registered()).path;
  const host = workspace.spawn(['cmd', '/d', '/c', script, 'chrome-extension://id/'], { binary: 'wine', env: more });
  const extension = new FakeExtension(workspace, { host, build });
  await extension.take('host');
  return extension;
}

// Started here, the server holds none of the pipes that a test reads to their end.
mkdirSync(env.WINEPREFIX);
execFileSync('wineserver', ['--persistent'], { env, stdio: 'ignore' });
execFileSync('wineboot', ['--init'], { env, stdio: 'ignore' });
after(async () => {
  execFileSync('wineserver', ['--kill'], { env, stdio: 'ignore' });
  await workspace.close();
});
place('C:\\windows\\system32\\bcryptprimitives.dll', process.env.WINE_LIBRARY);
place(PROGRAM, BINARY);
place(
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
  local('C:\\windows\\system32\\hostname.exe'),
);
mkdirSync(local(CLAUDE), { recursive: true });
const build = () => readFileSync(local(`${HOME}\\extension\\build-id`), 'utf8');

test('the binary needs no library that a clean Windows lacks', () => {
  const imports = execFileSync('x86_64-w64-mingw32-objdump', ['-p', BINARY], { maxBuffer: 1 << 30 }).toString();
  assert.doesNotMatch(imports, /DLL Name: (vcruntime|libgcc|libwinpthread)/i);
});

test('init fills the registry and finds the packaged Claude Desktop', async () => {
  const { status, stdout, stderr } = await tabroost(['init', '--yes']);
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /Edge: host registered/);
  assert.equal(json(await registered()).path, `${HOME}\\host.bat`);
  assert.equal(json(`${CLAUDE}\\claude_desktop_config.json`).mcpServers.tabroost.command, PROGRAM);
});

test('a call goes from stdio through the pipe and the launcher to the extension, and doctor follows it', async () => {
  const extension = await startHost(build());
  const client = await workspace.client([PROGRAM, '--full'], { binary: 'wine' });
  const text = `Zoë\r\n\x1a${'é'.repeat(700_000)}`;
  const reply = client.call('browser_type', { ref: 'e1', text });
  const call = await extension.take('call');
  assert.equal(call.args.text, text);
  extension.reply(call, 'typed\nit');
  assert.equal(await reply, 'typed\nit');
  await client.close();

  const doctor = tabroost(['doctor', '--json']);
  const { conn, id } = await extension.take('call');
  extension.send(conn, { reply: { id, result: { Ok: { json: { permissions: { missing: [] } } } } } });
  const report = JSON.parse((await doctor).stdout);
  assert.equal(report.firstBroken, null, JSON.stringify(report.checks));
  await extension.close();
});

test('an upgrade replaces the binary while the host runs, and the next client has the extension reload', async () => {
  const extension = await startHost('earlier');
  // A host asks for one as it starts.
  await extension.take('refresh');
  workspace.file('wine/drive_c/new.exe', Buffer.concat([readFileSync(BINARY), Buffer.from('next')]));
  copyFileSync(local('C:\\new.exe'), local(PROGRAM));

  const listed = tabroost(['call', 'list_tabs']);
  await extension.take('refresh');
  assert.equal(
    readFileSync(local(`${HOME}\\bin\\tabroost.exe`))
      .subarray(-4)
      .toString(),
    'next',
  );
  await extension.close();
  const reloaded = await startHost(build());
  reloaded.reply(await reloaded.take('call'), 'no tabs');
  assert.match((await listed).stdout, /no tabs/);
  await reloaded.close();
});

test("another home's launched browser leaves the registration alone, and its host serves that home", async () => {
  const [before, other] = [await registered(), { TABROOST_HOME: 'C:\\other' }];
  // The stand-in for Edge ends at once. Without these variables it is found all the same.
  const launched = await wine(
    [
      'cmd',
      '/c',
      'set',
      'ProgramFiles(x86)=&&',
      'set',
      'ProgramFiles=&&',
      `${HOME}\\bin\\tabroost.exe`,
      'call',
      '--launch',
      'list_tabs',
    ],
    other,
  );
  assert.match(launched.stderr, /The browser closed as it started/);
  assert.equal((await tabroost(['uninstall', '--yes'], other)).status, 0);
  assert.equal(await registered(), before);
  assert.match((await tabroost(['doctor'], other)).stdout, /listens in another home/);

  const extension = await startHost(build(), {
    TABROOST_HOST_HOME: 'C:\\other',
    TABROOST_HOST_PROFILE: 'C:\\other\\profile',
  });
  const listed = tabroost(['call', 'list_tabs', '--profile-dir', 'C:\\other\\profile'], other);
  extension.reply(await extension.take('call'), 'its tabs');
  assert.match((await listed).stdout, /its tabs/);
  await extension.close();
});

test("tabroost's own files are refused by their short names and through links", async () => {
  const extension = await startHost(build());
  workspace.file(`wine/drive_c/users/${userInfo().username}/.tabroost/secrets.json`, '{"version":1,"secrets":{}}');
  symlinkSync(local(HOME), local('C:\\link'));
  const short = (await wine(['cmd', '/c', `for %f in (${HOME}\\secrets.json) do @echo %~sf`])).stdout.trim();
  assert.match(short, /~/);
  for (const [id, path] of [short, 'C:\\link\\secrets.json'].entries()) {
    extension.send(0, {
      lend: {
        id,
        request: { readText: { folder: dirname(path.replaceAll('\\', '/')), name: path.split('\\').at(-1) } },
      },
    });
    assert.match(JSON.stringify((await extension.take('lent')).result), /own files/, path);
  }
  await extension.close();
});

test("a portal that init leaves running does not hold its caller's output open", async () => {
  const child = workspace.spawn(
    ['cmd', '/c', `${HOME}\\bin\\tabroost.exe init --yes --portal --port 43117 -a cursor | find "Portal"`],
    { binary: 'wine' },
  );
  await once(child, 'exit');
  await until('the portal', () => fetch('http://127.0.0.1:43117/health').catch(() => {}));
});

test('uninstall undoes it all while the host runs', async () => {
  const extension = await startHost(build());
  const { status, stdout, stderr } = await tabroost(['uninstall', '--yes']);
  assert.equal(status, 0, stdout + stderr);
  await extension.close();
  assert.equal(await registered(), undefined);
  assert.ok(!existsSync(local(`${CLAUDE}\\claude_desktop_config.json`)) && !existsSync(local(`${HOME}\\host.bat`)));
  assert.ok(!readdirSync(local(`${HOME}\\bin`)).includes('tabroost.exe'));
});
