/// <reference types="node" />
// Assembles the extension and prints its build id. relay/build.rs runs it:
//
//   node build.mjs --bindings DIR --packages DIR --out DIR [--release]
//
//   src/worker.ts                   → worker.js, a module
//   src/{sandbox,ui}/NAME.entry.ts  → {sandbox,ui}/NAME.js, a module (also from .tsx)
//   src/page/NAME/main.ts           → page/NAME.js, one expression whose value is the module's exports
//   static/**, ../manifest.json     → copied
//   each t('Text') in a module      → _locales/en/messages.json
//
// Modules may import the Wasm core's bindings as `#core` and read the constant `BUILD_ID`. Importing a `.wasm` file
// copies it and gives its path from the extension's root.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

/** @typedef {[path: string, contents: Buffer]} File */

const shell = dirname(fileURLToPath(import.meta.url));
const { bindings, packages, out, release } = parseArgs({
  options: {
    bindings: { type: 'string', default: '' },
    packages: { type: 'string', default: shell },
    out: { type: 'string', default: '' },
    release: { type: 'boolean', default: false },
  },
}).values;
if (!bindings || !out) throw new Error('--bindings and --out are required');

/** @type {typeof import('esbuild')} */
const esbuild = createRequire(join(packages, 'package.json'))('esbuild');

/** axe-core is under the MPL-2.0, so it ships unmodified, as a file of its own, with its licences. */
const AXE_FILES = ['axe.min.js', 'LICENSE', 'LICENSE-3RD-PARTY.txt'];

const PDF_FILES = ['legacy/build/pdf.min.mjs', 'legacy/build/pdf.worker.min.mjs', 'LICENSE'];

/** Stands for the build id while the files that it is a hash of are made. */
const PENDING_ID = '@pending-build-id@';

/** The files under one of the shell's folders, as paths from that folder. @param {string} folder */
function filesIn(folder) {
  const root = join(shell, folder);
  if (!existsSync(root)) return [];
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' });
  return paths.filter((path) => statSync(join(root, path)).isFile()).map((path) => path.replaceAll(sep, '/'));
}

/** For chrome.i18n, by name. @type {Map<string, { message: string }>} */
const messages = new Map();

/**
 * Moves the English of each `t('Text')` into `messages`. A name follows from its text, so a changed text loses its
 * translations.
 * @param {string} source
 */
function withMessageNames(source) {
  if (!/^import \{[^}]*\bt\b[^}]*\} from '[^']*\/i18n';$/m.test(source)) return source;
  return source.replace(/(?<![\w.])(t\(\s*)(['"])((?:\\.|(?!\2).)*)\2/g, (_, opening, _quote, literal) => {
    const message = literal.replace(/\\(.)/g, '$1');
    const words = message.toLowerCase().match(/[a-z]+/g) ?? [];
    const name = [...words.slice(0, 4), createHash('sha256').update(message).digest('hex').slice(0, 6)].join('_');
    messages.set(name, { message });
    return `${opening}'${name}'`;
  });
}

/**
 * Bundles each source file that matches `pattern`, under the name that replacing the match with `name` gives.
 * @param {RegExp} pattern
 * @param {string} name
 * @param {boolean} minify
 * @returns {Promise<File[]>}
 */
async function bundle(pattern, name, minify) {
  const entries = filesIn('src').filter((path) => pattern.test(path));
  const { outputFiles } = await esbuild.build({
    absWorkingDir: shell,
    entryPoints: entries.map((path) => ({ in: `src/${path}`, out: path.replace(pattern, name) })),
    outdir: out,
    write: false,
    bundle: true,
    format: 'esm',
    target: 'chrome134',
    minify,
    legalComments: 'inline',
    logLevel: 'warning',
    nodePaths: [join(packages, 'node_modules')],
    define: { BUILD_ID: JSON.stringify(PENDING_ID) },
    loader: { '.wasm': 'file' },
    assetNames: 'assets/[name]',
    publicPath: '/',
    plugins: [
      {
        name: 'core',
        setup: (build) => build.onResolve({ filter: /^#core$/ }, () => ({ path: join(bindings, 'core.js') })),
      },
      {
        name: 'messages',
        setup: (build) =>
          build.onLoad({ filter: /\.tsx?$/ }, ({ path }) => ({
            contents: withMessageNames(readFileSync(path, 'utf8')),
            loader: 'default',
          })),
      },
    ],
  });
  return outputFiles.map((file) => [relative(out, file.path).replaceAll(sep, '/'), Buffer.from(file.contents)]);
}

/**
 * Turns a minified module into an expression. esbuild's own `iife` format would call `Object`'s methods, which the
 * page may have replaced.
 * @param {File} file
 * @returns {File}
 */
function asExpression([path, contents]) {
  const [, body, list = ''] = /^(.*?)(?:export\{([^{}]*)\};)?\s*$/s.exec(contents.toString()) ?? [];
  const members = list.replace(/([\w$]+) as ([\w$]+)/g, '$2:$1');
  // esbuild leaves regular expressions as they are. One wide character doubles the source, which every page load copies.
  const ascii = body?.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return [path, Buffer.from(`(()=>{"use strict";${ascii}\nreturn{${members}}})()`)];
}

/** @type {(path: string, source: string) => File} */
const copied = (path, source) => [path, readFileSync(source)];

/** @type {(path: string, value: unknown) => File} */
const asJson = (path, value) => [path, Buffer.from(JSON.stringify(value))];

const pdfJs = join(packages, 'node_modules/pdfjs-dist');
const characterMaps = readdirSync(join(pdfJs, 'cmaps')).map((name) => [
  name,
  readFileSync(join(pdfJs, 'cmaps', name), 'base64'),
]);

const [modules, pageScripts] = await Promise.all([
  bundle(/^(?:(worker)|((?:sandbox|ui)\/[^/]+)\.entry)\.tsx?$/, '$1$2', release),
  bundle(/^(page\/[^/]+)\/main\.ts$/, '$1', true),
]).catch((error) => {
  if (error.errors) process.exit(1); // esbuild has printed them
  throw error;
});

const files = [
  ...modules,
  ...pageScripts.map(asExpression),
  ...filesIn('static').map((path) => copied(path, join(shell, 'static', path))),
  ...AXE_FILES.map((name) => copied(`axe-core/${name}`, join(packages, 'node_modules/axe-core', name))),
  ...PDF_FILES.map((name) => copied(`pdf.js/${basename(name)}`, join(pdfJs, name))),
  asJson('pdf.js/cmaps.json', Object.fromEntries(characterMaps)),
  asJson('_locales/en/messages.json', Object.fromEntries([...messages].sort(([a], [b]) => (a < b ? -1 : 1)))),
  copied('manifest.json', join(shell, '../manifest.json')),
  copied('core.wasm', join(bindings, 'core_bg.wasm')),
].sort(([a], [b]) => (a < b ? -1 : 1));

const hash = createHash('sha256');
for (const [path, contents] of files) hash.update(`${path}\0${contents.length}\0`).update(contents);
const id = hash.digest('hex').slice(0, 16);

rmSync(out, { recursive: true, force: true });
for (const [path, contents] of files) {
  const target = join(out, path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, path.endsWith('.js') ? contents.toString().replaceAll(PENDING_ID, id) : contents);
}
console.log(JSON.stringify({ id, files: files.map(([path]) => path) }));
