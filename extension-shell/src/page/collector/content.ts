// What a person can see of the document, as a flat list in reading order. The core makes text, tables and regions of it.

import { ContentFlag } from '../../generated/page-flags';
import type { ContentOptions } from '../../generated/page-types';
import { locatorsOf } from '../identity/locators';
import {
  backdropOf,
  Concealment,
  canvasColor,
  concealmentOf,
  isFadedOut,
  isIllegible,
  isIndentedAway,
  isStruck,
} from './appearance';
import { isMonospace, isSpacedCode, linesInOrder, signOf } from './code';
import { closest, flatChildren, isElement, lineage, matches } from './dom';
import { hasFadedIn } from './fading';
import { elementOf, entryOf, frameIds } from './registry';
import { matchesOf } from './search';
import { isSecret } from './secrets';

const MAX_DEPTH = 200;
const MAX_CHARS = 6_000_000;
const SKIPPED = new Set('head script style template noscript defs datalist tabroost-indicator'.split(' '));
const LEAVES = new Set('svg canvas object video audio iframe frame select textarea'.split(' '));
const ADDRESSES = new Set(['href', 'src', 'action']);
const KEPT = new RegExp(
  '^(id|class|role|alt|title|rel|name|type|method|start|for|placeholder|required|disabled|download|itemprop|colspan|rowspan|scope|' +
    'aria-(label|level|disabled|hidden|current|(col|row)(span|index|count))|data-(component|testid|section|block|module|id|key|index|row-id))$',
);

function attributesOf(element: Element, tag: string): [string, string][] {
  const found: [string, string][] = [];
  for (const name of Element.prototype.getAttributeNames.call(element)) {
    const value = () => Element.prototype.getAttribute.call(element, name) ?? '';
    if (KEPT.test(name)) found.push([name, value().slice(0, 300)]);
    else if (ADDRESSES.has(name) || (name === 'data-src' && tag === 'img')) {
      const address = URL.parse(value(), document.baseURI);
      if (address && !/^(data|javascript|blob):$/.test(address.protocol)) found.push([name, address.href]);
    }
  }
  if (element instanceof HTMLSelectElement) {
    found.push(['value', [...element.selectedOptions].map((option) => option.label).join(', ')]);
  } else if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    found.push(['checked', `${element.checked}`]);
  } else if ((element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) && !isSecret(element)) {
    found.push(['value', element.value.slice(0, 10_000)]);
  }
  const frame = frameIds.get(element);
  if (frame) found.push(['frame', frame]);
  return found;
}

/** What an element's ancestors settle for it, so that a part of the page reads as it does in the whole. */
function inherited(element: Element): [Concealment, string] {
  let [concealment, backdrop] = [Concealment.None, canvasColor()];
  for (const outer of [...lineage(element)].slice(1).reverse()) {
    const style = getComputedStyle(outer);
    const box = boxOf(style);
    if (isFadedOut(outer, style) && !hasFadedIn(outer)) return [Concealment.Whole, ''];
    if (!matches(outer, 'html,body')) concealment = concealmentOf(outer, style, box, concealment);
    backdrop = backdropOf(style, box, style.display, backdrop);
  }
  return [concealment, backdrop];
}

const boxOf = ({ position, overflow, display }: CSSStyleDeclaration) => ({
  position,
  clips: overflow !== 'visible',
  inline: display === 'inline',
});

