// How each server is started, and its tool for each thing that a step does. The peers keep their default waits.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const PEERS = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'tabroost/peers');
export const CHROME =
  process.env.CHROME ?? String(execFileSync('sh', ['-c', 'command -v chromium google-chrome'])).split('\n')[0];
const asRoot = (value) => (process.getuid() === 0 ? [value] : []);
const installed = (path) => join(PEERS, 'node_modules', path);

export function installPeers() {
  mkdirSync(PEERS, { recursive: true });
  copyFileSync(new URL('package.json', import.meta.url), join(PEERS, 'package.json'));
  execFileSync('npm', ['install', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund', '--silent'], {
    cwd: PEERS,
  });
}

/** By OpenAI's o200k_base. Call `installPeers` first. */
export const countTokens = (text) =>
  createRequire(installed('.'))('gpt-tokenizer/encoding/o200k_base').countTokens(text);

/** `all` asks for every tool, where the default is fewer. */
export const SERVERS = {
  tabroost: {
    start: (workspace, all) =>
      workspace.client([...(all ? ['--full'] : []), '--launch', '--headless', '--profile-dir', workspace.profile]),
    prepare: () => ['set_viewport', { width: 1280, height: 720 }],
    open: (url) => ['browser_navigate', { url }],
    look: () => ['browser_snapshot', { maxChars: 0 }],
    click: (ref) => ['browser_click', { ref }],
    type: (ref, text) => ['browser_type', { ref, text, clearFirst: true }],
    fill: (fields) => ['browser_fill_form', { fields }],
    photograph: () => ['take_screenshot', { format: 'jpeg' }],
    doubleClick: (ref) => ['browser_double_click', { ref }],
    choose: (ref, value) => ['browser_select_option', { ref, value }],
    press: (key) => ['browser_press_key', { key }],
    save: (name) => ['save_routine', { name }],
    replay: (name, params) => ['run_routine', { name, params }],
    sendsDiffs: true,
  },

  playwright: {
    start({ dir, profile }, _, run) {
      const browser = [
        '--headless',
        '--executable-path',
        CHROME,
        '--user-data-dir',
        profile,
        ...asRoot('--no-sandbox'),
      ];
      const output = ['--output-dir', join(dir, 'out'), '--viewport-size', '1280x720'];
      return run([installed('@playwright/mcp/cli.js'), ...browser, ...output]);
    },
    open: (url) => ['browser_navigate', { url }],
    look: () => ['browser_snapshot'],
    click: (target) => ['browser_click', { target }],
    type: (target, text) => ['browser_type', { target, text }],
    fill: (fields) => [
      'browser_fill_form',
      { fields: fields.map(({ ref, value }) => ({ name: ref, target: ref, type: 'textbox', value })) },
    ],
    photograph: () => ['browser_take_screenshot', { type: 'jpeg', scale: 'css' }],
    doubleClick: (target) => ['browser_click', { target, doubleClick: true }],
    choose: (target, value) => ['browser_select_option', { target, values: [value] }],
    press: (key) => ['browser_press_key', { key }],
    /** It links the page's state as a file, which an agent has to read too. */
    linked(text, { dir }) {
      const path = /\[Snapshot\]\((.+)\)/.exec(text)?.[1];
      return path ? readFileSync(resolve(dir, path), 'utf8') : '';
    },
  },

  devtools: {
    start({ profile }, _, run) {
      const program = installed('chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js');
      const browser = ['--headless', '--executablePath', CHROME, '--userDataDir', profile, '--viewport', '1280x720'];
      const offline = ['--no-usage-statistics', '--no-performance-crux'];
      const env = { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' };
      return run([program, ...browser, ...offline, ...asRoot('--chromeArg=--no-sandbox')], env);
    },
    open: (url) => ['navigate_page', { pageId: 1, type: 'url', url }],
    look: () => ['take_snapshot', { pageId: 1 }],
    click: (uid) => ['click', { pageId: 1, uid, includeSnapshot: true }],
    type: (uid, value) => ['fill', { pageId: 1, uid, value, includeSnapshot: true }],
    fill: (fields) => ['fill_form', { pageId: 1, elements: fields.map(({ ref, value }) => ({ uid: ref, value })) }],
    photograph: () => ['take_screenshot', { pageId: 1, format: 'jpeg' }],
    doubleClick: (uid) => ['click', { pageId: 1, uid, dblClick: true, includeSnapshot: true }],
    choose: (uid, value) => ['fill', { pageId: 1, uid, value }],
    press: (key) => ['press_key', { pageId: 1, key, includeSnapshot: true }],
  },

  'agent-browser': {
    start(workspace, all) {
      const binary = installed(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
      chmodSync(binary, 0o755);
      const env = {
        AGENT_BROWSER_ARGS: asRoot('--no-sandbox')[0],
        AGENT_BROWSER_EXECUTABLE_PATH: CHROME,
        AGENT_BROWSER_NO_VERSION_CHECK: '1',
        AGENT_BROWSER_PROFILE: workspace.profile,
        AGENT_BROWSER_SOCKET_DIR: workspace.dir,
      };
      return workspace.client(['mcp', ...(all ? ['--tools', 'all'] : [])], { binary, env });
    },
    /** Its browser belongs to a detached process. */
    daemon({ dir }) {
      const file = join(dir, 'default.pid');
      return existsSync(file) ? Number(readFileSync(file, 'utf8')) : undefined;
    },
    prepare: () => ['agent_browser_set_viewport', { width: 1280, height: 720 }],
    open: (url) => ['agent_browser_open', { url }],
    look: (delta = false) => ['agent_browser_snapshot', { interactive: false, delta }],
    click: (ref) => ['agent_browser_click', { selector: `@${ref}` }],
    type: (ref, text) => ['agent_browser_fill', { selector: `@${ref}`, text }],
    fill: (fields) => ['agent_browser_batch', { commands: fields.map(({ ref, value }) => ['fill', `@${ref}`, value]) }],
    photograph: () => ['agent_browser_screenshot', { format: 'jpeg' }],
    controls: () => ['agent_browser_snapshot', { interactive: true }],
    doubleClick: (ref) => ['agent_browser_dblclick', { selector: `@${ref}` }],
    choose: (ref, value) => ['agent_browser_select', { selector: `@${ref}`, values: [value] }],
    press: (key) => ['agent_browser_press', { key }],
  },
};
