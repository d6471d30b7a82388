// What a page offers to tell an icon by, where the icon has no name.

import { descendants } from './dom';

const MOST_PARTS = 8;
const MAX_HINT = 40;
const TOOLTIPS =
  'title aria-label data-tooltip data-tip data-title data-original-title data-bs-title data-tippy-content';
const ICON_NAMES = 'data-icon icon data-lucide data-feather';
const ICON_CLASS =
  /^(?:(?:fa|bi|mdi|ti|ri|ph|la|pi|bxs?|ion|lucide|feather|ico|[a-z-]*icons?)[-_]+([a-z][\w-]*)|([a-z][\w-]*?)[-_]icon)$/i;
/** These say how an icon is drawn, and not which one it is. */
const STYLES =
  /^(solid|regular|light|thin|bold|fill|brands|duotone|outlined?|round(ed)?|sharp|fw|x*[sl]|sm|md|lg|small|medium|large|spin|only|left|right|start|end|btn|button|wrap(per)?|container|svg|font|has|with|is|tabler|root|size.*)$/i;

const attributeIn = (names: string) => (part: Element) =>
  names
    .split(' ')
    .map((name) => part.getAttribute(name)?.trim())
    .find(Boolean);

function byClass(part: Element): string | undefined {
  const classes = [...part.classList];
  // In `x-icon x-icon-close`, the first is the name of the set.
  const isSet = (name: string) => classes.some((other) => other.startsWith(`${name}-`));
  const found = classes.filter((name) => !isSet(name)).map((name) => ICON_CLASS.exec(name));
  // What follows the word `icon` is more likely its name than what comes before it.
  const names = [1, 2].flatMap((at) => found.map((parts) => parts?.[at]));
  return names.find((name) => name && !STYLES.test(name));
}

function byAddress(part: Element): string | undefined {
  if (part.localName === 'use') return (part as SVGUseElement).href.baseVal.match(/#(?:icon[-_])?([\w-]+)$/)?.[1];
  return part instanceof HTMLImageElement ? part.src.match(/^http[^?#]*\/([a-z_-]+)\.\w+($|[?#])/i)?.[1] : undefined;
}

/** The best first. */
const SOURCES = [
  attributeIn(TOOLTIPS),
  (part: Element) => (part.localName === 'title' ? part.textContent?.trim() : undefined),
  attributeIn(ICON_NAMES),
  (part: Element) => part.getAttribute('data-testid')?.match(/^(\w+)Icon$/)?.[1],
  byClass,
  byAddress,
];

export function iconHint(element: Element): string | undefined {
  const parts = [element];
  for (const part of descendants(element)) if (parts.push(part) > MOST_PARTS) break;
  // The icon says more than the button around it.
  parts.reverse();
  for (const source of SOURCES) {
    const hint = parts.map(source).find((found) => found && found.length <= MAX_HINT);
    if (hint) return hint;
  }
  return undefined;
}

/** Whether it may be no more than an icon. A picture's title is text to the DOM, but not to the eye. */
export const mayBeIcon = (element: Element) =>
  element.childElementCount <= 2 &&
  (!element.textContent?.trim() ||
    (element.firstElementChild instanceof SVGSVGElement && !element.lastChild?.nodeValue));
