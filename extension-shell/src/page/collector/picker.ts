// Lets a person point at elements. The page gets none of that input.

import type { Picked, Picking, PickOptions, PickStatus } from '../../generated/page-types';
import { locatorsOf } from '../identity/locators';
import { openLayer, placed, styled } from './overlay';
import { elementOf } from './registry';
import { atPoint } from './search';

const POINTER_EVENTS = ['pointerdown', 'pointerup', 'mousedown', 'mouseup', 'click', 'dblclick', 'auxclick'];
const BANNER =
  'position:absolute;left:50%;top:12px;translate:-50%;padding:8px 16px;border-radius:20px;background:#202124;color:#fff;' +
  'font:600 13px system-ui,sans-serif;pointer-events:none';

let current: { id: string; end(status: PickStatus): void } | undefined;

/** Ends the picking with this id, or any. Returns whether there was one. */
export function endPicking(id?: string): boolean {
  const ended = id === undefined || current?.id === id ? current : undefined;
  ended?.end('cancelled');
  return !!ended;
}

export function pickElements({ id, multiple, label, ms }: PickOptions): Promise<Picking> {
  endPicking();
  const [host, inside] = openLayer('position:fixed;inset:0;cursor:crosshair;');
  const picks = new Map<Element, Picked>();
  const help = multiple ? 'Enter finishes, Escape cancels' : 'Escape cancels';
  const banner = styled(BANNER, `tabroost: ${label || `Click ${multiple ? 'elements' : 'an element'}`}  ·  ${help}`);
  const box = (element: Element, color: string) =>
    styled(
      `${placed(element.getBoundingClientRect())}border:2px solid ${color};background:${color}33;pointer-events:none`,
    );
  const draw = (pointed?: Element) => {
    const chosen = [...picks.keys()].map((element) => box(element, '#188038'));
    inside.replaceChildren(...chosen, ...(pointed ? [box(pointed, '#1a73e8')] : []), banner);
  };
  const under = ({ clientX, clientY }: MouseEvent) => {
    host.style.setProperty('pointer-events', 'none', 'important');
    const found = atPoint(clientX, clientY);
    host.style.setProperty('pointer-events', 'auto', 'important');
    return { found, element: found ? elementOf(found.id) : undefined };
  };

  return new Promise((resolve) => {
    const listening = new AbortController();
    const end = (status: PickStatus) => {
      clearTimeout(timer);
      listening.abort();
      host.remove();
      current = undefined;
      resolve({ status, picks: [...picks.values()] });
    };
    const timer = setTimeout(end, ms, 'timeout');
    current = { id, end };
    const take = <Taken extends Event>(type: string, handle: (event: Taken) => void) => {
      const listener = (event: Event) => {
        if (!event.isTrusted) return;
        event.stopImmediatePropagation();
        event.preventDefault();
        handle(event as Taken);
      };
      addEventListener(type, listener, { capture: true, signal: listening.signal });
    };
    const choose = (event: MouseEvent) => {
      const { found, element } = under(event);
      if (!found || !element) return;
      const text = (element.textContent ?? '').replace(/\s+/g, ' ').trim().slice(0, 80);
      if (!picks.delete(element))
        picks.set(element, { found, locators: locatorsOf(element), text, tag: element.localName });
      if (multiple) draw();
      else end('picked');
    };
    for (const type of POINTER_EVENTS) take(type, type === 'click' ? choose : () => {});
    take<MouseEvent>('pointermove', (event) => draw(under(event).element));
    take<KeyboardEvent>('keydown', ({ key }) => {
      if (key === 'Escape') end('cancelled');
      if (key === 'Enter' && picks.size) end('picked');
    });
    addEventListener('scroll', () => draw(), { capture: true, signal: listening.signal });
    draw();
  });
}
