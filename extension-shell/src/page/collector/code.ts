// Code as it is drawn: its spaces, and the order of its lines.

import { isElement } from './dom';

const MONOSPACE = /mono|courier|consol|menlo|monaco/i;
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
