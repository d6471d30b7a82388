// Fails if a crate depends on one above it, or if top-level modules of a crate import each other, directly or round a
// longer cycle. docs/architecture.md says what each layer is for.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

/** Lowest first. A crate may use only those before it in its list. */
const STACKS = [
  ['protocol', 'base', 'privacy', 'cdp', 'chrome', 'page', 'call', 'act', 'features', 'core', 'fakes', 'ext'],
  ['protocol', 'cdp', 'bridge', 'tabroost'],
].map((stack) => stack.map((name) => (name === 'tabroost' ? name : `tabroost-${name}`)));
/** Logic that reaches a runtime or a browser by itself cannot be tested on the fakes. */
const RUNTIMES = ['tokio', 'wasm-bindgen', 'js-sys', 'web-sys'];
const PORTABLE = STACKS[0].slice(0, -1);

function* dependencyFaults({ name, dependencies }) {
  const stack = STACKS.find((stack) => stack.includes(name));
  if (!stack) yield `${name} has no place among the layers in scripts/layers.mjs`;
  for (const { name: used } of dependencies.filter(({ kind }) => kind === null)) {
    const goesUp = used.startsWith('tabroost') && !stack?.slice(0, stack.indexOf(name)).includes(used);
    if (goesUp || (PORTABLE.includes(name) && RUNTIMES.includes(used))) yield `${name} must not depend on ${used}`;
  }
}

const codeOf = (file) => readFileSync(file, 'utf8').replace(/\/\/.*|'"'|"(?:[^"\\]|\\[\s\S])*"/g, '');

/** The first name of each path in `text`, which is one path or a group in braces. */
function heads(text) {
  if (!text.startsWith('{')) return text.match(/^\w+/) ?? [];
  const names = [];
  let [depth, previous] = [0, ''];
  for (const [token] of text.matchAll(/\w+|[{},]/g)) {
    if (depth === 1 && /^[{,]$/.test(previous) && /\w/.test(token)) names.push(token);
    depth += Number(token === '{') - Number(token === '}');
    if (depth === 0) break;
    previous = token;
  }
  return names;
}

/** For each top-level module, the others that it names, each with a file that does so. */
function importsOf(root) {
  const folder = dirname(root);
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.rs'));
  // What the crate's root passes on belongs to the module that it comes from.
  const homes = new Map();
  for (const [, home, names] of codeOf(root).matchAll(/\buse (?:crate::|self::)?(\w+)::([^;]+);/g))
    for (const [name] of names.matchAll(/\w+/g)) homes.set(name, home);

  const pathOf = (file) => file.replace(/([\\/]mod)?\.rs$/, '').split(/[\\/]/);
  const imports = new Map(files.filter((file) => join(folder, file) !== root).map((it) => [pathOf(it)[0], new Map()]));
  for (const file of files) {
    const path = pathOf(file);
    // Tests at the end of a file may use any module.
    const [code] = codeOf(join(folder, file)).split(/#\[cfg\(test\)\]\s*mod \w+ \{/);
    for (const found of code.matchAll(/\b(crate::|(?:super::)+)/g)) {
      if (found[1] !== 'crate::' && found[1].length / 'super::'.length < path.length) continue;
      for (const name of heads(code.slice(found.index + found[0].length))) {
        const used = imports.has(name) ? name : homes.get(name);
        if (used !== path[0] && imports.has(used)) imports.get(path[0])?.set(used, relative('.', join(folder, file)));
      }
    }
  }
  return imports;
}

function* cycleFaults({ name, targets }) {
  const imports = importsOf(targets.find(({ kind }) => /lib|bin/.test(kind[0])).src_path);
  const done = new Set();
  function* visit(module, trail) {
    if (trail.includes(module)) {
      const cycle = [...trail.slice(trail.indexOf(module)), module];
      const steps = cycle.slice(1).map((used, at) => `  ${imports.get(cycle[at]).get(used)} uses ${used}`);
      yield `Modules of ${name} import each other:\n${steps.join('\n')}`;
    } else if (!done.has(module)) {
      for (const used of imports.get(module).keys()) yield* visit(used, [...trail, module]);
      done.add(module);
    }
  }
  for (const module of imports.keys()) yield* visit(module, []);
}

const metadata = execFileSync('cargo', ['metadata', '--no-deps', '--offline', '--format-version', '1']);
const crates = JSON.parse(metadata).packages.filter(({ name }) => name !== 'tabroost-wasm-tests');
const faults = crates.flatMap((crate) => [...dependencyFaults(crate), ...cycleFaults(crate)]);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
