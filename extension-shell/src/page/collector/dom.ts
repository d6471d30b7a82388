// The flat tree: the DOM as it is rendered, through shadow roots and slots.

/** The core finds these through the debugger. */
export const closedRoots = new WeakMap<Element, ShadowRoot>();

export const shadowOf = (element: Element): ShadowRoot | undefined => element.shadowRoot ?? closedRoots.get(element);

/** A form's fields shadow its members of the same name, such as `parentNode`, so these come from the prototype. */
function member<Value>(name: keyof Node): (node: Node) => Value {
  const getter = Object.getOwnPropertyDescriptor(Node.prototype, name)?.get as () => Value;
  return (node) => getter.call(node);
}

const typeOf = member<number>('nodeType');
const parentOf = member<Node | null>('parentNode');
const firstIn = member<Node | null>('firstChild');
const nextAfter = member<Node | null>('nextSibling');

export const matches = (element: Element, selector: string) => Element.prototype.matches.call(element, selector);

export const isElement = (node: Node): node is Element => typeOf(node) === Node.ELEMENT_NODE;

export function flatChildren(element: Element): Node[] {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children = [];
  for (let node = firstIn(shadowOf(element) ?? element); node; node = nextAfter(node)) children.push(node);
  return children;
}

export function flatParent(element: Element): Element | null {
  const parent = parentOf(element);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = closedRoots.get(parent)?.querySelectorAll('slot') ?? [];
  return element.assignedSlot ?? [...slots].find((slot) => slot.assignedElements().includes(element)) ?? parent;
}

/** The element itself, then its ancestors. */
export function* lineage(element: Element | null): Generator<Element> {
  for (let at = element; at; at = flatParent(at)) yield at;
}

export function closest(element: Element, selector: string): Element | undefined {
  for (const at of lineage(element)) if (matches(at, selector)) return at;
  return undefined;
}

export function contains(outer: Element, inner: Element | null): boolean {
  for (const at of lineage(inner)) if (at === outer) return true;
  return false;
}

export const hasOwnText = (element: Element) =>
  [...element.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.nodeValue?.trim());

export function* descendants(element: Element): Generator<Element> {
  for (const child of flatChildren(element)) {
    if (!isElement(child)) continue;
    yield child;
    yield* descendants(child);
  }
}

function innermost(first: Element | null, within: (root: ShadowRoot) => Element | null): Element | null {
  let found = first;
  for (let root = found && shadowOf(found); root; root = shadowOf(found as Element)) {
    const inner = within(root);
    if (!inner || inner === found || inner.getRootNode() !== root) break;
    found = inner;
  }
  return found;
}

export function overlap(one: Element, other: Element): boolean {
  const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

export const elementAt = (x: number, y: number) =>
  innermost(document.elementFromPoint(x, y), (root) => root.elementFromPoint(x, y));

export const focusedElement = () => innermost(document.activeElement, (root) => root.activeElement);

export function byIds(element: Element, attribute: string): Element[] {
  const root = element.getRootNode() as Document | ShadowRoot;
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => root.getElementById?.(id) ?? []);
}

/** A short name for an element in an error, such as `div#veil`. */
export function tagOf(element: Element): string {
  const id = element.getAttribute('id');
  const [className] = element.classList;
  return (element.localName + (id ? `#${id}` : className ? `.${className}` : '')).slice(0, 60);
}

export function isRendered(element: Element): boolean {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  return getComputedStyle(element).display === 'contents' && flatChildren(element).filter(isElement).some(isRendered);
}
