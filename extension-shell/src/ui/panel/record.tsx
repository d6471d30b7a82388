// Record a task: the steps as they happen, and what the person can do about them.

import { useEffect, useRef, useState } from 'preact/hooks';
import { call } from '../kit/call';
import { Button } from '../kit/controls';
import { t } from '../kit/i18n';
import { Dialog, Note, Tag } from '../kit/layout';
import { labelOf } from '../kit/routine';
import { describeStep } from '../kit/steps';
import { attempt, Message, toast } from '../kit/toast';
import type { Draft } from './draft';
import { Naming, Pointer, rethrow, Screen, Trouble } from './parts';
import type { Handle } from './picking';
import { activeTab, bringToFront } from './task';

type Steer = (request: string, args?: object) => Promise<void>;

function Value({ param, steer }: { param: Draft['steps'][number]['params'][number]; steer: Steer }) {
  const { name, secret, isFixed } = param;
  if (secret) return <p class="quiet">{t('A secret. It is not saved, and each run needs it.')}</p>;
  if (typeof param.default !== 'string') return <p class="quiet">{t('Each run needs $1.', labelOf(name))}</p>;
  const option = (fixes: boolean, text: string) => (
    <label>
      <input
        type="radio"
        name={name}
        checked={isFixed === fixes}
        onChange={() => attempt(() => steer('fix', { name, isFixed: fixes }))}
      />
      {text}
    </label>
  );
  return (
    <div class="value" role="radiogroup" aria-label={labelOf(name)}>
      <span class="quiet line">{labelOf(name)}</span>
      {option(false, t('Varies'))}
      {option(true, t('Fixed'))}
    </div>
  );
}

function Steps({ steps, steer }: { steps: Draft['steps']; steer: Steer }) {
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => void list.current?.lastElementChild?.scrollIntoView({ block: 'nearest' }), [steps.length]);
  return (
    <ol ref={list} class="steps" aria-label={t('Steps')} aria-live="polite">
      {steps.map(({ step, params, isEarlier, text }, at) => (
        <li key={at} class={isEarlier ? 'earlier' : undefined}>
          <p>{describeStep(step).replaceAll('[REDACTED]', '••••')}</p>
          {text && <p class="quiet line">{t('Now: $1', text)}</p>}
          {step.action === 'wait' && /\d/.test(step.target?.name ?? '') && (
            <p class="quiet">{t('A run fails if a number in it is another, unless that is one of its values.')}</p>
          )}
          {params.map((param) => (
            <Value key={param.name} {...{ param, steer }} />
          ))}
        </li>
      ))}
    </ol>
  );
}

interface Props {
  draft: Draft;
  /** The person has asked for something else meanwhile. */
  isInTheWay: boolean;
  reload: () => Promise<void>;
  onSaved: (name: string) => void;
}

export function Record({ draft, isInTheWay, reload, onSaved }: Props) {
  const [pointing, setPointing] = useState<{ keeps: boolean; tabId: number }>();
  const [[error, setError], [isDiscarding, setDiscarding]] = [useState<unknown>(), useState(false)];
  const { status, steps, hasSteps, replaces } = draft;
  const [isPaused, hasEnded] = [status === 'paused', status === 'ended'];
  const steer: Steer = async (request, args) => {
    setError(undefined);
    await call(`pointing.recording.${request}`, args).catch(rethrow);
    await reload();
  };
  const point = async (keeps: boolean) => {
    const [active, open] = [await activeTab(), await chrome.tabs.query({})];
    const tabId = [active?.id, ...draft.tabs.toReversed()].find(
      (id) => draft.tabs.includes(id ?? 0) && open.some((tab) => tab.id === id),
    );
    if (tabId) await bringToFront(tabId).then(() => setPointing({ keeps, tabId }));
  };
  const endPointing = (problem?: unknown) => {
    setPointing(undefined);
    setError(problem);
  };
  const onPick = async (handle: Handle | null) => {
    if (handle) await steer('add', { ...pointing, handle });
    endPointing();
  };
  const undo = () => steer('undo').then(() => toast(t('The step is removed. The page stays as it is.')));
  const save = (name: string, replaces: boolean) =>
    call<{ name: string; isTaken: boolean }>('pointing.recording.save', { name, replaces });
  const discard = (
    <Button onClick={() => (hasSteps ? setDiscarding(true) : steer('discard'))}>{t('Throw away')}</Button>
  );
  const tag = <Tag tone={isPaused ? 'warn' : 'bad'}>{isPaused ? t('Paused') : t('Recording')}</Tag>;

  return (
    <Screen title={hasEnded ? t('Save the task') : t('Record a task')} beside={<p role="status">{!hasEnded && tag}</p>}>
      {isInTheWay && (
        <Note tone="warn">
          <p>{t('Save this recording or throw it away before you start something else.')}</p>
        </Note>
      )}
      {hasEnded && draft.wasCutOff && (
        <Note tone="warn">
          <p>{t('The recording ended before you finished it. Check that no step is missing.')}</p>
        </Note>
      )}
      <Steps {...{ steps, steer }} />
      {!hasEnded && !hasSteps && !isPaused && (
        <p class="quiet">{t('Do the task in the page. Each step shows here.')}</p>
      )}
      {isPaused && <p class="quiet">{t('What you do now is left out.')}</p>}
      {hasEnded &&
        draft.warnings.map((warning) => (
          <Note key={warning} tone="warn">
            <Message text={warning} />
          </Note>
        ))}
      <div class="controls stack">
        <Trouble error={error ?? (draft.problem && new Error(draft.problem))} />
        {hasEnded ? (
          <Naming name={replaces ?? ''} submit={t('Save')} {...{ save, onSaved }} beside={discard} />
        ) : pointing ? (
          <Pointer
            tabId={pointing.tabId}
            hint={pointing.keeps ? t('Click the text to keep') : t('Click the text to check')}
            snaps={!pointing.keeps}
            onPick={onPick}
            onError={endPointing}
          />
        ) : (
          <div class="pairs">
            <Button disabled={!hasSteps} onClick={undo}>
              {t('Undo last step')}
            </Button>
            <Button onClick={() => steer('pause', { isPaused: !isPaused })}>
              {isPaused ? t('Go on') : t('Pause')}
            </Button>
            <Button disabled={isPaused} onClick={() => point(true)}>
              {t('Keep a text')}
            </Button>
            <Button disabled={isPaused} onClick={() => point(false)}>
              {t('Check a text')}
            </Button>
            <Button look="primary" onClick={() => steer('finish')}>
              {t('Finish')}
            </Button>
            {discard}
          </div>
        )}
      </div>
      {isDiscarding && (
        <Dialog title={t('Throw this recording away?')} onClose={() => setDiscarding(false)}>
          <div class="row">
            <Button onClick={() => setDiscarding(false)}>{t('Keep it')}</Button>
            <Button look="danger" onClick={() => steer('discard')}>
              {t('Throw it away')}
            </Button>
          </div>
        </Dialog>
      )}
    </Screen>
  );
}
