// Changing a part of what a field holds.

import type { Markups } from '../../generated/page-types';
import { contains, focusedElement } from '../collector/dom';
import { fieldOf, focusField } from '../collector/fields';
import { htmlOf, markupOf, normalised } from './markup';

/** The places at which an editor shows a text, within one run or across several. */
function rangesOf(editor: Element, text: string): Range[] {
  const nodes: Text[] = [];
  const walker = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  const point = (offset: number, isEnd: boolean): [Node, number] => {
    let rest = offset;
    for (const node of nodes) {
      if (rest < node.length || (isEnd && rest === node.length)) return [node, rest];
      rest -= node.length;
    }
    return [editor, editor.childNodes.length];
  };
  const all = nodes.map(({ data }) => data.replaceAll('\u00a0', ' ')).join('');
  const wanted = text.replaceAll('\n', '');
  const ranges = [];
  for (let at = all.indexOf(wanted); wanted && at >= 0; at = all.indexOf(wanted, at + 1)) {
    const range = new Range();
    range.setStart(...point(at, false));
    range.setEnd(...point(at + wanted.length, true));
    ranges.push(range);
  }
  return ranges;
}

/** Selects the characters `from` to `to` of a text area. In an editor it selects `text`, or else goes to an end. */
export function selectPart(id: number, from: number, to: number, text: string, atStart: boolean): boolean {
  const field = focusField(id, false);
  if (field instanceof HTMLTextAreaElement) {
    field.setSelectionRange(from, to);
    return true;
  }
  const [selection, ranges] = [getSelection(), field ? rangesOf(field, text) : []];
  if (!field || !selection || (text && ranges.length !== 1)) return false;
  if (ranges[0]) {
    selection.removeAllRanges();
    selection.addRange(ranges[0]);
  } else {
    selection.selectAllChildren(field);
    selection.modify('move', atStart ? 'backward' : 'forward', 'character');
  }
  return true;
}

/** Puts a formatted text in place of the editor's selection. False if the focus has left it. */
export function pasteMarkup(id: number, markup: string): boolean {
  const [field, target] = [fieldOf(id), focusedElement()];
  if (!field || !target || !contains(field, target)) return false;
  const clipboardData = new DataTransfer();
  // A space at the start of a fragment would be dropped, and a line break there starts a block.
  const html = htmlOf(markup).replace(/^ /, '&nbsp;');
  clipboardData.setData('text/html', html);
  clipboardData.setData('text/plain', markup.replace(/<\/?\w+( href="[^"]*")?>/g, ''));
  const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  return !target.dispatchEvent(event) || document.execCommand('insertHTML', false, html);
}

/** What an editor holds, and `markup` in the same spelling. */
export function compareMarkup(id: number, markup: string): Markups | null {
  const field = fieldOf(id);
  return field ? { held: markupOf(field), wanted: normalised(markup) } : null;
}
