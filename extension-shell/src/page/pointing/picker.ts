// Lets a person point at elements, by the pointer or by keys. The page gets none of that input.
// Each frame has a picker, and the core carries the highlight from one to another.

import type { Picked, PickerState, Picking, PickOptions, PickStatus, Steered } from '../../generated/page-types';
import { contains } from '../collector/dom';
import { frameIds } from '../collector/registry';
import { found, matchesOf } from '../collector/search';
import { locatorsOf } from '../identity/locators';
import { elementFor } from '../recorder/controls';
import { boxAround, COLORS, Layer } from './layer';
import { beside, narrower, nextStop, saying, textOf, wider } from './moves';

const PRESSES = 'pointerdown pointerup mousedown mouseup click dblclick auxclick contextmenu'.split(' ');
/** How long it outlasts the core's last call, and the click that ended it. */
const [LEASE_MS, DOUBLE_CLICK_MS] = [4000, 400];
const TYPING_MS = 1200;

let current: Picker | undefined;
/** It is kept until the core has asked for it. */
let ended: { id: string; outcome: Promise<Picking> } | undefined;
let lastPick: { x: number; y: number; until: number } | undefined;

const isSecondClick = (event: Event) =>
  event instanceof MouseEvent &&
  !!lastPick &&
  event.timeStamp < lastPick.until &&
  Math.hypot(event.clientX - lastPick.x, event.clientY - lastPick.y) < 4;

/** Whether the event is the picker's, and so no step of a recording. */
export const isForPicker = (event: Event) => (!!current && event instanceof UIEvent) || isSecondClick(event);

function swallow(event: Event): void {
  event.stopImmediatePropagation();
  event.preventDefault();
}

function swallowSecondClick({ clientX, clientY, timeStamp }: MouseEvent): void {
  lastPick = { x: clientX, y: clientY, until: timeStamp + DOUBLE_CLICK_MS };
  const options = { capture: true, signal: AbortSignal.timeout(DOUBLE_CLICK_MS) };
  for (const type of PRESSES)
    addEventListener(type, (event) => !current && isSecondClick(event) && swallow(event), options);
}

class Picker {
  readonly #layer: Layer;
  readonly #listening = new AbortController();
  readonly #picks = new Map<Element, Picked>();
  #pointed: Element | undefined;
  /** The elements that it was widened from, the innermost first. */
  #inner: Element[] = [];
  #movedAt = 0;
  #typed = { text: '', at: 0 };
  #keys: string[] = [];
  #isPaused: boolean;
  #isInClick = false;
  #timers: ReturnType<typeof setTimeout>[] = [];
  #answer: (picking: Picking | Promise<Picking>) => void = () => {};

