// An agent's questions about sites. Only these pages can answer one.

import { useEffect, useState } from 'preact/hooks';
import { call, type Data, useData } from './call';
import { Button } from './controls';
import { t } from './i18n';

export interface Question {
  id: string;
  title: string;
  origin: string;
  allowed: boolean | null;
}

/** A click that was meant for what lay there a moment ago must allow nothing. */
const ARMING_MS = 600;

export const useQuestions = (): Data<Question[]> => useData(() => call<Question[]>('person.approvals'), [], 1000);

export const answer = (id: string, allowed: boolean | null): Promise<unknown> => call('person.answer', { id, allowed });

export function OpenQuestion({ id, title, origin }: Question) {
  const [isArmed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <div class="note warn" role="alert">
      <div class="message">
        <p>
          <strong>{origin}</strong>
        </p>
        <p>{t('$1 asks to use this site as you.', title)}</p>
        <p class="quiet">{t('Your answer holds for this agent until the browser closes.')}</p>
      </div>
      <Button onClick={() => answer(id, false)}>{t('Refuse')}</Button>
      <Button look="primary" disabled={!isArmed} onClick={() => answer(id, true)}>
        {t('Allow')}
      </Button>
    </div>
  );
}
