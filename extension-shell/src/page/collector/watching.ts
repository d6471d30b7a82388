// What a monitor compares beyond the records: what scrolling brings, where links lead, and what a shop declares.

import type { Offers, Targets } from '../../generated/page-types';
import { linkedData } from './content';
import { elementOf } from './registry';
import { mainScroller } from './scroll';
import { nextFrame } from './waiting';

/** So that what is at the edge of one screen is whole in the next. */
const STEP = 0.9;
/** A screen that is left before it was drawn loads nothing, so a late frame is waited for. */
const FRAME_MS = 1000;

export async function scrollThrough(ms: number): Promise<boolean> {
  const [box, until] = [mainScroller(), performance.now() + ms];
  const [start, end] = [box.scrollTop, box.scrollHeight - box.clientHeight];
  for (let top = start; top < end - 1; ) {
    top = performance.now() < until ? Math.min(top + box.clientHeight * STEP, end) : end;
    box.scrollTo({ top, behavior: 'instant' });
    await nextFrame(FRAME_MS);
  }
  // Observers hear of a scroll only after its frame.
  if (box.scrollTop > start) await nextFrame(FRAME_MS);
  return box.scrollTop > start;
}

export function targetsOf(ids: number[]): Targets {
  const targets: Targets = { links: [], pictures: [], options: [], stamps: [] };
  const whole = (address: string | null) => (address && URL.parse(address, document.baseURI)?.href) ?? '';
  for (const id of ids) {
    const element = elementOf(id);
    const stamp = element?.matches('[href*="#"]') ? element.firstElementChild : null;
    if (element instanceof HTMLSelectElement) {
      const shown = [...element.options].filter((option) => !option.hidden);
      targets.options.push([id, shown.map(({ label, disabled }) => (disabled ? `${label} [disabled]` : label))]);
    } else if (element instanceof HTMLImageElement) {
      // Which of several sizes Chrome loads depends on its cache.
      const address = element.getAttribute('data-src') ?? element.getAttribute('src') ?? element.currentSrc;
      targets.pictures.push([id, whole(address)]);
    } else if (stamp?.hasAttribute('datetime') && stamp.textContent?.trim() === element?.textContent?.trim()) {
      // Pages add and drop a label with the full date as they please, and that would be its name.
      targets.stamps.push([id, (stamp.shadowRoot ?? stamp).textContent ?? '']);
    } else if (element?.getAttribute('href')?.match(/^[^#]/)) {
      targets.links.push([id, whole(element.getAttribute('href'))]);
    }
  }
  return targets;
}

export function offers(): Offers {
  const values = (selector: string) =>
    [...document.querySelectorAll(selector)].flatMap(
      (at) => at.getAttribute('content') ?? at.getAttribute('href') ?? [],
    );
  return {
    scripts: linkedData(),
    prices: values('[itemprop=price],meta[property$=":price:amount"]'),
    availability: values('[itemprop=availability],meta[property$=":availability"]'),
  };
}

export function blank(ids: number[]): void {
  for (const id of ids) (elementOf(id) as HTMLElement | undefined)?.style.setProperty('opacity', '0', 'important');
}
