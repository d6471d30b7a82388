// Rich and code editors: what they show, and the clipboard events by which they take and give a text whole.

import type { Editor } from '../../generated/page-types';
import { isTiny } from './appearance';
import { contains, flatChildren, focusedElement, isElement, lineage } from './dom';
import { isEditingHost, roleOf } from './roles';

const LINE_PX = 30;

/** A hidden element that takes the keys for an editor that draws its own text. */
export function isProxy(element: Element): boolean {
  if ((element as { editContext?: object | null }).editContext) return !(element as HTMLElement).isContentEditable;
  if (!(element instanceof HTMLTextAreaElement)) return false;
  if (element.spellcheck && (element.name || element.getAttribute('autocorrect') !== 'off')) return false;
  const { width, height } = element.getBoundingClientRect();
  if (height > LINE_PX || !element.checkVisibility({ visibilityProperty: true })) return false;
  if (/searchbox|combobox/.test(roleOf(element))) return false;
  const { opacity, color } = getComputedStyle(element);
  const isClear = opacity === '0' || color === 'rgba(0, 0, 0, 0)';
  return isClear || width <= 2 || height <= 2 || (!!element.parentElement && isTiny(element.parentElement));
}

/** Where the editor of a proxy draws. */
export const surfaceOf = (proxy: Element) =>
  [...lineage(proxy)]
    .slice(1, 5)
    .find((at) => at.clientWidth > LINE_PX && at.clientHeight > 10 && !at.matches('body,html'));

/** Each block and each line break makes one line, which `innerText` does not keep to. */
function linesOf(editor: Element): string {
  const lines: string[] = [];
  // A space that is kept is held as one that does not break, until the line ends.
  let line = '';
  const end = (evenEmpty: boolean) => {
    const text = line.replace(/ +/g, ' ').replace(/^ | $/g, '');
    if (text || evenEmpty) lines.push(text.replaceAll('\u00a0', ' '));
    line = '';
  };
  const addText = (text: string, collapses: string) => {
    const parts = collapses === 'collapse' ? [text] : text.split('\n');
    for (const [at, part] of parts.entries()) {
      if (at) end(true);
      line += /collapse|preserve-breaks/.test(collapses)
        ? part.replace(/[\t\n\r]/g, ' ')
        : part.replaceAll(' ', '\u00a0');
    }
  };
  const walk = (element: Element, style: CSSStyleDeclaration) => {
    for (const child of flatChildren(element)) {
      if (child.nodeType === Node.TEXT_NODE)
        addText((child.nodeValue ?? '').replace(/[\u200b\u2060\ufeff]/g, ''), style.whiteSpaceCollapse);
      if (!isElement(child)) continue;
      const own = getComputedStyle(child);
      const isHint =
        child.matches('[contenteditable=false]') && (own.pointerEvents === 'none' || child.ariaHidden === 'true');
      if (own.display === 'none' || isHint) continue;
      const isBlock = !/^(inline|contents)/.test(own.display);
      if (isBlock || child.localName === 'br') end(child.localName === 'br');
      walk(child, own);
      if (isBlock) end(false);
    }
  };
  walk(editor, getComputedStyle(editor));
  end(false);
  return lines.join('\n').replace(/\n+$/, '');
}

/** Null for a text area, and for an editable element that is a part of a text or takes one line. */
export function editorOf(field: Element): Editor | null {
  const state = { hasFocus: contains(field, focusedElement()), isApple: /^(Mac|iP)/.test(navigator.platform) };
  if (isProxy(field)) {
    const isTerminal =
      field.ariaMultiLine === 'false' || /terminal|xterm/i.test(`${field.ariaLabel} ${field.className}`);
    return { ...state, kind: isTerminal ? 'terminal' : 'drawn', text: surfaceOf(field)?.textContent ?? '' };
  }
  if (!isEditingHost(field) || field.ariaMultiLine === 'false' || roleOf(field) === 'spinbutton') return null;
  const { fontFamily, whiteSpaceCollapse } = getComputedStyle(field);
  const isCode = /mono|courier|consolas|menlo/i.test(fontFamily) && whiteSpaceCollapse !== 'collapse';
  return { ...state, kind: isCode && !(field as HTMLElement).spellcheck ? 'code' : 'rich', text: linesOf(field) };
}

function markupOf(text: string): string {
  const paragraph = (line: string) => {
    const escaped = line.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    return `<p style="white-space:pre-wrap">${escaped || '<br>'}</p>`;
  };
  return text.split('\n').map(paragraph).join('');
}

/** Whether the page took the event. Null if the focus is elsewhere. */
function fire(field: Element | undefined, type: string, clipboardData: DataTransfer): boolean | null {
  const target = focusedElement();
  if (!field || !target || !contains(field, target)) return null;
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return !target.dispatchEvent(new ClipboardEvent(type, options));
}

export function paste(field: Element | undefined, text: string, asMarkup: boolean): boolean | null {
  const data = new DataTransfer();
  data.setData('text/plain', text);
  if (asMarkup) data.setData('text/html', markupOf(text));
  const isTaken = fire(field, 'paste', data);
  const catcher = focusedElement();
  // An editor may move the focus to a hidden box, and read there what the browser has put in.
  if (isTaken !== false || !field || !isEditingHost(field) || !catcher || contains(field, catcher)) return isTaken;
  if (!isEditingHost(catcher)) return false;
  return document.execCommand('insertHTML', false, markupOf(text));
}

export function copy(field: Element | undefined): string | null {
  const data = new DataTransfer();
  if (fire(field, 'copy', data) === null) return null;
  if (data.types.includes('text/plain')) return data.getData('text/plain');
  // Some put the text into their hidden field, for the browser to copy.
  if (field instanceof HTMLTextAreaElement) return field.value.slice(field.selectionStart, field.selectionEnd);
  return null;
}
