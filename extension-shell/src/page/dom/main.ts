// The DOM as a simplified tree and as HTML, without passwords. Runs beside the collector.

import type { Dom, JsonText } from '../../generated/page-types';
import type { Collector } from '../collector/main';
import { toJson } from '../common/json';

declare const tabroost: Collector;

interface Tree {
  tag: string;
  attrs?: Record<string, string>;
  text?: string;
  children?: Tree[];
  isShadowRoot?: true;
}

const MAX_NODES = 50_000;
const MAX_HTML = 5_000_000;
const OMITTED = new Set(['script', 'style', 'svg', 'noscript']);

export function htmlOf(page: Document): string {
  const secrets = [...page.querySelectorAll('input[value]')].map((field) => tabroost.isSecret(field));
  if (!secrets.includes(true)) return page.documentElement?.outerHTML ?? '';
  // A copy in a document of its own loads nothing and runs no component's code.
  const copy = page.implementation.createHTMLDocument().importNode(page.documentElement, true);
  for (const [at, field] of copy.querySelectorAll('input[value]').entries())
    if (secrets[at]) field.removeAttribute('value');
  return copy.outerHTML;
}

function attributesOf(element: Element): Tree['attrs'] {
  const isSecret = element.localName === 'input' && tabroost.isSecret(element);
  const names = element.getAttributeNames().filter((name) => !name.startsWith('on') && !(isSecret && name === 'value'));
  return Object.fromEntries(names.map((name) => [name, element.getAttribute(name)?.slice(0, 500) ?? '']));
}

export function snapshot(maxDepth: number): JsonText<Dom> {
  const figures = { nodeCount: 0, elementCount: 0, textLength: 0, depth: 0, forms: 0, links: 0, images: 0, inputs: 0 };
  const counted = { forms: 'form', links: 'a[href]', images: 'img', inputs: 'input,select,textarea' };
  const iframes: { src: string; content?: string }[] = [];
  let shadowRoots = 0;
  let kept = 0;
  let truncated = false;

  function count(element: Element, depth: number): void {
    figures.elementCount += 1;
    figures.depth = Math.max(figures.depth, depth);
    for (const [figure, selector] of Object.entries(counted))
      if (element.matches(selector)) figures[figure as keyof typeof counted] += 1;
    if (element instanceof HTMLIFrameElement) {
      const inner = element.contentDocument;
      iframes.push({ src: element.src, content: inner ? htmlOf(inner).slice(0, MAX_HTML / 10) : undefined });
    }
  }

  /** The figures are of the whole page, so the walk goes on past the levels that the tree keeps. */
  function read(holder: Element | ShadowRoot, depth: number): Tree | undefined {
    const isKept = depth <= maxDepth && kept++ < MAX_NODES;
    truncated ||= !isKept;
    const element = holder instanceof Element ? holder : undefined;
    const shadow = element && tabroost.shadowOf(element);
    if (element) count(element, depth);
    if (shadow) shadowRoots += 1;
    const children = shadow ? [read(shadow, depth + 1)] : [];
    let text = '';
    for (let node = holder.firstChild; node; node = node.nextSibling) {
      if (node instanceof Text) text += node.data;
      else if (node instanceof Element && !OMITTED.has(node.localName)) children.push(read(node, depth + 1));
    }
    text = text.replace(/\s+/g, ' ').trim();
    figures.nodeCount += 1;
    figures.textLength += text.length;
    if (!isKept) return undefined;
    const own = element
      ? { tag: element.localName, attrs: attributesOf(element) }
      : { tag: '#shadow-root', isShadowRoot: true as const };
    return { ...own, text: text.slice(0, 200) || undefined, children: children.filter((child) => !!child) };
  }

  const tree = document.documentElement && read(document.documentElement, 0);
  const html = htmlOf(document);
  truncated ||= html.length > MAX_HTML;
  const metadata = {
    sizeBytes: new Blob([html]).size,
    truncated,
    shadowRoots,
    iframeCount: iframes.length,
    depth: figures.depth,
  };
  return toJson({ snapshot: { tree, html: html.slice(0, MAX_HTML), iframes, metadata }, figures });
}

/** The page at a glance. It names fields, and gives none of their values. */
export function overview() {
  const shown = <Type extends Element>(selector: string, most: number) =>
    [...document.querySelectorAll<Type>(selector)].filter((element) => element.checkVisibility()).slice(0, most);
  const fieldOf = (field: Element) => ({
    tag: field.localName,
    id: field.getAttribute('id'),
    name: field.getAttribute('name'),
    type: field.getAttribute('type'),
  });
  return {
    url: document.URL,
    title: document.title,
    readyState: document.readyState,
    activeElement: document.activeElement && fieldOf(document.activeElement),
    links: shown<HTMLElement>('a[href]', 50).map((link) => ({
      text: (link.innerText ?? '').trim().slice(0, 200),
      href: URL.parse(link.getAttribute('href') ?? '', document.baseURI)?.href,
    })),
    forms: shown('form', 20).map((form) => ({
      action: URL.parse(form.getAttribute('action') ?? '', document.baseURI)?.href,
      method: form.getAttribute('method')?.toLowerCase() ?? 'get',
      fields: [...form.querySelectorAll('input,select,textarea')].slice(0, 50).map(fieldOf),
    })),
  };
}
