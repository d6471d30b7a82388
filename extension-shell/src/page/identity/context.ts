// What is around an element: its row, its section and its heading.

import { closest, descendants, flatParent, isRendered, lineage } from '../collector/dom';
import { authoredName } from '../collector/names';
import { roleOf } from '../collector/roles';
import { isSecret } from '../collector/secrets';
import { firstLine, iconOf, nameOf, textsOf, tidy } from './texts';

const RECORDS = 'tr,li,article,[role=row],[role=listitem],[role=article]';
const DIALOGS = 'dialog,[role=dialog],[role=alertdialog]';
const SECTIONS = `${DIALOGS},fieldset,form,section,table,[role=group],[role=radiogroup],[role=region],[role=form]`;
const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading]';
const MOST_TEXTS = 30;

export interface Context {
  icon: string;
  row: string[];
  /** The texts are of a row or a card, and not merely those nearby. */
  isRecord: boolean;
  section: string;
  heading: string;
}

/** Gives the first name that an element or one of its ancestors has, and asks none of them twice. */
function nearest(own: (at: Element) => string | undefined): (from: Element | null) => string {
  const known = new Map<Element, string>();
  const find = (at: Element | null): string => {
    if (!at) return '';
    const name = known.get(at) ?? own(at) ?? find(flatParent(at));
    known.set(at, name);
    return name;
  };
  return find;
}

/** Elements of one role and name, and for each of their ancestors how many of them it holds. */
export class Peers {
  readonly #held = new Map<Element, number>();
  /** What they share is looked up once: to name a table may take a search through all of it. */
  readonly section = nearest(sectionNamed);
  readonly heading = nearest(headingBefore);

  constructor(readonly elements: Element[]) {
    for (const element of elements) for (const at of lineage(element)) this.#held.set(at, this.held(at) + 1);
  }

  held(ancestor: Element): number {
    return this.#held.get(ancestor) ?? 0;
  }
}

function textsAround(holder: Element, element: Element): string[] {
  const skips = (inner: Element) => inner === element || /^(button|menu|menuitem|tooltip)$/.test(roleOf(inner));
  const texts = textsOf(holder, skips, MOST_TEXTS);
  if (texts.length) return texts;
  const fields = [...holder.querySelectorAll<HTMLInputElement>('input:is([type=text],:not([type]))')];
  return fields.filter((field) => field !== element && field.value && !isSecret(field)).map(({ value }) => tidy(value));
}

/** One of several boxes of the same make. */
function isCard(element: Element): boolean {
  const isAlike = (other: Element | null) =>
    other?.localName === element.localName && other.classList[0] === element.classList[0];
  return !!element.classList[0] && (isAlike(element.previousElementSibling) || isAlike(element.nextElementSibling));
}

function rowOf(element: Element, peers: Peers): Pick<Context, 'row' | 'isRecord'> {
  const alone = [...lineage(element)].slice(1).filter((at) => peers.held(at) <= 1 && !at.matches('body,html'));
  const said = new Map<Element, string[]>();
  const textsIn = (at: Element) => said.get(at) ?? said.set(at, textsAround(at, element)).get(at) ?? [];
  const saysMore = (at: Element) => textsIn(at).length > 0;
  const isMenu = () => !!closest(element, 'nav,[role=navigation],[role=menu],[role=menubar],[role=tablist]');
  const record = alone.find((at) => at.matches(RECORDS) && saysMore(at));
  const holder =
    peers.elements.length > 1
      ? (record ?? alone.at(-1))
      : (record ?? alone.slice(0, 4).find((at) => isCard(at) && saysMore(at)));
  const isRecord = !!holder && (peers.elements.length > 1 || !isMenu());
  const around = holder ?? alone.find(saysMore);
  return { row: around ? textsIn(around) : [], isRecord };
}

function sectionNamed(at: Element): string | undefined {
  if (!at.matches(SECTIONS)) return undefined;
  return tidy(authoredName(at, at.localName)) || (at.matches(DIALOGS) && firstLine(at)) || undefined;
}

function headingBefore(at: Element): string | undefined {
  let before = at.previousElementSibling;
  for (let looked = 0; before && looked < 20; before = before.previousElementSibling, looked++) {
    const opens = before.matches(HEADINGS) ? before : before.localName === 'header' && before.querySelector(HEADINGS);
    if (opens && isRendered(opens)) return nameOf(opens);
  }
  return undefined;
}

export function contextOf(element: Element, name: string, peers: Peers): Context {
  const icon = name ? '' : iconOf(element);
  return {
    icon,
    ...rowOf(element, peers),
    section: peers.section(flatParent(element)),
    heading: peers.heading(element),
  };
}

/** What a radio button or an option is a choice of. */
export function groupOf(choice: Element): string {
  const list = closest(choice, '[role=listbox],[role=menu]');
  const isOwner = (at: Element) =>
    list?.id && [at.getAttribute('aria-controls'), at.getAttribute('aria-owns')].includes(list.id);
  const isOpen = (at: Element) => at.matches('[aria-expanded=true]:is([role=combobox],[aria-haspopup])');
  const all = list ? [...descendants(document.documentElement)] : [];
  const owner = all.find(isOwner) ?? all.find(isOpen);
  const group = list ?? closest(choice, 'fieldset,[role=radiogroup]');
  const own = group ? tidy(authoredName(group, group.localName)) : '';
  return (owner && nameOf(owner)) || own || (choice.getAttribute('name') ?? '');
}
