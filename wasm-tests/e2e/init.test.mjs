// `init` and `uninstall`, in a home folder of their own.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, lstatSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import YAML from 'yaml';
import { Site } from './rig/index.mjs';
import { Machine, takePort } from './rig/machine.mjs';
import { BINARY } from './rig/workspace.mjs';

const CLINE = '.config/Code/User/globalStorage/saoudrizwan.claude-dev';
const GOOSE = '.config/goose/config.yaml';
const CODEX = '.codex/config.toml';
const UNIT = '.config/systemd/user/tabroost-portal.service';

/** Each client's file and section, with the entry that it should get on stdio and for the portal. */
function clients({ command, args, env }, { url, headers } = {}) {
  const [stdio, http] = [
    { command, args, env },
    { url, headers },
  ];
  const typed = [
    { type: 'stdio', ...stdio },
    { type: 'http', ...http },
  ];
  // For a client that takes fewer tools than `--full` has.
  const fewer = { ...stdio, args: [] };
  const cline = [
    { type: 'stdio', disabled: false, ...stdio },
    { type: 'streamableHttp', disabled: false, ...http },
  ];
  const goose = { name: 'tabroost', enabled: true, timeout: 300 };
  return [
    ['.claude.json', 'mcpServers', ...typed],
    ['.config/Claude/claude_desktop_config.json', 'mcpServers', stdio, stdio],
    ['.config/Code/User/mcp.json', 'servers', { type: 'stdio', ...fewer }, { type: 'stdio', ...fewer }],
    ['.cursor/mcp.json', 'mcpServers', stdio, http],
    ['.codeium/windsurf/mcp_config.json', 'mcpServers', fewer, fewer],
    [`${CLINE}/settings/cline_mcp_settings.json`, 'mcpServers', ...cline],
    ['.cline/data/settings/cline_mcp_settings.json', 'mcpServers', ...cline],
    [
      '.copilot/mcp-config.json',
      'mcpServers',
      { type: 'local', tools: ['*'], ...stdio },
      { type: 'http', tools: ['*'], ...http },
    ],
    ['.gemini/settings.json', 'mcpServers', stdio, { httpUrl: url, headers }],
    [
      GOOSE,
      'extensions',
      { ...goose, type: 'stdio', cmd: command, args, envs: env },
      { ...goose, type: 'streamable_http', uri: url, headers },
    ],
    [
      '.config/opencode/opencode.json',
      'mcp',
      { type: 'local', command: [command, ...args], environment: env },
      { type: 'remote', ...http },
    ],
    ['.config/zed/settings.json', 'context_servers', stdio, http],
    ['.gemini/antigravity/mcp_config.json', 'mcpServers', stdio, { serverUrl: url, headers }],
    [
      '.mcporter/mcporter.json',
      'mcpServers',
      { lifecycle: 'keep-alive', ...stdio },
      { lifecycle: 'keep-alive', baseUrl: url, headers },
    ],
  ];
}

function withEveryClient(t, options) {
  const machine = Machine.during(t, options);
  const folders =
    '.claude .config/Claude .cursor .codeium/windsurf .cline .copilot .codex .config/goose .config/opencode';
  for (const name of [CLINE, '.config/zed', '.gemini/antigravity', '.mcporter', ...folders.split(' ')])
    machine.folder(name);
  return [machine, { command: BINARY, args: ['--full'], env: { TABROOST_HOME: machine.home } }];
}

const entryIn = (machine, file, section = 'mcpServers') =>
  (file === GOOSE ? YAML : JSON).parse(machine.read(file))[section].tabroost;
const stamps = (machine) => machine.files((path) => lstatSync(path).mtimeMs);

