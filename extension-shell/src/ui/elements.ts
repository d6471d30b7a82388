// Builds the dashboard's elements. Strings only ever become text, so nothing from a page can become markup.

type Child = Node | string | false | null | undefined;

// Each page sets up its controls in the task in which it imports this.
document.body.classList.add('ready');

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child): child is Node | string => !!child));
  return element;
}

export const byId = <Type extends HTMLElement>(id: string) => document.getElementById(id) as Type;
export const quiet = (...children: Child[]) => h('p', { className: 'quiet' }, ...children);
export const tag = (state: string, text = state.replaceAll('_', ' ')) => h('span', { className: `tag ${state}` }, text);
export const time = (iso: string) => new Date(iso).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });

export const card = (title: string, beside: Child[], ...body: Child[]) =>
  h(
    'article',
    { className: 'card', ariaLabel: title },
    h('div', { className: 'row' }, h('h3', { className: 'grow' }, title), ...beside),
    ...body,
  );

export function diff(text: string): HTMLElement {
  const line = (text: string) => h(text.startsWith('+') ? 'ins' : text.startsWith('-') ? 'del' : 'div', {}, text);
  return h('pre', {}, ...text.split('\n').map(line));
}

export const folded = (id: string, title: string, ...children: Child[]) =>
  h('details', { id }, h('summary', { id: `${id}:summary` }, title), ...children);

export function showError(error: unknown): void {
  Object.assign(byId('notice'), { textContent: (error as Error).message, className: 'error' });
}

const busy = new Set<string>();

/** Runs a person's request once, says how it went, and shows the new state. */
export async function act(control: HTMLElement, work: () => Promise<string>): Promise<void> {
  if (busy.has(control.id)) return;
  const notice = byId('notice');
  busy.add(control.id);
  // Not `disabled`, which would drop the keyboard's focus.
  control.ariaDisabled = 'true';
  Object.assign(notice, { textContent: 'Working…', className: '' });
  try {
    notice.textContent = await work();
  } catch (error) {
    showError(error);
  }
  busy.delete(control.id);
  control.ariaDisabled = null;
  dispatchEvent(new Event('stale'));
}

export function button(id: string, text: string, work: () => Promise<string>): HTMLButtonElement {
  const control = h('button', { id, type: 'button' }, text);
  control.onclick = () => act(control, work);
  return control;
}

export function onSubmit(
  form: HTMLFormElement,
  work: (values: Record<string, string>) => Promise<string>,
): HTMLFormElement {
  form.onsubmit = (event) => {
    event.preventDefault();
    const control = form.querySelector('button') as HTMLButtonElement;
    control.id ||= `${form.getAttribute('id')}:submit`;
    act(control, () => work(Object.fromEntries(new FormData(form)) as Record<string, string>));
  };
  return form;
}

const shown = new Map<string, string>();

/** Fills a section anew if its data has changed, keeping what is open, typed and focused. */
export function show<Item>(id: string, items: Item[], render: (item: Item) => Node, whenEmpty: string): void {
  const data = JSON.stringify(items);
  if (shown.get(id) === data) return;
  shown.set(id, data);
  const section = byId(id);
  const kept = [...section.querySelectorAll('details[open],input')];
  const focused = document.activeElement?.id;
  section.replaceChildren(...(items.length ? items.map(render) : [quiet(whenEmpty)]));
  for (const old of kept) {
    Object.assign(byId(old.id) ?? {}, old instanceof HTMLInputElement ? { value: old.value } : { open: true });
  }
  if (focused) byId(focused)?.focus();
}
