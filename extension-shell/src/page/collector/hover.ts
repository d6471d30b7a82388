// Controls that a style sheet shows only while the pointer is over what holds them.

import { descendants, lineage, matches } from './dom';
import { iconHint } from './icons';
import { authoredName, contentText, hintName } from './names';

const CONTROLS = 'button,a[href],[role=button],[role=link],[role=checkbox],input[type=checkbox],[onclick]';
/** More are a menu, and a longer text is no name. */
const [MOST_CONTROLS, MAX_NAME] = [5, 40];
const HIDING = { display: 'none', visibility: 'hidden', opacity: '0' } as const;
const HOVER = /(?<!\\):hover\b/g;
const NO_HOVER = /:not\(:hover\)/g;

type Property = keyof typeof HIDING;
/** For each property, the selectors of what a hover shows by it. */
type Shown = Record<Property, string[]>;

const bySheet = new WeakMap<CSSStyleSheet, { count: number; shown: Shown }>();

function scan(rules: CSSRuleList, outer: string, shown: Shown): void {
  for (const rule of rules) {
    const { selectorText: own, style, cssRules } = rule as Partial<CSSStyleRule>;
    const selector = own && outer ? own.replaceAll('&', `:is(${outer})`) : (own ?? outer);
    if (style && selector.includes(':hover')) {
      const isInverse = selector.includes(':not(:hover)');
      for (const property of Object.keys(HIDING) as Property[]) {
        const value = style.getPropertyValue(property);
        if (value && (value === HIDING[property]) === isInverse)
          shown[property].push(selector.replace(isInverse ? NO_HOVER : HOVER, ':is(*)'));
      }
    }
    if (cssRules?.length) scan(cssRules, selector, shown);
  }
}

function isShownBy(sheet: CSSStyleSheet, element: Element, property: Property): boolean {
  let known = bySheet.get(sheet);
  if (known?.count === -1) return false;
  try {
    if (known?.count !== sheet.cssRules.length) {
      known = { count: sheet.cssRules.length, shown: { display: [], visibility: [], opacity: [] } };
      scan(sheet.cssRules, '', known.shown);
      bySheet.set(sheet, known);
    }
    return known.shown[property].length > 0 && matches(element, known.shown[property].join());
  } catch {
    // The rules of another origin's sheet cannot be read.
    bySheet.set(sheet, { count: -1, shown: { display: [], visibility: [], opacity: [] } });
    return false;
  }
}

export const controlsIn = (element: Element) =>
  matches(element, CONTROLS) ? [element] : [...Element.prototype.querySelectorAll.call(element, CONTROLS)];

function nameOf(control: Element): string {
  // Under `visibility: hidden`, the parts of a control count as hidden too.
  const isWhole = () => [...descendants(control)].every((part) => part.checkVisibility());
  const words = authoredName(control, control.localName) || contentText(control) || (isWhole() && control.textContent);
  const name = (words || '').replace(/\s+/g, ' ').trim() || hintName(control) || iconHint(control);
  return name && name.length <= MAX_NAME ? name : 'a control';
}

/** The names of the few controls in a hidden element, if a hover shows it. */
export function shownOnHover(element: Element): string[] | undefined {
  const all = controlsIn(element);
  if (!all.length || all.length > MOST_CONTROLS || matches(element, '[hidden],dialog')) return undefined;
  const style = getComputedStyle(element);
  const properties = (Object.keys(HIDING) as Property[]).filter((property) => style[property] === HIDING[property]);
  const root = element.getRootNode() as Document | ShadowRoot;
  const sheets = [...root.styleSheets, ...root.adoptedStyleSheets];
  const shows = (property: Property) => sheets.some((sheet) => isShownBy(sheet, element, property));
  if (!properties.length || !properties.every(shows)) return undefined;
  const comesAlong = (control: Element) => {
    const path = [...lineage(control)];
    return path.slice(0, path.indexOf(element)).every((at) => getComputedStyle(at).display !== 'none');
  };
  const names = all.filter(comesAlong).map(nameOf);
  return names.length ? names : undefined;
}
