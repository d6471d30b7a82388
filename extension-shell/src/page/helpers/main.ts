// What `browser_evaluate` gives a script that names refs. Runs in the page's own world.

type Target = string | Element;

const bare = (ref: string) => ref.replace(/^[[@]|ref=|\]$/g, '');

/** `names` are pairs of a name and a ref, in the order of `elements`. */
export function runWith(code: (...helpers: object[]) => unknown, names: [string, string][], ...elements: Element[]) {
  const refs = Object.fromEntries(names.map(([name], at) => [name, elements[at]]));
  const resolve = (target: Target): Element => {
    if (typeof target !== 'string') return target;
    const element = elements[names.findIndex(([name, ref]) => name === target || bare(ref) === bare(target))];
    if (!element) throw new Error(`${target} is not among the refs that were passed`);
    return element;
  };
  const box = (target: Target) => {
    const { x, y, width, height } = resolve(target).getBoundingClientRect();
    return { x, y, width, height };
  };
  const setValue = (target: Target, value: unknown) => {
    const field = resolve(target) as HTMLInputElement;
    const property = field.isContentEditable
      ? 'textContent'
      : /^(checkbox|radio)$/.test(field.type)
        ? 'checked'
        : 'value';
    // React watches the element's own setter, and would take a value set through it for no change.
    Reflect.set(Object.getPrototypeOf(field), property, value, field);
    for (const type of ['input', 'change']) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    return field[property];
  };
  const helpers = { refs, resolve, box, setValue };
  return code(helpers, helpers, refs);
}
