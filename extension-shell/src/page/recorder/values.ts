// What a control holds, read as the control engine reads it back.

import { closest, descendants, lineage } from '../collector/dom';
import { editorOf, isProxy, surfaceOf } from '../collector/editors';
import { isEditingHost, roleOf } from '../collector/roles';
import { editorText } from '../collector/states';
import { isShown, membersOf } from '../collector/widgets';

const TEXT_FIELDS =
  'textarea,input:not([type=checkbox],[type=radio],[type=file],[type=submit],[type=button],[type=reset],[type=image])';

/** The control around an element that takes its value from keys. */
export const textFieldOf = (element: Element) =>
  [...lineage(element)].find(
    (at) => at.matches(`${TEXT_FIELDS},[role=slider],[role=spinbutton]`) || isEditingHost(at) || isProxy(at),
  );

const numberOf = (part: Element, name: string) => Number.parseFloat(part.getAttribute(`aria-value${name}`) ?? '');

/** The year, month and day of a group, each known by the largest number that it takes. */
function datePartsOf(group: Element): Element[] | undefined {
  const parts = membersOf(group);
  const taking = ([least, most]: readonly [number, number]) =>
    parts.find((part) => numberOf(part, 'max') >= least && numberOf(part, 'max') <= most) ?? [];
  const found = (
    [
      [1000, Number.POSITIVE_INFINITY],
      [12, 12],
      [28, 31],
    ] as const
  ).flatMap(taking);
  return parts.length === 3 && found.length === 3 ? found : undefined;
}

/** The date that a field is a part of. */
export function dateAround(field: Element): Element | undefined {
  const group = roleOf(field) === 'spinbutton' ? closest(field, '[role=group]') : undefined;
  return group && datePartsOf(group) ? group : undefined;
}

interface Word {
  text: string;
  box: DOMRect;
  parent: Element;
}

/** The lines that an editor draws beside its hidden field, without their numbers and its suggestions. */
function drawnText(surface: Element): string {
  const lines = new Map<number, Word[]>();
  for (const parent of descendants(surface)) {
    for (const node of parent.childNodes) {
      if (!(node instanceof Text) || !node.data.replace(/\u200b/g, '') || !isShown(parent)) continue;
      if (closest(parent, 'textarea,[role=listbox],[role=tooltip],[role=alert],[role=status]')) continue;
      const range = new Range();
      range.selectNode(node);
      const box = range.getBoundingClientRect();
      const top = [...lines.keys()].find((known) => Math.abs(known - box.top) < box.height / 2) ?? box.top;
      if (box.width) lines.set(top, [...(lines.get(top) ?? []), { text: node.data, box, parent }]);
    }
  }
  const rows = [...lines].sort(([a], [b]) => a - b).map(([, words]) => words.sort((a, b) => a.box.left - b.box.left));
  const blockOf = ({ parent }: Word) => [...lineage(parent)].find((at) => getComputedStyle(at).display !== 'inline');
  const isNumbered = ([first, next]: Word[]) =>
    !!first && /^\d+$/.test(first.text) && (!next || blockOf(first) !== blockOf(next));
  const skipped = rows.every(isNumbered) ? 1 : 0;
  const spell = (words: Word[]) =>
    words
      .slice(skipped)
      .map(({ text }) => text)
      .join('');
  return rows.map(spell).join('\n').replaceAll('\u00a0', ' ').trimEnd();
}

export function heldBy(control: Element): string {
  const parts = datePartsOf(control)?.map((part) => numberOf(part, 'now'));
  if (parts) return parts.map((part, at) => String(part || '').padStart(at ? 2 : 4, '0')).join('-');
  if (isProxy(control)) return drawnText(surfaceOf(control) ?? control);
  if (control.matches('input,textarea,select')) return (control as HTMLInputElement).value;
  if (control.matches('[aria-valuenow]') && !isEditingHost(control)) return String(numberOf(control, 'now'));
  return editorOf(control)?.text ?? editorText(control as HTMLElement);
}
