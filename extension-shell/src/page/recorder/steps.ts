// Reports steps.

import type { ReportedStep } from '../../generated/page-types';
import { lineage } from '../collector/dom';
import { authoredName, hintName } from '../collector/names';
import { isSecret } from '../collector/secrets';
import { Moment } from '../identity/moments';
import { notices } from '../identity/notices';
import { type Glimpse, glimpse, type Sight, sight } from '../identity/sighting';
import { follow } from './follow';
import { type Control, noteGesture } from './gestures';
import { takeHovers } from './hover';
import { newKey, send } from './outbox';
import { wordsOf } from './subject';

const MAX_CAPTION = 80;

/** An element as it was before the page reacted. */
export interface Seen {
  element: Element;
  words: string;
  target: Sight;
  /** For the log of the page's state. */
  glimpse: Glimpse;
  hovers: Sight[];
}

export const sightOf = (element: Element, moment = new Moment()) => sight(element, moment, !!wordsOf(element));

export function see(element: Element, moment = new Moment()): Seen {
  const target = sightOf(element, moment);
  const hovers = takeHovers(element).map((trigger) => sightOf(trigger, moment));
  return { element, words: wordsOf(element), target, glimpse: glimpse(element, target.locators), hovers };
}

/** The latest step of this document. */
export const latest: { key: string; action: string; at: number; seen?: Seen } = { key: '', action: '', at: 0 };

export type Action = { action: string } & Record<string, unknown>;

export type More = Omit<Partial<ReportedStep>, 'to' | 'control'> & {
  to?: Sight;
  /** The control that the step gave a value, if that is not its target. */
  control?: Sight;
  /** The control that the person is working, which stays in the page. */
  on?: Control;
};

/** `action` is as the core's `Action`, less its elements. A step with the latest one's key takes its place, and keeps its target. */
export function report(action: Action, seen: Seen | undefined, { on, ...more }: More = {}, key = newKey()): void {
  const isNew = key !== latest.key;
  for (const target of seen?.hovers.splice(0) ?? []) {
    const hover = newKey();
    send('step', { key: hover, action: { action: 'hover' }, target });
    noteGesture({ key: hover, action: 'hover' });
  }
  // The core reads the sightings in this order.
  const { to, control, ...rest } = more;
  const shown = isNew ? notices() : undefined;
  send('step', { key, action, target: isNew ? seen?.target : undefined, to, control, notices: shown, ...rest });
  noteGesture({ key, action: action.action, element: seen?.element, on, isPick: !!more.sets });
  Object.assign(latest, { key, action: action.action, at: performance.now(), seen });
  follow(key);
}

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
