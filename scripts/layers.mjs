// Fails if code depends on a layer above its own. docs/architecture.md says why the layers are as they are.
import { readdirSync, readFileSync } from 'node:fs';

const CORE = 'ext-wasm/core/src';

/** From the bottom up. A module that is not named is an engine. Paths are those of modules, and cover what is in them. */
const LAYERS = {
  base: 'ports store sync text cdp::Fields output trust::vault trust::redact trust::known trust::seen trust::fence',
  cdp: 'cdp client',
  tab: 'tab browser capture snapshot',
  engines: '',
  commands: 'commands',
  dispatch: 'dispatch',
  link: 'link events',
};
/** These run commands for a caller, and so go back through the dispatcher and its checks. */
const CALLERS = 'automation commands content::collect person resident script';

const names = Object.keys(LAYERS);
const isIn = (list, path) => list.split(' ').some((module) => `${path}::`.startsWith(`${module}::`));
const layerOf = (path) => names.find((name) => isIn(LAYERS[name], path)) ?? 'engines';

/** The paths that `crate::…` or `super::…` name, with their braces spelt out. */
function* pathsIn(source, module) {
  for (const [, root, path, group] of source.matchAll(/\b(crate|super)::((?:\w+::)*\w*)(?:\{([^;]*)\})?/g)) {
    const start = root === 'crate' ? [] : module.split('::').slice(0, -1);
    for (const [last] of group?.replace(/::\{[^}]*\}/g, '').matchAll(/[\w:]+/g) ?? [['']])
      yield [...start, path + last].join('::');
  }
}

function* faultsIn(file) {
  const module = file.replace(/(\/mod)?\.rs$/, '').replaceAll('/', '::');
  const source = readFileSync(`${CORE}/${file}`, 'utf8').replace(/\/\/.*/g, '');
  for (const path of pathsIn(source, module)) {
    const [from, to] = [layerOf(module), layerOf(path)];
    const isSibling = from === 'commands' && /^commands::(?!prelude|Handle)/.test(path);
    const goesUp = names.indexOf(to) > names.indexOf(from) && !(to === 'dispatch' && isIn(CALLERS, module));
    if (goesUp || isSibling) yield `${CORE}/${file} (${from}) must not use ${path} (${to})`;
  }
}

const files = readdirSync(CORE, { recursive: true }).filter((file) => file.endsWith('.rs') && file !== 'lib.rs');
const faults = files.flatMap((file) => [...faultsIn(file)]);
for (const [manifest, above] of [
  ['relay/Cargo.toml', /^tabroost-(core|ext)\b/m],
  ['ext-wasm/protocol/Cargo.toml', /^(tabroost|tokio|wasm-bindgen)\b/m],
  ['ext-wasm/core/Cargo.toml', /^(tabroost-ext|tokio|wasm-bindgen|js-sys|web-sys)\b/m],
]) {
  const [name] = above.exec(readFileSync(manifest, 'utf8')) ?? [];
  if (name) faults.push(`${manifest} must not depend on ${name}`);
}
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
