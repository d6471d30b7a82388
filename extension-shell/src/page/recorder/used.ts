// What the core needs to know again an element that an agent is about to use. It has the records already.

import type { UsedFacts } from '../../generated/page-types';
import { elementOf } from '../collector/registry';
import { isControl, roleOf } from '../collector/roles';
import { isSecret } from '../collector/secrets';
import { captionBefore, steadyName } from '../identity/captions';
import { transparentTexts } from '../identity/facts';
import { sight } from '../identity/sighting';
import { controlAt, isCell } from './controls';
import { hintsOf } from './steps';
import { groupOf, subjectOf, wordsOf } from './subject';
import { heldBy } from './values';

export function usedElement(id: number, takesValue: boolean): UsedFacts | null {
  const named = elementOf(id);
  if (!named) return null;
  const isGroup = takesValue && !isControl(roleOf(named));
  const control = takesValue && !named.matches('select') ? controlAt(named) : undefined;
  const element = control ?? (isGroup ? named : subjectOf(named));
  const target = sight(element, { transparent: transparentTexts() }, !!wordsOf(element));
  target.spot.steadyName = steadyName(element);
  const records = { base: 0, moment: 0, patch: '' };
  const choice = /^(radio|option|menuitemradio)$/.test(target.spot.role) ? groupOf(element) : undefined;
  const code = named.matches('[type=radio],[type=checkbox]') ? (named as HTMLInputElement).value : undefined;
  return {
    target: { ...target, records, isValue: takesValue && isCell(element) },
    labelledBy: choice ? choice.labelledBy : target.spot,
    caption: takesValue && !choice ? captionBefore(element) : undefined,
    label: choice?.label ?? (element.getAttribute('name') || element.id),
    hints: takesValue ? hintsOf(element) : undefined,
    held: control && !isSecret(element) ? heldBy(element) : undefined,
    code,
  };
}
