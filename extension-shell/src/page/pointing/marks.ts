// Outlines what the side panel is about. They go by themselves unless it renews them.

import { openLayer } from '../collector/overlay';
import { elementOf } from '../collector/registry';
import { boxAround, COLORS } from './layer';

const SHOWN_MS = 2500;
const MOST = 200;

let erase: (() => void) | undefined;

export function markElements(chosen: number[], ignored: number[]): void {
  erase?.();
  if (!chosen.length && !ignored.length) return;
  const [host, inside] = openLayer('position:fixed;inset:0;pointer-events:none;');
  const boxes = (ids: number[], color: string) =>
    ids
      .slice(0, MOST)
      .flatMap((id) => elementOf(id) ?? [])
      .map((element) => boxAround(element, color));
  const draw = () => inside.replaceChildren(...boxes(chosen, COLORS.chosen), ...boxes(ignored, COLORS.ignored));
  const listening = new AbortController();
  const timer = setTimeout(() => erase?.(), SHOWN_MS);
  erase = () => {
    clearTimeout(timer);
    listening.abort();
    host.remove();
  };
  for (const type of ['scroll', 'resize']) addEventListener(type, draw, { capture: true, signal: listening.signal });
  draw();
}
