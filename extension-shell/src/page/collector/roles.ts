// An element's ARIA role. The empty string stands for one that has no meaning of its own.

import { closest } from './dom';
import { ariaOf } from './internals';
import { frameIds } from './registry';

const words = (text: string) => new Set(text.split(' '));

const CONTROLS = words(
  'button link textbox searchbox checkbox radio switch combobox listbox option slider spinbutton tab menuitem ' +
    'menuitemcheckbox menuitemradio treeitem',
);
/** Not controls, but worth a ref: to scope a snapshot, scroll, or drop something on. */
const ADDRESSABLE = words(
  'dialog alertdialog main navigation form search region complementary banner contentinfo table grid treegrid ' +
    'gridcell tabpanel menu tree iframe canvas video audio application img',
);
const OTHERS = words(
  'alert article blockquote cell columnheader definition document feed figure group heading list listitem log ' +
    'marquee math menubar meter note progressbar radiogroup row rowheader scrollbar separator status tablist term ' +
    'timer toolbar tooltip',
);
const MEANINGLESS = words('generic paragraph rowgroup caption code emphasis strong time mark deletion insertion');

const BY_TAG = new Map(
  Object.entries({
    article: 'article',
    aside: 'complementary',
    audio: 'audio',
    blockquote: 'blockquote',
    button: 'button',
    canvas: 'canvas',
    dd: 'definition',
    details: 'group',
    dialog: 'dialog',
    dt: 'term',
    fieldset: 'group',
    figure: 'figure',
    form: 'form',
    frame: 'iframe',
    h1: 'heading',
    h2: 'heading',
    h3: 'heading',
    h4: 'heading',
    h5: 'heading',
    h6: 'heading',
    hr: 'separator',
    iframe: 'iframe',
    li: 'listitem',
    main: 'main',
    menu: 'list',
    meter: 'meter',
    nav: 'navigation',
    ol: 'list',
    optgroup: 'group',
    option: 'option',
    output: 'status',
    progress: 'progressbar',
    search: 'search',
    summary: 'button',
    table: 'table',
    textarea: 'textbox',
    ul: 'list',
    video: 'video',
  }),
);

const BY_INPUT_TYPE = new Map(
  Object.entries({
    button: 'button',
    checkbox: 'checkbox',
    color: 'button',
    file: 'button',
    image: 'button',
    number: 'spinbutton',
    radio: 'radio',
    range: 'slider',
    reset: 'button',
    search: 'searchbox',
    submit: 'button',
  }),
);

export const isControl = (role: string) => CONTROLS.has(role);
export const isField = (role: string) => /^(textbox|searchbox|combobox|listbox|slider|spinbutton)$/.test(role);
export const isAddressable = (role: string) => CONTROLS.has(role) || ADDRESSABLE.has(role);

export const hasLabel = (element: Element) =>
  element.hasAttribute('aria-label') || element.hasAttribute('aria-labelledby') || element.hasAttribute('title');

export const isEditingHost = (element: Element) =>
  element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;

export function roleOf(element: Element, tag = element.localName): string {
  if (tag === 'iframe' || ((tag === 'embed' || tag === 'object') && frameIds.has(element))) return 'iframe';
  for (const token of ariaOf(element, 'role')?.toLowerCase().split(/\s+/) ?? []) {
    if (token === 'image') return 'img';
    if (token === 'region' && !hasLabel(element)) continue;
    if (isAddressable(token) || OTHERS.has(token)) return token;
    if (MEANINGLESS.has(token)) return '';
    // A control cannot disown its role.
    if (token === 'none' || token === 'presentation')
      return isControl(implicit(element, tag)) ? implicit(element, tag) : '';
  }
  return implicit(element, tag);
}

function implicit(element: Element, tag: string): string {
  switch (tag) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') ? 'link' : '';
    case 'input': {
      const { type, list } = element as HTMLInputElement;
      const role = BY_INPUT_TYPE.get(type) ?? 'textbox';
      return list && role !== 'slider' && role !== 'button' ? 'combobox' : role;
    }
    case 'select': {
      const { multiple, size } = element as HTMLSelectElement;
      return multiple || size > 1 ? 'listbox' : 'combobox';
    }
    case 'img':
      return element.getAttribute('alt') === '' && !hasLabel(element) ? '' : 'img';
    case 'svg':
      return hasLabel(element) || element.querySelector(':scope > title') ? 'img' : '';
    case 'section':
      return hasLabel(element) ? 'region' : '';
    case 'header':
    case 'footer':
      if (closest(element, 'article,aside,main,nav,section,dialog,[role=main],[role=dialog]')) return '';
      return tag === 'header' ? 'banner' : 'contentinfo';
    case 'tr':
    case 'td':
    case 'th':
      return tablePart(element, tag);
    default:
      if (element.hasAttribute('contenteditable') && isEditingHost(element)) return 'textbox';
      return BY_TAG.get(tag) ?? '';
  }
}

function tablePart(element: Element, tag: string): string {
  const tableRole = element.closest('table')?.getAttribute('role');
  if (tableRole === 'none' || tableRole === 'presentation') return '';
  if (tag === 'tr') return 'row';
  if (tag === 'td') return tableRole === 'grid' || tableRole === 'treegrid' ? 'gridcell' : 'cell';
  const scope = element.getAttribute('scope');
  const headsRow = scope ? scope.startsWith('row') : element.parentElement?.querySelector(':scope > td:not(:empty)');
  return headsRow ? 'rowheader' : 'columnheader';
}