/** Null if `mark` is no selector. A text is `[depth, text]`, an element `[depth, tag, id, flags, attributes, box]`. */
export function readContent({ root, mark, boxes, mostNodes }: ContentOptions) {
  if (mark && !matchesOf(mark)) return null;
  const nodes: unknown[][] = [];
  let chars = 0;
  let cut = false;

  function addText(depth: number, text: string): void {
    nodes.push([depth, text.slice(0, MAX_CHARS - chars)]);
    chars += text.length;
    cut ||= chars > MAX_CHARS;
  }

  /** Whether it is a block, after which white space means nothing. */
  function visit(element: Element, depth: number, outer: Concealment, behind: string, isInCode = false): boolean {
    const tag = element.localName;
    if (SKIPPED.has(tag)) return false;
    const style = getComputedStyle(element);
    const { display, visibility } = style;
    if (display !== 'contents' && !Element.prototype.checkVisibility.call(element)) return false;
    if (isFadedOut(element, style) && !hasFadedIn(element)) return false;
    const box = boxOf(style);
    const concealment = tag === 'html' || tag === 'body' ? outer : concealmentOf(element, style, box, outer);
    const isShown = visibility === 'visible' && !concealment;
    if (concealment === Concealment.Whole || (!isShown && !element.firstElementChild)) return false;

    const isBlock = !/^(inline|contents|ruby|math)/.test(display);
    const isPre = /^(preserve|break-spaces)/.test(style.getPropertyValue('white-space-collapse'));
    let flags =
      (isBlock ? ContentFlag.block : 0) |
      (isPre ? ContentFlag.preformatted : 0) |
      (isPre && isMonospace(style) ? ContentFlag.code : 0) |
      (mark && matches(element, mark) ? ContentFlag.marked : 0);
    const record: unknown[] = [depth, tag, entryOf(element).id, flags, attributesOf(element, tag)];
    if (boxes) {
      const { x, y, width, height } = Element.prototype.getBoundingClientRect.call(element);
      record.push([x + scrollX, y + scrollY, width, height].map(Math.round));
    }
    nodes.push(record);
    if (LEAVES.has(tag) || style.contentVisibility === 'hidden') return isBlock;
    if (depth >= MAX_DEPTH) {
      addText(depth + 1, (element as HTMLElement).innerText ?? '');
      return isBlock;
    }

    const backdrop = backdropOf(style, box, display, behind);
    let showsText: boolean | undefined;
    const isLegible = () =>
      isShown &&
      !(tag === 'details' && !element.hasAttribute('open')) &&
      !isIllegible(style, backdrop) &&
      !isIndentedAway(style) &&
      !/disc|circle|square/.test(style.getPropertyValue('-webkit-text-security'));
    let followsBlock = isBlock;
    const code = isInCode || tag === 'td' || tag === 'pre' || tag === 'code';
    const sign = signOf(element, style, { code, cell: false });
    if (sign && isLegible() && !closest(element, 'a,button')) addText(depth + 1, `${sign} `);
    const children = flatChildren(element);
    for (const child of linesInOrder(children, style) ?? children) {
      cut ||= nodes.length >= mostNodes;
      if (cut) break;
      if (isElement(child)) followsBlock = visit(child, depth + 1, concealment, backdrop, code);
      else if (child.nodeType === Node.TEXT_NODE) {
        const text = child.nodeValue ?? '';
        const isCode = !isPre && text.startsWith('\u00a0') && isSpacedCode(style, text, false);
        if (!isPre && !isCode && followsBlock && !text.trim()) continue;
        if (isCode) flags |= ContentFlag.code;
        if (showsText === undefined && isStruck(style)) flags |= ContentFlag.struck;
        showsText ??= isLegible();
        if (showsText) addText(depth + 1, text);
        followsBlock = false;
      }
    }
    record[3] = flags;
    return isBlock;
  }

  const top = root ? elementOf(root) : document.documentElement;
  if (top) visit(top, 0, ...inherited(top));
  const view = [scrollX, scrollY, innerWidth, innerHeight].map(Math.round);
  return { url: document.URL, title: document.title, nodes, cut, view };
}

/** For each element a selector that matches it alone, if there is one. */
export function selectorsOf(ids: number[]): (string | null)[] {
  return ids.map((id) => {
    const element = elementOf(id);
    const { attribute, classChain, css } = element ? locatorsOf(element) : {};
    return attribute ?? classChain ?? css ?? null;
  });
}

export const linkedData = () =>
  [...document.querySelectorAll('script[type="application/ld+json" i]')].map((script) => script.textContent ?? '');

/** The rows of a table that is too large to read. Null for anything else. */
export function countRows(id: number): number | null {
  const table = elementOf(id);
  if (!(table instanceof HTMLTableElement)) return null;
  return [...table.querySelectorAll(':scope > tbody > tr')].filter(
    (row) => row.querySelector('td') && row.checkVisibility(),
  ).length;
}

/** The boxes of a row and of those beside it that are no mere spacers. */
const filledBy = (row: Element) =>
  [...(row.parentElement?.children ?? [row])]
    .filter((child) => child === row || child.textContent?.trim())
    .map((child) => child.getBoundingClientRect());

/** Whether scrolling might bring more rows: the list scrolls within `rootId`, or has room that no row fills. */
export function mayHideRows(rowId: number, rootId: number): boolean {
  const [row, root] = [elementOf(rowId), elementOf(rootId)];
  const around = [...lineage(row ?? null)].slice(1);
  const within = around.slice(0, around.indexOf(root as Element) + 1);
  const scrolls = (box: Element) =>
    box.scrollHeight > box.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(box).overflowY);
  const boxes = row ? filledBy(row) : [];
  const [top, bottom] = boxes.reduce(
    ([top, bottom], box) => [Math.min(top, box.top), Math.max(bottom, box.bottom)],
    [Infinity, -Infinity],
  );
  const room = around[0]?.scrollHeight ?? 0;
  return within.some(scrolls) || room - (bottom - top) > 2 * (boxes[0]?.height ?? 0);
}

/** Whether the list keeps room below its last row for rows that it has not drawn. */
export function hasRoomBelow(rowId: number): boolean {
  const row = elementOf(rowId);
  if (!row?.parentElement) return false;
  const filled = filledBy(row).reduce((bottom, box) => Math.max(bottom, box.bottom), -Infinity);
  return row.parentElement.getBoundingClientRect().bottom - filled > 2 * row.getBoundingClientRect().height;
}

/** How far the boxes around a row are scrolled, without the page itself. */
export function scrolledAround(id: number): number {
  const boxes = [...lineage(elementOf(id) ?? null)].filter((outer) => outer !== document.scrollingElement);
  return Math.round(boxes.reduce((sum, outer) => sum + outer.scrollTop, 0));
}

/** Brings a row to the top of all that scrolls it, or scrolls all that back to the start. Says whether it moved. */
export function scrollRows(id: number, toStart: boolean): boolean {
  const row = elementOf(id);
  if (!row) return false;
  const before = row.getBoundingClientRect().top;
  if (toStart) for (const outer of lineage(row)) outer.scrollTo({ top: 0, behavior: 'instant' });
  else (row.checkVisibility() ? row : row.firstElementChild)?.scrollIntoView({ block: 'start', behavior: 'instant' });
  return Math.abs(row.getBoundingClientRect().top - before) >= 1 || !row.checkVisibility();
}