  constructor(public options: PickOptions) {
    this.#layer = new Layer(options.words);
    this.#isPaused = options.isPaused;
    const on = <Heard extends Event>(type: string, hear: (event: Heard) => void) => {
      const listener = (event: Event) => event.isTrusted && hear(event as Heard);
      addEventListener(type, listener, { capture: true, passive: false, signal: this.#listening.signal });
    };
    for (const type of PRESSES) on<MouseEvent>(type, (event) => this.#onPress(event));
    on<MouseEvent>('pointermove', (event) => this.#isPaused || this.#follow(event));
    on<MouseEvent>('pointerout', ({ relatedTarget: to }) => {
      if (to ? this.#frameOf(to as Element) : window !== top) this.#show(undefined);
    });
    on<WheelEvent>('wheel', (event) => this.#isPaused || this.#layer.scrollPane(event));
    on<KeyboardEvent>('keydown', (event) => this.#onKey(event));
    on('keyup', (event) => this.#isPaused || swallow(event));
    for (const type of ['scroll', 'resize']) on(type, () => this.#draw());
  }

  wait(options: PickOptions): Promise<Picking> {
    this.options = options;
    this.#wake();
    this.#draw();
    for (const timer of this.#timers) clearTimeout(timer);
    const ms = this.#keys.length ? 0 : options.ms;
    this.#timers = [setTimeout(() => this.#wake(), ms), setTimeout(() => this.end('waiting'), ms + LEASE_MS)];
    return new Promise((resolve) => {
      this.#answer = resolve;
    });
  }

  #wake(): void {
    this.#answer({ status: 'waiting', picks: [] });
  }

  /** With `waiting`, it only goes away. */
  end(status: PickStatus): void {
    const picking = { status, picks: [...this.#picks.values()] };
    // Not while a second click is swallowed, as that could be the core's own click on what was picked.
    const outcome = this.#isInClick
      ? new Promise<Picking>((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS, picking))
      : Promise.resolve(picking);
    for (const timer of this.#timers) clearTimeout(timer);
    this.#listening.abort();
    this.#layer.remove();
    [current, ended] = [undefined, status === 'waiting' ? undefined : { id: this.options.id, outcome }];
    this.#answer(outcome);
  }

  state(): PickerState {
    return { movedAt: this.#movedAt, isPaused: this.#isPaused, keys: this.#keys.splice(0) };
  }

  /** The frame that the element holds, if that has a picker. */
  #frameOf(element: Element | undefined): string | undefined {
    return this.options.frames.find((frame) => element && frameIds.get(element) === frame);
  }

  #frames(): Element[] {
    return (matchesOf('iframe,frame') ?? []).filter((element) => this.#frameOf(element));
  }

  #draw(): void {
    const boxes = [...this.#picks.keys()].map((element) => boxAround(element, COLORS.chosen));
    if (this.#pointed) boxes.push(boxAround(this.#pointed, COLORS.pointed));
    this.#layer.draw(boxes, this.#frames(), this.#isPaused);
  }

  #show(element: Element | undefined, inner: Element[] = []): void {
    [this.#pointed, this.#inner, this.#movedAt] = [element, inner, element ? Date.now() : 0];
    this.#draw();
  }

  #follow(event: MouseEvent): void {
    const under = this.#layer.under(event);
    const hit = this.#frameOf(under) ? undefined : under;
    // A hand is never still, so what was widened stays so while the pointer is in it.
    if (hit && this.#pointed && this.#inner.length && contains(this.#pointed, hit)) return;
    this.#show(hit && this.options.snaps ? elementFor(hit) : hit);
  }

  #toggle(): void {
    this.#isPaused = !this.#isPaused;
    this.#show(undefined);
    this.#wake();
  }

  #onPress(event: MouseEvent): void {
    const button = this.#layer.buttonAt(event);
    if (this.#isPaused && !button) return;
    swallow(event);
    if (event.type !== 'click') return;
    this.#isInClick = true;
    if (button === 'toggle') this.#toggle();
    else if (button) this.end('cancelled');
    else {
      this.#follow(event);
      this.#choose();
    }
    this.#isInClick = false;
    if (!current) swallowSecondClick(event);
  }

  #choose(): void {
    const element = this.#pointed;
    if (!element?.isConnected) return;
    if (!this.#picks.delete(element)) {
      const text = (element.textContent ?? '').replace(/\s+/g, ' ').trim().slice(0, 80);
      this.#picks.set(element, { found: found(element), locators: locatorsOf(element), text, tag: element.localName });
    }
    if (this.options.multiple) this.#draw();
    else this.end('picked');
  }

  #onKey(event: KeyboardEvent): void {
    const key = event.key === 'Tab' && event.shiftKey ? 'Shift+Tab' : event.key;
    if (key === 'F2' && this.options.words.pause && window === top) {
      swallow(event);
      this.#toggle();
    }
    // The browser's own keys still work, and so do those that scroll.
    if (this.#isPaused || event.ctrlKey || event.metaKey || event.altKey || /^(F\d+|Page.*|Home|End)$/.test(key))
      return;
    swallow(event);
    const isAlone = this.options.frames.length < 2;
    if (isAlone || key === 'Escape' || (key === 'Enter' && this.#picks.size)) this.steer(key, null);
    else if (this.#keys.push(key)) this.#wake();
  }

  steer(key: string, from: string | null): Steered {
    const start = this.#frames().find((frame) => from && this.#frameOf(frame) === from) ?? this.#pointed;
    const at = start?.isConnected ? start : undefined;
    if (key === 'Escape') this.end('cancelled');
    else if (key === 'Enter' && this.#picks.size) this.end('picked');
    else if (key === 'Enter' || (key === ' ' && this.options.multiple)) this.#choose();
    else if (!this.#isPaused) {
      const [next, inner] = this.#goalOf(key, at);
      const enters = this.#frameOf(next) ?? null;
      const leaves = !next && window !== top && /^Arrow(Up|Left|Right)$|Tab$/.test(key);
      if (next || leaves) this.#show(enters ? undefined : next, inner);
      next?.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
      if (enters || leaves) return { text: '', enters, leaves };
    }
    return { text: this.#pointed ? textOf(this.#pointed) : '', enters: null, leaves: false };
  }

  /** Where a key leads, with the way back in from there. */
  #goalOf(key: string, at: Element | undefined): [Element | undefined, Element[]?] {
    if (key.length === 1) {
      const now = performance.now();
      this.#typed = { text: (now < this.#typed.at + TYPING_MS ? this.#typed.text : '') + key.toLowerCase(), at: now };
      return [saying(at, this.#typed.text)];
    }
    if (key.endsWith('Tab')) return [nextStop(at, key === 'Tab' ? 1 : -1)];
    if (key === 'ArrowLeft' || key === 'ArrowRight') return [beside(at, key === 'ArrowLeft' ? -1 : 1)];
    if (key !== 'ArrowUp' && key !== 'ArrowDown') return [undefined];
    if (!at) return [nextStop(undefined, 1)];
    if (key === 'ArrowUp') return [wider(at), [...this.#inner, at]];
    return [this.#inner.at(-1) ?? narrower(at), this.#inner.slice(0, -1)];
  }
}

export function pickElements(options: PickOptions): Picking | Promise<Picking> {
  if (ended?.id === options.id) return ended.outcome;
  if (current?.options.id !== options.id) current?.end('cancelled');
  current ??= new Picker(options);
  return current.wait(options);
}

/** Returns whether there was one. Its owner, who gives the id, needs no word of its end. */
export function endPicking(id?: string): boolean {
  const picker = id === undefined || current?.options.id === id ? current : undefined;
  picker?.end(id === undefined ? 'cancelled' : 'waiting');
  return !!picker;
}

export const pickerState = (): PickerState => current?.state() ?? { movedAt: 0, isPaused: false, keys: [] };

export const steerPicker = (key: string, from: string | null): Steered =>
  current?.steer(key, from) ?? { text: '', enters: null, leaves: false };
