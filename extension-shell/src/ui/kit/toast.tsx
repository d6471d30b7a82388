// What came of the person's last request, at the foot of the page.

import { type Dispatch, type StateUpdater, useEffect, useState } from 'preact/hooks';
import { refresh } from './call';
import { t } from './i18n';
import { plainly } from './plain';

interface Toast {
  text: string;
  isProblem?: boolean;
  undo?: () => Promise<unknown>;
}

const SHOWN_MS = 6000;

let show: Dispatch<StateUpdater<Toast | undefined>> = () => {};

/** One that can be undone stays until it is closed, as a problem does. */
export const toast = (text: string, undo?: Toast['undo']): void => show({ text, undo });
export const showProblem = (error: unknown): void => show({ text: (error as Error).message, isProblem: true });

/** Runs a person's request, says what went wrong if anything did, and shows the new state. */
export async function attempt(work: () => unknown): Promise<void> {
  show((last) => (last?.isProblem ? undefined : last));
  try {
    await work();
  } catch (error) {
    showProblem(error);
  }
  refresh();
}

/** A message of the core's in plain words, with the whole of it for whoever asks. */
export function Message({ text }: { text: string }) {
  const plain = plainly(text);
  return (
    <div class="message">
      <p>{plain}</p>
      {plain !== text && (
        <details>
          <summary>{t('Technical details')}</summary>
          <p class="quiet">{text}</p>
        </details>
      )}
    </div>
  );
}

export function Toasts() {
  const [shown, setShown] = useState<Toast>();
  show = setShown;
  useEffect(() => {
    const timer =
      shown && !shown.isProblem && !shown.undo ? setTimeout(() => setShown(undefined), SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  const undo = (work: () => Promise<unknown>) => {
    setShown(undefined);
    attempt(work);
  };
  return (
    <div role="status" class="toasts">
      {shown && (
        <div class={shown.isProblem ? 'toast bad' : 'toast'}>
          {shown.isProblem ? <Message text={shown.text} /> : <p class="message">{shown.text}</p>}
          {shown.undo && (
            <button type="button" onClick={() => shown.undo && undo(shown.undo)}>
              {t('Undo')}
            </button>
          )}
          <button type="button" class="bare" aria-label={t('Close the message')} onClick={() => setShown(undefined)}>
            ✕
          </button>
        </div>
      )}
    </div>
  );
}
