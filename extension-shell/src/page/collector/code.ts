// Code as it is drawn: its spaces, the order of its lines, and the signs of a diff.

import type { Surroundings } from './appearance';
import { isElement } from './dom';
import { generatedText } from './names';

const MONOSPACE = /mono|courier|consol|menlo|monaco/i;
const SIGN = /^[-+−]$/;
const CHANGE = /(^|[\s_-])(add(ed|ition)?|ins(ert(ed|ion)?)?|del(eted|etion)?|remov(ed|al)|new|old)($|[\s_-])/;
const OFFSET = /(?:^|[\s;])top:\s*(-?[\d.]+)px|translateY\((-?[\d.]+)px/;

export const isMonospace = (style: CSSStyleDeclaration) => MONOSPACE.test(style.fontFamily);

/** Whether the spaces of a text are those of code. It asks for styles only if the text has any to lose. */
export function isSpacedCode(style: CSSStyleDeclaration, text: string, isInCode: boolean): boolean {
  const breaks = text.includes('\n');
  if (breaks ? !isInCode : !/[ \u00a0]{2}|\t/.test(text)) return false;
  return (style.whiteSpaceCollapse !== 'collapse' || (!breaks && text.includes('\u00a0'))) && isMonospace(style);
}

function offsetOf(node: Node | undefined): number {
  const found = node && isElement(node) && OFFSET.exec(Element.prototype.getAttribute.call(node, 'style') ?? '');
  return found ? Number(found[1] ?? found[2]) : Number.NaN;
}

/** An editor draws only the lines in view, each at an offset, and reuses them in any order. Undefined for other content. */
export function linesInOrder(children: Node[], style: CSSStyleDeclaration): Node[] | undefined {
  if (children.length < 2 || Number.isNaN(offsetOf(children[0]))) return undefined;
  const lines = children.map((node) => ({ node, offset: offsetOf(node) }));
  if (lines.some(({ offset }) => Number.isNaN(offset)) || !isMonospace(style)) return undefined;
  if (getComputedStyle(children[0] as Element).position !== 'absolute') return undefined;
  return lines.sort((a, b) => a.offset - b.offset).map(({ node }) => node);
}

const { getAttribute, getAttributeNames } = Element.prototype;
const namesChange = (element: Element | null) => !!element && CHANGE.test(getAttribute.call(element, 'class') ?? '');

/** The + or - that a style sheet draws before a line of a diff. Only an attribute gives reason to ask for that style. */
export function signOf(
  element: Element,
  style: CSSStyleDeclaration,
  { code, cell }: Pick<Surroundings, 'code' | 'cell'>,
): string | undefined {
  const holdsSign = (name: string) => name.startsWith('data-') && SIGN.test(getAttribute.call(element, name) ?? '');
  const isLikely =
    ((code || cell) && getAttributeNames.call(element).some(holdsSign)) ||
    ((namesChange(element) || ((code || cell) && namesChange(element.parentElement))) && isMonospace(style));
  const drawn = isLikely ? generatedText(element, '::before').trim() : '';
  return SIGN.test(drawn) ? drawn : undefined;
}
