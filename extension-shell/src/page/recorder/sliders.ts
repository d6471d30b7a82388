// Sliders that are moved with the pointer.

import { lineage } from '../collector/dom';
import { isControl, roleOf } from '../collector/roles';
import { reportText } from './edits';
import { afterwards } from './gestures';
import { heldBy } from './values';

const SLIDERS = '[role=slider],input[type=range]';
const MOST_LEVELS = 4;
const THICKEST_TRACK = 80;

/** The handles on the track that was pressed. */
function slidersNear(hit: Element): Element[] {
  for (const at of [...lineage(hit)].slice(0, MOST_LEVELS)) {
    if (at.matches(SLIDERS)) return [...(at.parentElement?.querySelectorAll(SLIDERS) ?? [at])];
    if (isControl(roleOf(at)) || Math.min(at.clientWidth, at.clientHeight) > THICKEST_TRACK) break;
    const inner = [...at.querySelectorAll(SLIDERS)];
    if (inner.length) return inner;
  }
  return [];
}

/** Call at a press. If that is on a slider, gives what to call at the release, which says whether it was moved. */
export function watchSliders(hit: Element): (() => boolean) | undefined {
  const before = new Map(slidersNear(hit).map((slider) => [slider, heldBy(slider)]));
  const moved = () => [...before].find(([slider, held]) => heldBy(slider) !== held)?.[0];
  if (!before.size) return undefined;
  return () => {
    afterwards(() => {
      const slider = moved();
      if (slider) reportText(slider);
      return !!slider;
    });
    return !!moved() || [...lineage(hit)].some((at) => before.has(at));
  };
}
