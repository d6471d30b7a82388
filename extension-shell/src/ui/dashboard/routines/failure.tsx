// Where a run failed and why, and mending it by pointing.

import { useState } from 'preact/hooks';
import { Button } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Note } from '../../kit/layout';
import type { Routine } from '../../kit/routine';
import { describeStep } from '../../kit/steps';
import { Message } from '../../kit/toast';
import { pointAt, purposeOf } from '../../pointing';
import { Picture } from '../parts/picture';
import { link } from '../parts/route';
import { addressOf, defaultsOf, save } from './draft';
import { hasSteps, labelled, replaced, retargeted } from './edits';
import type { Failure } from './runs';
import type { Given } from './value-fields';
import { useVersions } from './versions';

interface Props {
  routine: Routine;
  failure: Failure;
  /** When it failed. */
  at: string;
  /** Its tab, if that was left open. */
  tabId?: number;
  values?: Given;
  goOn?: () => Promise<unknown>;
}

export function FailureCard({
  routine,
  failure: { step: index, reason, acted, pictureId },
  at,
  tabId,
  values,
  goOn,
}: Props) {
  const [isMended, setMended] = useState(false);
  const versions = useVersions(routine.name).value;
  // Its number may be another step's by now.
  const isOutdated = !isMended && (!versions || versions.some(({ replacedAt }) => replacedAt > at));
  const step = isOutdated ? undefined : routine.steps[index];
  const mend = async () => {
    const picked = step && (await pointAt({ tabId, url: addressOf(routine, index) }, purposeOf(step.action)));
    if (!picked) return;
    const target = retargeted(step.target, picked.target, { ...defaultsOf(routine), ...values });
    await save(replaced(routine, [index], { ...step, target, picture: undefined }));
    setMended(true);
  };
  const words = step && describeStep(labelled(step, routine.params));
  const canPoint = step?.target && !acted && !hasSteps(step);
  return (
    <div class="failure">
      <div class="stack">
        <Note tone={isMended ? 'good' : 'bad'}>
          <div class="message">
            <p>
              <strong>
                {isMended
                  ? t('Step $1 is mended: $2', index + 1, words ?? '')
                  : words
                    ? t('It stopped at step $1: $2', index + 1, words)
                    : t('It stopped at step $1.', index + 1)}
              </strong>
            </p>
            {!isMended && <Message text={reason} />}
          </div>
        </Note>
        {acted && <p>{t('The step was done before it failed. Check the site before you run it again.')}</p>}
        {versions && isOutdated && (
          <p class="quiet">{t('The routine has been changed since. Run it again to see how it does now.')}</p>
        )}
        <div class="row">
          {canPoint && !isMended && (
            <Button look="primary" onClick={mend}>
              {t('Point at the right place')}
            </Button>
          )}
          {step && goOn && !acted && !hasSteps(step) && (
            <Button look={isMended ? 'primary' : undefined} onClick={goOn}>
              {t('Go on from this step')}
            </Button>
          )}
          <a href={link('routines', routine.name, 'steps')}>{t('See the steps')}</a>
        </div>
      </div>
      {pictureId && <Picture id={pictureId} label={t('The page when the run stopped')} />}
    </div>
  );
}
