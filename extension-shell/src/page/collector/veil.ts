// Hides texts while a picture or a PDF is made. The core says which, out of those that the document already shows.

import { flatChildren, isElement, shadowOf } from './dom';
import { isSecret, noteField, veiled } from './secrets';
import { boxesFrom } from './widgets';

const UNSEEN = /^(script|style|noscript|template)$/;
const INLINE = /^(a|abbr|b|bdi|code|em|font|i|kbd|mark|s|samp|slot|small|span|strong|sub|sup|tspan|tt|u|var|wbr)$/;
const NAME = 'data-tabroost-veil';
/** In case the worker stops before it lifts the veil. */
const LONGEST_MS = 120_000;

interface Piece {
  node: Text | HTMLElement;
  start: number;
  end: number;
}

/** The document's text, with the nodes that it is made of, and the roots that they are in. */
function gather() {
  const [pieces, roots]: [Piece[], (Document | ShadowRoot)[]] = [[], [document]];
  let text = '';
  const add = (node: Piece['node'], words: string) => {
    pieces.push({ node, start: text.length, end: text.length + words.length });
    text += words;
  };
  const pending: (Node | null)[] = [document.documentElement];
  while (pending.length) {
    const node = pending.pop();
    if (!node) text += '\n';
    else if (node instanceof Text) add(node, node.data);
    else if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) {
      noteField(node);
      text += '\n';
      if (!/^(password|hidden)$/.test(node.type)) add(node, node.value || node.placeholder);
      text += '\n';
    } else if (isElement(node) && !UNSEEN.test(node.localName)) {
      const [root, isBlock] = [shadowOf(node), !INLINE.test(node.localName)];
      if (root) roots.push(root);
      if (isBlock) pending.push(null);
      for (const child of flatChildren(node).reverse()) pending.push(child);
      if (isBlock) text += '\n';
    }
  }
  return { text, pieces, roots };
}

export const shownText = () => gather().text.toWellFormed();

const sheet = new CSSStyleSheet();
const styledRoots = new Set<Document | ShadowRoot>();
const swapped = new Map<Text, { was: string; is: string }>();
const hidden = new Set<string>();
const observer = new MutationObserver(() => cover(false));
let users = 0;
let timer = 0;

function showDots(element: HTMLElement): void {
  veiled.add(element);
  element.toggleAttribute(NAME, true);
}

/** A PDF holds the text under a highlight, so there the text itself has to go. */
function swap(node: Text, from: number, to: number): void {
  const was = swapped.get(node)?.was ?? node.data;
  node.replaceData(from, to - from, '•'.repeat(to - from));
  swapped.set(node, { was, is: node.data });
}

function cover(isForPrint: boolean): void {
  const { text, pieces, roots } = gather();
  const highlight = new Highlight();
  for (const secret of hidden) {
    let first = 0;
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
      while ((pieces[first]?.end ?? Number.POSITIVE_INFINITY) <= at) first++;
      for (let next = first; (pieces[next]?.start ?? text.length) < at + secret.length; next++) {
        const { node, start, end } = pieces[next] as Piece;
        const [startOffset, endOffset] = [Math.max(at, start) - start, Math.min(at + secret.length, end) - start];
        const parent = node.parentElement;
        if (!(node instanceof Text)) showDots(node);
        else if (parent?.localName === 'option') showDots(parent.closest('select') ?? parent);
        // An editor would save a swapped text.
        else if (isForPrint && parent?.isContentEditable) showDots(parent);
        else if (isForPrint) swap(node, startOffset, endOffset);
        else highlight.add(new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }));
      }
    }
  }
  CSS.highlights.set(NAME, highlight);
  for (const root of roots.filter((root) => !styledRoots.has(root))) {
    styledRoots.add(root);
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    // A page may draw its text anew before the picture is taken.
    if (!isForPrint) observer.observe(root, { subtree: true, childList: true, characterData: true });
  }
}

/** A code shows one character in each of its boxes, which no search for its text would find. */
const isSecretBox = (node: Piece['node']): node is HTMLInputElement =>
  node instanceof HTMLInputElement &&
  !!node.value &&
  (isSecret(node) || (node.value.length === 1 && boxesFrom(node).length > 1) || node.maxLength === 1);

export function veil(secrets: string[], isForPrint: boolean, hidesBoxes: boolean): void {
  users += 1;
  if (hidesBoxes) for (const { node } of gather().pieces) if (isSecretBox(node)) showDots(node);
  for (const secret of secrets) hidden.add(secret);
  sheet.replaceSync(`::highlight(${NAME}) { color: #000; background-color: #000; text-shadow: none }
    [${NAME}] { -webkit-text-security: disc !important }
    [${NAME}]::placeholder { visibility: hidden !important }`);
  clearTimeout(timer);
  timer = window.setTimeout(lift, LONGEST_MS);
  cover(isForPrint);
}

export function unveil(): void {
  if (--users <= 0) lift();
}

function lift(): void {
  users = 0;
  clearTimeout(timer);
  observer.disconnect();
  CSS.highlights.delete(NAME);
  for (const root of styledRoots) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  for (const [node, { was, is }] of swapped) if (node.data === is) node.data = was;
  for (const element of veiled) element.removeAttribute(NAME);
  for (const kept of [styledRoots, swapped, veiled, hidden]) kept.clear();
}
