// Notes on a page of search results. They take no clicks, and snapshots leave them out.

import type { NotesPlan } from '../../generated/page-types';
import { styled } from '../collector/overlay';

const KEY = 'tabroostResultNotes';
const LOOK = 'background:#1f2937;color:#fff;font:13px/20px sans-serif;border-radius:6px;white-space:pre-line;';

const results = () => [...document.querySelectorAll<HTMLAnchorElement>('a[href]:has(h3)')].slice(0, 100);

export const addresses = () => results().map((link) => link.href);

function widget(place: string, text: string): HTMLElement {
  const host = document.createElement('tabroost-indicator');
  host.style.cssText = `all:initial;pointer-events:none;${place}`;
  host
    .attachShadow({ mode: 'closed' })
    .append(styled(`${LOOK}display:block;padding:2px 10px;pointer-events:none`, text));
  return host;
}

/** Returns how many widgets there were. */
export function clear(): number {
  const drawn: HTMLElement[] = Reflect.get(globalThis, KEY) ?? [];
  Reflect.set(globalThis, KEY, []);
  for (const host of drawn) host.remove();
  return drawn.length;
}

export function draw({ badges, header, sidebar }: NotesPlan): number {
  clear();
  const drawn: HTMLElement[] = Reflect.get(globalThis, KEY);
  const add = (place: string, text: string) => drawn[drawn.push(widget(place, text)) - 1] as HTMLElement;
  for (const [at, link] of results().entries()) {
    const text = badges[at];
    if (text) link.after(add('display:block;width:fit-content;margin:4px 0', text));
  }
  if (header) document.body.prepend(add('display:block;margin:4px', header));
  if (sidebar)
    document.body.append(add('position:fixed;right:12px;top:160px;max-width:300px;z-index:99', sidebar.join('\n')));
  return drawn.length;
}