test('every client gets an entry in its own form, once, and uninstall leaves only the data', async (t) => {
  const [machine, stdio] = withEveryClient(t, { home: `Zoë's "long" #1: ${'very '.repeat(20)}home` });
  assert.match(
    await machine.ok(['init', '--dry-run', '--portal', '--plugin', '--cloudflare']),
    /Goose: would be added to/,
  );
  assert.deepEqual([machine.files(), readdirSync(machine.dir).filter((name) => !name.startsWith('.'))], [{}, []]);

  assert.ok((await machine.ok(['init', '--full'])).includes(`"Load unpacked" and choose ${machine.home}/extension`));
  for (const [file, section, entry] of clients(stdio)) assert.deepEqual(entryIn(machine, file, section), entry, file);
  assert.ok(
    machine
      .read(CODEX)
      .startsWith(`[mcp_servers.tabroost]\ncommand = "${BINARY}"\nargs = ["--full"]\nenv = { TABROOST_HOME = `),
  );
  assert.equal(statSync(machine.path('.claude.json')).mode & 0o777, 0o600);
  const { checks } = await machine.doctor();
  assert.deepEqual(
    checks['clients.configs'].evidence.clients.map(({ status }) => status),
    Array(15).fill('ok'),
  );
  assert.equal(checks['nativehost.start'].status, 'ok');

  const before = stamps(machine);
  for (const args of [['init', '--full'], ['setup'], ['uninstall', '--dry-run']]) await machine.ok(args);
  assert.deepEqual(stamps(machine), before);

  machine.folder(`${machine.home.slice(machine.dir.length)}/artifacts`);
  await machine.ok(['uninstall']);
  assert.deepEqual(machine.files(), {});
  assert.deepEqual(readdirSync(machine.home).sort(), ['artifacts', 'run']);
});

