// Reports steps.

import type { ReportedStep, Sighting } from '../../generated/page-types';
import { lineage } from '../collector/dom';
import { authoredName, hintName } from '../collector/names';
import { isEditingHost } from '../collector/roles';
import { isSecret } from '../collector/secrets';
import { editorText } from '../collector/states';
import { type Glimpse, glimpse, recordsNow, sight } from '../identity/sighting';
import { follow } from './follow';
import { takeHovers } from './hover';
import { newKey, send } from './outbox';
import { wordsOf } from './subject';

const MAX_CAPTION = 80;

/** An element as it was before the page reacted. */
export interface Seen {
  element: Element;
  words: string;
  target: Sighting;
  /** For the log of the page's state. */
  glimpse: Glimpse;
  hovers: Sighting[];
}

export const sightOf = (element: Element, records = recordsNow()) => sight(element, records, !!wordsOf(element));

export function see(element: Element): Seen {
  const target = sightOf(element);
  const hovers = takeHovers(element).map((trigger) => sightOf(trigger, target.records));
  return { element, words: wordsOf(element), target, glimpse: glimpse(element, target.locators), hovers };
}

/** The latest step of this document. */
export const latest: { key: string; action: string; at: number; seen?: Seen } = { key: '', action: '', at: 0 };

/** `action` is as the core's `Action`, less its elements. A step with the latest one's key takes its place, and keeps its target. */
export function report(
  action: { action: string } & Record<string, unknown>,
  seen: Seen | undefined,
  more: Partial<ReportedStep> = {},
  key = newKey(),
): void {
  for (const target of seen?.hovers.splice(0) ?? [])
    send('step', { key: newKey(), action: { action: 'hover' }, target });
  send('step', { key, action, target: key === latest.key ? undefined : seen?.target, ...more });
  Object.assign(latest, { key, action: action.action, at: performance.now(), seen });
  follow(key);
}

export const textFieldOf = (element: Element) =>
  [...lineage(element)].find(
    (at) =>
      at.matches(
        'textarea,input:not([type=checkbox],[type=radio],[type=file],[type=submit],[type=button],[type=reset],[type=image])',
      ) || isEditingHost(at),
  );

export const heldBy = (field: Element) => ('value' in field ? String(field.value) : editorText(field as HTMLElement));

/** What stands just before a field may say that it is for a secret, though it is no label. */
function textBefore(field: Element): string {
  const textOf = (node: Node | null) => node?.textContent?.trim() ?? '';
  const isCaption = (at: Element | null) => !at?.matches('button,a,select,textarea,:has(input,select,textarea)');
  const inline = field.previousSibling instanceof Text ? textOf(field.previousSibling) : '';
  const before =
    [...lineage(field)].slice(0, 3).find((at) => at.previousElementSibling)?.previousElementSibling ?? null;
  const text = inline || (isCaption(before) ? textOf(before) : '');
  return text.length <= MAX_CAPTION && (before?.localName === 'label' || !hintName(field)) ? text : '';
}

/** What the core needs to judge whether a field's value is a secret. */
export function hintsOf(field: Element): { masked: boolean; autocomplete: string; names: string[] } {
  const name = authoredName(field, field.localName);
  return {
    masked: isSecret(field),
    autocomplete: field.getAttribute('autocomplete') ?? '',
    names: [...(name ? [name] : [textBefore(field), hintName(field)]), field.getAttribute('name') ?? '', field.id],
  };
}
