// What the picker draws: a shield that takes the pointer, the highlight, and a hint with buttons.

import type { PickWords } from '../../generated/page-types';
import { elementAt, lineage } from '../collector/dom';
import { openLayer, placed, styled } from '../collector/overlay';

const FONT = 'color:#fff;font:13px/1.4 system-ui,sans-serif;pointer-events:none;';
const HINT =
  'position:absolute;inset:auto 12px 16px;width:fit-content;max-width:720px;margin:auto;display:flex;flex-wrap:wrap;' +
  'align-items:center;gap:8px 12px;padding:10px 14px;border:1px solid #fff5;border-radius:12px;background:#202124;' +
  'box-shadow:0 4px 18px #0006;pointer-events:none';
const BUTTON = `display:block;padding:5px 12px;border:1px solid #fff8;border-radius:6px;${FONT}cursor:pointer;pointer-events:auto`;

export const COLORS = { pointed: '#1a73e8', chosen: '#188038', ignored: '#c5221f' };

export function boxAround(element: Element, color: string): HTMLElement {
  const look = `border-radius:2px;box-shadow:0 0 0 2px ${color},0 0 0 3px #fffc;background:${color}22`;
  return styled(`${placed(element.getBoundingClientRect())}${look};pointer-events:none`);
}

const covers = (element: Element, { clientX: x, clientY: y }: MouseEvent) => {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return x >= left && x < right && y >= top && y < bottom;
};

export class Layer {
  readonly #host: HTMLElement;
  readonly #shield = styled('position:absolute;inset:0;cursor:crosshair');
  readonly #boxes = styled('position:absolute;inset:0;pointer-events:none');
  readonly #hint = styled(HINT);
  readonly #buttons = { cancel: styled(BUTTON), toggle: styled(BUTTON) };
  #saysPaused: boolean | undefined;

  constructor(private readonly words: PickWords) {
    const [host, inside] = openLayer('position:fixed;inset:0;pointer-events:none;');
    this.#host = host;
    this.#hint.role = 'status';
    for (const button of Object.values(this.#buttons)) button.role = 'button';
    inside.append(this.#shield, this.#boxes, ...(window === top ? [this.#hint] : []));
  }

  /** `frames` have pickers of their own, so the pointer goes through to them. */
  draw(boxes: HTMLElement[], frames: Element[], isPaused: boolean): void {
    // A page may replace all its content.
    if (!this.#host.isConnected) {
      document.documentElement.append(this.#host);
      this.#host.showPopover();
    }
    const holes = frames.map((frame) => frame.getBoundingClientRect());
    const path = holes.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`).join('');
    this.#shield.style.clipPath = `path(evenodd,"M0 0H99999V99999H0z${path}")`;
    this.#shield.style.display = isPaused ? 'none' : 'block';
    this.#boxes.replaceChildren(...boxes);
    if (this.#saysPaused !== isPaused) this.#say(isPaused);
  }

  #say(isPaused: boolean): void {
    const [{ ask, keys, cancel, pause, paused, resume }, buttons] = [this.words, this.#buttons];
    const text = styled(`flex:1 1 220px;${FONT}`);
    text.append(styled(`display:block;${FONT}font-size:14px;font-weight:600`, isPaused ? paused : ask));
    if (!isPaused) text.append(styled(`display:block;${FONT}color:#c9ccd1;font-size:12px`, keys));
    [buttons.toggle.textContent, buttons.cancel.textContent] = [isPaused ? resume : pause, cancel];
    buttons.toggle.style.background = isPaused ? COLORS.pointed : 'none';
    this.#hint.replaceChildren(text, ...[buttons.toggle, buttons.cancel].filter((button) => button.textContent));
    this.#hint.style.opacity = '1';
    this.#saysPaused = isPaused;
  }

  /** By its place, as a page's modal dialog keeps events from all else. */
  buttonAt(event: MouseEvent): string | undefined {
    return Object.entries(this.#buttons).find(([, button]) => covers(button, event))?.[0];
  }

  /** The page's element under the pointer. The hint fades while it is in the way. */
  under(event: MouseEvent): Element | undefined {
    const isOnButton = !!this.buttonAt(event);
    this.#hint.style.opacity = covers(this.#hint, event) && !isOnButton ? '0.45' : '1';
    this.#shield.style.pointerEvents = 'none';
    const element = isOnButton ? null : elementAt(event.clientX, event.clientY);
    this.#shield.style.pointerEvents = 'auto';
    return element && element !== this.#host && element !== document.documentElement ? element : undefined;
  }

  /** The wheel would reach only the page through the shield, and none of its panes. */
  scrollPane(event: WheelEvent): void {
    for (const pane of lineage(this.under(event) ?? null)) {
      if (pane === document.body || !/auto|scroll/.test(getComputedStyle(pane).overflow)) continue;
      const [left, top] = [pane.scrollLeft, pane.scrollTop];
      pane.scrollBy({ left: event.deltaX, top: event.deltaY, behavior: 'instant' });
      if (pane.scrollLeft === left && pane.scrollTop === top) continue;
      event.preventDefault();
      break;
    }
  }

  remove(): void {
    this.#host.remove();
  }
}
