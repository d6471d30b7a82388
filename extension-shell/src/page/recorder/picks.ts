// Options that are picked in a dropdown or among suggestions, by the pointer or by keys.

import type { Choice } from '../../generated/page-types';
import { calendarOf } from '../collector/calendar';
import { byIds, closest, contains, focusedElement } from '../collector/dom';
import { elementOf, idOf } from '../collector/registry';
import { matchesOf } from '../collector/search';
import { shownIn } from '../collector/widgets';
import { collapse } from '../identity/captions';
import { faceFor, isDropdown, namesOf, optionsShownBy } from './controls';
import { afterwards, type Control, runOf } from './gestures';
import { type Action, latest, report, type Seen, see } from './steps';
import { heldBy, textFieldOf } from './values';

const MAX_CODE = 64;

/** What a form may send in place of a label. */
function codes(): Map<Element, string[]> {
  const valuesOf = (field: Element) =>
    field instanceof HTMLSelectElement ? [...field.selectedOptions].map(({ value }) => value) : [heldBy(field)];
  return new Map((matchesOf('input[type=hidden],select') ?? []).map((field) => [field, valuesOf(field)]));
}

/** All that a control shows of its value. */
function display(control: Element): string[] {
  const own = textFieldOf(control) === control ? [collapse(heldBy(control))] : [];
  return [...shownIn(faceFor(control)), ...own];
}

/** An option's first line, if the others only describe it. */
function labelAmong(options: Choice[], option: Choice): string {
  const title = ({ label }: Choice) => collapse(label.trim().split('\n')[0]);
  const isAlone = options.filter((other) => title(other) === title(option)).length === 1;
  return isAlone && /\p{L}{2}/u.test(title(option)) ? title(option) : collapse(option.label);
}

/** A control's list, as it was before a gesture that may pick from it. */
export class List {
  private readonly shown: string[];
  private readonly codes = codes();

  private constructor(
    readonly control: Control,
    private readonly options: Choice[],
  ) {
    this.shown = display(control.seen.element);
  }

  static of(control: Control | undefined): List | undefined {
    const options = control?.seen.element.isConnected ? optionsShownBy(control) : [];
    return control && options.length && !calendarOf(idOf(control.seen.element))
      ? new List(control, options)
      : undefined;
  }

  optionAt(hit: Element): Choice | undefined {
    return this.options.findLast(({ id }) => contains(elementOf(id) ?? document.head, hit));
  }

  /** The one that Enter would pick, if the page marks it. */
  highlighted(): Choice | undefined {
    const focused = focusedElement();
    const [active] = focused ? byIds(focused, 'aria-activedescendant') : [];
    const marked = (test: (option: Element) => boolean) => {
      const all = this.options.filter(({ id }) => test(elementOf(id) ?? document.head));
      return all.length === 1 ? all[0] : undefined;
    };
    return (
      marked((option) => option === active || option === focused || (!!active && contains(option, active))) ??
      marked((option) =>
        /highlight|active|focus|hover/i.test(
          `${option.getAttributeNames()} ${option.className}`.replace(/inactive|aria-\w+/g, ''),
        ),
      ) ??
      marked((option) => option.ariaSelected === 'true')
    );
  }

  /** Whether the control now shows an option, as it did not before or did only as it was typed. */
  private shows(option: Choice, isNew: boolean): boolean {
    const label = labelAmong(this.options, option);
    const has = (texts: string[]) => texts.some((text) => (isNew ? text === label : text.includes(label)));
    return has(display(this.control.seen.element)) && !(isNew && has(this.shown));
  }

  /** Tells the core that the latest step, which did `action`, picked the option. */
  private tell(action: Action, seen: Seen | undefined, option: Choice, key: string, earlier: string | undefined): void {
    const { control } = this;
    const { element, target } = control.seen;
    const changed = [...codes()].flatMap(([field, now]) =>
      now.filter((code) => !this.codes.get(field)?.includes(code)),
    );
    const value = labelAmong(this.options, option);
    const sets = {
      value,
      codes: [option.value, ...changed].filter((code) => code && code.length <= MAX_CODE),
      adds: !!earlier && earlier !== value && display(element).includes(earlier),
      isSuggestion: !isDropdown(element),
      isSearch:
        !!closest(element, 'search,[role=search],input[type=search]:not([role=combobox])') ||
        !!seen?.element.matches('a[href]:not([href="#"],[role=option])'),
      isInText: element.matches('textarea:not([role=combobox]),[contenteditable]:not([role=combobox])'),
    };
    const since = runOf(({ on, isPick }) => on === control && !isPick, key)[0]?.key;
    report(action, seen, { ...namesOf(control.seen), control: target, sets, since, on: control }, key);
    control.picked = value;
  }

  /** For the click that has just been reported. A row without a role is an option only if the control takes it. */
  confirmClick(action: Action, seen: Seen, option: Choice, hasRole: boolean): void {
    const [key, earlier] = [latest.key, this.control.picked];
    if (hasRole) this.tell(action, seen, option, key, earlier);
    afterwards(() => {
      if (latest.key !== key || !this.shows(option, false)) return latest.key !== key;
      this.tell(action, seen, option, key, earlier);
      return true;
    });
  }

  /** For a key. `pressed` is its step, unless the key would otherwise only edit the field. */
  confirmKey(pressed: { action: Action; seen: Seen | undefined } | undefined): void {
    const [marked, earlier] = [this.highlighted(), this.control.picked];
    const element = marked && elementOf(marked.id);
    const [key, option] = [latest.key, element && see(element)];
    afterwards(() => {
      if (pressed && latest.key !== key) return true;
      const isClosed = !optionsShownBy(this.control).length;
      const fresh = this.options.filter((one) => this.shows(one, true));
      const picked =
        fresh.length === 1 ? fresh[0] : marked && isClosed && this.shows(marked, false) ? marked : undefined;
      if (!picked || !(pressed || (option && picked === marked))) return false;
      // A click on the option does the same for any other, which a count of arrow keys would not.
      const { action, seen } =
        option && picked === marked
          ? { action: { action: 'click' }, seen: option }
          : (pressed ?? { action: { action: 'click' }, seen: option });
      if (seen === option) report(action, seen, { on: this.control });
      this.tell(action, seen, picked, latest.key, earlier);
      return true;
    });
  }
}
