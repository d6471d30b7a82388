// Collects the facts from which the core tells frameworks. Runs in the page's own world.

import type { Probes } from '../../generated/page-types';
import { follow, nodes } from './probe';

export function collect(probes: Probes) {
  const all = nodes();
  const owners = propertyOwners(all);
  const classNames = [...new Set(all.flatMap((node) => (node instanceof Element ? [...node.classList] : [])))];
  return {
    globals: answer(probes.global, (path) => follow(window, path)),
    properties: answer(probes.property, (path) => findProperty(owners, path)),
    selectors: answer(probes.dom, select),
    classes: answer(probes.class, (source) => {
      const pattern = new RegExp(source);
      return classNames.find((name) => pattern.test(name));
    }),
    generators: [...document.querySelectorAll<HTMLMetaElement>('meta[name=generator i]')].map((tag) => tag.content),
    assets: assets(),
    cookies: cookieNames(),
  };
}

function answer(probes: string[], find: (probe: string) => unknown): Record<string, string> {
  const found: Record<string, string> = {};
  for (const probe of probes) {
    const value = find(probe);
    if (value != null) found[probe] = typeof value === 'string' ? value.slice(0, 100) : '';
  }
  return found;
}

/** A few of the nodes that carry each property which a script added. */
function propertyOwners(all: Node[]): Map<string, Node[]> {
  const owners = new Map<string, Node[]>();
  for (const node of all) {
    for (const key of Object.getOwnPropertyNames(node)) {
      const known = owners.get(key);
      if (!known) owners.set(key, [node]);
      else if (known.length < 5) known.push(node);
    }
  }
  return owners;
}

function findProperty(owners: Map<string, Node[]>, path: string): unknown {
  const [first = ''] = path.split('.');
  const keys = first.endsWith('*') ? [...owners.keys()].filter((key) => key.startsWith(first.slice(0, -1))) : [first];
  return keys
    .flatMap((key) => owners.get(key) ?? [])
    .map((node) => follow(node, path))
    .find((value) => value != null);
}

function select(probe: string): unknown {
  const [selector = '', attribute] = probe.split('@');
  const element = document.querySelector(selector);
  return attribute ? element?.getAttribute(attribute) : element;
}

function assets(): string[] {
  const selector = 'script[src], link[rel~=stylesheet], link[rel=modulepreload], link[rel=preload][as=script]';
  return [...document.querySelectorAll<HTMLScriptElement | HTMLLinkElement>(selector)]
    .slice(0, 500)
    .map((element) => ('src' in element ? element.src : element.href).slice(0, 500));
}

function cookieNames(): string[] {
  try {
    return document.cookie.split('; ').map((cookie) => cookie.split('=')[0] ?? '');
  } catch {
    // A sandboxed document may not read cookies.
    return [];
  }
}