test('an edit only adds lines, in the style of the file, and uninstall restores every byte', async (t) => {
  const originals = {
    '.config/zed/settings.json':
      '// Mine\n{\n\t"theme": "é", // dark\n\t"context_servers": {\n\t\t/* first */\n\t\t"a": { "command": "a" },\n\t},\n\t"n": 1.50,\n}\n',
    [CODEX]: '# Mine\nmodel   = "é" # best\n\n[mcp_servers.a]\ncommand = \'a\'\n\n# Last\n[tui]\nn = 0x10\n',
    [GOOSE]:
      "# Mine\nextensions:\n    a:   # first\n        enabled: true\n        args:\n        - x\n\n# Last\nGOOSE_MODEL: 'é'\n",
  };
  const styles = {
    plain: (text) => text,
    windows: (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    mixed: (text) => text.replace('\n', '\r\n').trimEnd(),
  };
  for (const [style, restyle] of Object.entries(styles)) {
    const machine = Machine.during(t);
    for (const [file, text] of Object.entries(originals)) machine.file(file, restyle(text));
    const before = machine.files();
    await machine.ok(['init']);
    for (const file of Object.keys(originals)) {
      const [was, now] = [before[file], machine.read(file)].map((text) => text.split('\n'));
      const at = was.findIndex((line, index) => line !== now[index]);
      const added = now.splice(at, now.length - was.length);
      assert.deepEqual(now, was, `${style} ${file}`);
      assert.match(added.join('\n'), /^\t\t"tabroost": \{\r?\n\t\t\t"|^\[mcp_servers.tabroost\]|^ {4}tabroost:/m);
      assert.ok(added.every((line) => line.endsWith('\r') === (style === 'windows')));
    }
    assert.equal(entryIn(machine, GOOSE, 'extensions').cmd, BINARY);
    await machine.ok(['uninstall']);
    assert.deepEqual(machine.files(), before);
  }
});

test('uninstall restores a file on one line, and an empty section', async (t) => {
  const texts = [
    '{}',
    '{"a":1}',
    '{"mcpServers":{"a":{}},"b":[1]}',
    '{ "mcpServers": {} }\n',
    '{\n  "mcpServers": {}\n}\n',
    '{\n  "a": 1\n}\n',
  ];
  const machine = Machine.during(t);
  const restored = [];
  for (const text of texts) {
    machine.file('.cursor/mcp.json', text);
    await machine.ok(['init']);
    assert.equal(entryIn(machine, '.cursor/mcp.json').command, BINARY);
    await machine.ok(['uninstall']);
    restored.push(machine.read('.cursor/mcp.json'));
  }
  assert.deepEqual(restored, texts);
});

test('empty files and odd layouts are edited too', async (t) => {
  const layouts = {
    [GOOSE]: ['', '# none\n', 'extensions:\nA: 1\n', 'extensions: {}\n', '---\nA: 1', 'extensions: {a: {cmd: x}}\n'],
    '.cursor/mcp.json': ['', ' \n', '{}', '{"mcpServers":null}', '{"mcpServers":{"a":{"command":"a"}},"b":[1]}'],
  };
  const machine = Machine.during(t);
  for (const [file, texts] of Object.entries(layouts)) {
    for (const text of texts) {
      machine.file(file, text);
      await machine.ok(['init']);
      const entry = entryIn(machine, file, file === GOOSE ? 'extensions' : 'mcpServers');
      assert.equal(entry.cmd ?? entry.command, BINARY, text);
    }
  }
  for (const text of [
    'mcp_servers = { a = { command = "a" } }\n',
    'mcp_servers.a.command = "a"\n',
    '[mcp_servers]\n',
  ]) {
    machine.file(CODEX, text);
    await machine.ok(['init', '-a', 'codex']);
    assert.match(await machine.ok(['init', '-a', 'codex']), /Codex CLI: already in/);
  }
  machine.file('.config/opencode/opencode.jsonc', '{"mcp": {"servers": {}}}');
  await machine.ok(['init']);
  assert.equal(JSON.parse(machine.read('.config/opencode/opencode.jsonc')).mcp.servers.tabroost.type, 'local');
});

test('a link and a mode are kept, and so is what the user made of the entry', async (t) => {
  const machine = Machine.during(t);
  const theirs = { command: '/old/tabroost', args: ['--tools', 'wait', '--launch'], env: { A: '1' }, disabled: true };
  const real = machine.file('dotfiles/cursor.json', JSON.stringify({ mcpServers: { tabroost: theirs } }));
  chmodSync(real, 0o664);
  machine.folder('.cursor');
  symlinkSync('../dotfiles/cursor.json', machine.path('.cursor/mcp.json'));
  assert.match(await machine.ok(['init', '--full']), /Cursor: updated in/);
  const env = { A: '1', TABROOST_HOME: machine.home };
  assert.deepEqual(entryIn(machine, 'dotfiles/cursor.json'), {
    command: BINARY,
    args: ['--launch', '--full'],
    env,
    disabled: true,
  });
  assert.ok(lstatSync(machine.path('.cursor/mcp.json')).isSymbolicLink());
  assert.equal(statSync(real).mode & 0o777, 0o664);
});

test('a file that cannot be edited is left and named, and the other clients are set up', async (t) => {
  const machine = Machine.during(t);
  const broken = [
    ['.cursor/mcp.json', '{\n  "a": 1\n  "b": 2\n}', 'does not parse, at line [23]'],
    [CODEX, 'a = 1\n\n[open\n', 'does not parse, at line 3'],
    [GOOSE, 'a: 1\nb: "open\n', 'does not parse, at line [23]'],
    ['.gemini/settings.json', '{"mcpServers": []}', 'has something other than a table of settings at `mcpServers`'],
    ['.claude.json', '{"mcpServers": {}, "mcpServers": {}}', 'cannot be set without changing more'],
    ['.copilot/mcp-config.json', Buffer.from('\ufeff{}', 'utf16le'), 'is not UTF-8'],
    ['.mcporter/mcporter.json', '{}', 'is read-only', 0o444],
  ];
  for (const [file, text, , mode] of broken) machine.file(file, text, { mode });
  machine.folder('.config/zed');
  const before = machine.files();
  const { status, stderr } = await machine.run(['init']);
  assert.equal(status, 1);
  for (const [file, , complaint] of broken) {
    assert.match(stderr, new RegExp(`${machine.path(file)} ${complaint}`));
    assert.equal(machine.read(file), before[file]);
  }
  assert.equal(entryIn(machine, '.config/zed/settings.json', 'context_servers').command, BINARY);

  const blocked = await machine.run(['init'], { env: { TABROOST_HOME: machine.path(`${CODEX}/home`) } });
  assert.match(blocked.stderr, /home is not usable. Set TABROOST_HOME/);
});

test('-a and --browser choose by name, and a shared file is set up beside the clients', async (t) => {
  const machine = Machine.during(t);
  assert.match((await machine.run(['init', '-a', 'curser'])).stderr, /`-a curser` matches none of: Claude Code,/);
  assert.match((await machine.run(['init', '--browser', 'firefox'])).stderr, /matches none of: Chrome,/);
  assert.ok(!machine.has('home'));
  assert.match(await machine.ok(['init', '--browser', 'BRAVE']), /No client was set up.*"mcpServers"/s);
  assert.deepEqual(Object.keys(machine.files()), [
    '.config/BraveSoftware/Brave-Browser/NativeMessagingHosts/com.tabroost.host.json',
  ]);

  machine.file('project/.mcp.json', '{"mcpServers": {}}');
  machine.folder('.cursor');
  const inProject = { cwd: machine.path('project') };
  await machine.ok(['init'], inProject);
  assert.deepEqual([entryIn(machine, 'project/.mcp.json').command, machine.has('.cursor/mcp.json')], [BINARY, true]);
  const steps = await machine.ok(['init', '-a', 'claude-code', '-a', 'windsurf', '-a', 'chatgpt'], inProject);
  assert.ok(steps.includes(`Authorization: Bearer ${machine.read('home/portal.token')}`));
  assert.ok(machine.has('.claude.json') && machine.has('.codeium') && !machine.has('.config/Claude'));
  await machine.ok(['uninstall']);
  assert.deepEqual([Object.keys(machine.files()), machine.has('.codeium')], [['project/.mcp.json'], false]);
  assert.deepEqual(JSON.parse(machine.read('project/.mcp.json')), { mcpServers: {} });

  rmSync(machine.path('.config'), { recursive: true });
  assert.match((await machine.run(['init'])).stderr, /registered for no browser/);
  machine.folder('snap/chromium');
  assert.match((await machine.run(['init'])).stderr, /from Snap cannot start a native host/);
});

test('--portal moves every client to a systemd unit, and says when the port is busy', async (t) => {
  const [machine, stdio] = withEveryClient(t);
  machine.standIn(
    'systemctl',
    `echo "$*" >> "$HOME/calls"
    [ "$2" = restart ] && while read -r line; do
      case $line in ExecStart=*) eval "exec \${line#*=}" >/dev/null 2>&1 & esac
    done < "$HOME/${UNIT}"; true`,
  );
  const { port, close } = await takePort();
  const args = ['init', '--portal', '--port', port, '--full'];
  assert.match((await machine.run(args)).stderr, /is in use.*another --port/);
  assert.ok(!machine.has('.claude.json') && !machine.has(UNIT));
  await close();

  await machine.ok(['init', '--full']);
  assert.match(await machine.ok(args), /starts at login.*ChatGPT Desktop/s);
  const http = {
    url: `http://127.0.0.1:${port}/mcp`,
    headers: { Authorization: `Bearer ${machine.read('home/portal.token')}` },
  };
  for (const [file, section, , entry] of clients(stdio, http))
    assert.deepEqual(entryIn(machine, file, section), entry, file);
  const codex = `url = "${http.url}"\nhttp_headers = { Authorization = "${http.headers.Authorization}" }\n`;
  assert.equal(machine.read(CODEX), `[mcp_servers.tabroost]\n${codex}`);
  assert.equal((await (await fetch(new URL('/health', http.url))).json()).mode, 'full');
  assert.match(machine.read('calls'), /--user enable tabroost-portal.service/);
  assert.equal(statSync(machine.path(UNIT)).mode & 0o777, 0o600);

  const before = stamps(machine);
  for (const again of [args, ['init']]) await machine.ok(again);
  assert.deepEqual(stamps(machine), before);
  const healthy = await machine.doctor();
  assert.deepEqual([healthy.checks['portal.health'].status, healthy.checks['clients.configs'].status], ['ok', 'ok']);
  assert.ok(!JSON.stringify(healthy).includes(machine.read('home/portal.token')));
  machine.file(CODEX, machine.read(CODEX).replace('Bearer ', 'Bearer old'));
  assert.match(
    (await machine.doctor()).checks['clients.configs'].detail,
    /^Codex CLI: It does not have the portal's token/,
  );

  await machine.ok(['uninstall']);
  assert.deepEqual(Object.keys(machine.files()), ['calls', 'stand-ins/systemctl']);
  await assert.rejects(fetch(new URL('/health', http.url)));
});

test('without a service manager, the portal is started by itself', async (t) => {
  const machine = Machine.during(t);
  machine.standIn('systemctl', 'echo "no bus" >&2; exit 1');
  const { port, close } = await takePort();
  await close();
  assert.match(
    await machine.ok(['init', '--portal', '--port', port]),
    /will not start at login: systemctl failed: no bus/,
  );
  assert.deepEqual([(await machine.doctor()).checks['portal.health'].status, machine.has(UNIT)], ['ok', false]);
});

test("--plugin installs the skills, and neither it nor uninstall touches the user's own", async (t) => {
  const machine = Machine.during(t);
  machine.file('.claude/skills/monitor/SKILL.md', 'mine');
  assert.match(await machine.ok(['init', '--plugin']), /kept your own .*monitor\/SKILL.md/);
  assert.deepEqual(readdirSync(machine.path('.claude/skills')), readdirSync(new URL('../../skills', import.meta.url)));
  machine.file('.claude/skills/robot-training/SKILL.md', 'edited');
  await machine.ok(['init', '--plugin']);
  await machine.ok(['uninstall']);
  assert.deepEqual(Object.values(machine.files()), ['mine', 'edited']);
});

test('--cloudflare checks the token, chooses an account and adds its server', async (t) => {
  const result = [
    { id: 'a1', name: 'Home' },
    { id: 'b2', name: 'Work' },
  ];
  const api = await Site.start({
    '/accounts': ({ headers }, response) =>
      response.writeHead(headers.authorization === 'Bearer good' ? 200 : 403).end(JSON.stringify({ result })),
  });
  t.after(() => api.close());
  const machine = Machine.during(t, { env: { CLOUDFLARE_API_BASE_URL: api.url('') } });
  const init = (CLOUDFLARE_API_TOKEN, CLOUDFLARE_ACCOUNT_ID) =>
    machine.run(['init', '--cloudflare'], { env: { CLOUDFLARE_API_TOKEN, CLOUDFLARE_ACCOUNT_ID } });
  assert.match((await init()).stderr, /Set CLOUDFLARE_API_TOKEN/);
  assert.match((await init('bad')).stderr, /refused the token \(403/);
  assert.match((await init('good', 'c3')).stderr, /no such account. It has: Home \(a1\), Work \(b2\)/);
  assert.ok(!machine.has('.mcp.json'));
  assert.doesNotMatch((await init('good', 'b2')).stdout, /good/);
  const cloudflare = {
    command: 'npx',
    args: ['-y', '@cloudflare/mcp-server-cloudflare', 'run', 'b2'],
    env: { CLOUDFLARE_API_TOKEN: 'good' },
  };
  await init('good');
  assert.deepEqual(JSON.parse(machine.read('.mcp.json')), { mcpServers: { cloudflare } });
  await machine.ok(['uninstall']);
  assert.deepEqual(machine.files(), {});
});

test("a binary in npx's cache is copied to where it will last", async (t) => {
  const machine = Machine.during(t);
  cpSync(BINARY, machine.path('_npx/1/tabroost'));
  await machine.ok(['init', '-a', 'cursor'], { binary: machine.path('_npx/1/tabroost') });
  rmSync(machine.path('_npx'), { recursive: true });
  const binary = entryIn(machine, '.cursor/mcp.json').command;
  assert.equal(binary, `${machine.home}/bin/tabroost`);
  assert.equal((await machine.doctor({ binary })).checks['nativehost.start'].status, 'ok');
});
