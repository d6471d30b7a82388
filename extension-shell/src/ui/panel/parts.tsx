// What the panel's flows share.

import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { call, type Problem } from '../kit/call';
import { Button, Field, Form } from '../kit/controls';
import { t } from '../kit/i18n';
import { Note } from '../kit/layout';
import { useStatus } from '../kit/status';
import { Message } from '../kit/toast';
import { type Asking, ask, type Handle, pick } from './picking';
import { openDashboard } from './task';

const MARK_MS = 1000;

/** One stage of a flow. The keyboard goes on from its heading, unless something in it has taken the focus. */
export function Screen(props: { title: string; beside?: ComponentChildren; children: ComponentChildren }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus({ preventScroll: true });
  });
  return (
    <main class="panel stack">
      <div class="row">
        <h1 ref={heading} class="grow" tabIndex={-1}>
          {props.title}
        </h1>
        {props.beside}
      </div>
      {props.children}
    </main>
  );
}

/** The core's own words for these are meant for agents. */
export function inWords(error: unknown): Error {
  const { code, message } = error as Problem;
  const words: Record<string, string> = {
    restricted_page: t('tabroost cannot work on this page. Go to a web site, and try again.'),
    target_closed: t('The tab was closed.'),
    dialog_open: t('The page is asking you something. Answer it, and try again.'),
    opt_out: t('This page asks programs to stay out, so tabroost leaves it alone.'),
    policy_denied: `${t('Your site rules do not allow this.')} ${message}`,
  };
  return Object.assign(new Error(words[code] ?? message), { code });
}

export const rethrow = (error: unknown): never => {
  throw inWords(error);
};

/** The person's own Stop is one cause of such a refusal. */
function Refusal({ error }: { error: Problem }) {
  const [status, [isResumed, setResumed]] = [useStatus().value, useState(false)];
  if (isResumed || !status) return null;
  if (!status.stopped) return <Fault error={error} />;
  return (
    <div class="note bad" role="alert">
      <p>{t('tabroost is stopped, so it cannot use the page.')}</p>
      <Button onClick={() => call('person.resume').then(() => setResumed(true))}>{t('Resume')}</Button>
    </div>
  );
}

export const Trouble = ({ error }: { error?: unknown }) =>
  (error as Problem)?.code === 'permission_denied' ? <Refusal error={error as Problem} /> : <Fault error={error} />;

const Fault = ({ error }: { error?: unknown }) =>
  error ? (
    <div class="note bad" role="alert">
      <Message text={inWords(error).message} />
      {(error as Error).cause instanceof Error && (
        <details class="message">
          <summary>{t('Technical details')}</summary>
          <p class="quiet">{((error as Error).cause as Error).message}</p>
        </details>
      )}
    </div>
  ) : null;

interface PointerProps extends Omit<Asking, 'signal'> {
  /** Gets null if the person cancels. */
  onPick: (handle: Handle | null) => unknown;
  onError: (error: unknown) => void;
  children?: ComponentChildren;
}

/** Runs the picker while it is shown. The keys work from here too, as the focus cannot be moved into the page. */
export function Pointer({ onPick, onError, children, ...asking }: PointerProps) {
  const [pad, turns, [text, setText]] = [useRef<HTMLDivElement>(null), useRef(Promise.resolve()), useState('')];
  useLayoutEffect(() => {
    const stop = new AbortController();
    pad.current?.focus();
    pick({ ...asking, signal: stop.signal })
      .then((handle) => stop.signal.aborted || onPick(handle))
      .catch((error) => stop.signal.aborted || onError(error));
    return () => stop.abort();
  }, []);
  const onKeyDown = (event: KeyboardEvent) => {
    const { key, ctrlKey, metaKey, altKey } = event;
    if (ctrlKey || metaKey || altKey || !/^(Arrow\w+|Enter|Escape|.)$/u.test(key)) return;
    event.preventDefault();
    if (key === 'Escape') return void onPick(null);
    const steer = () => ask<string>('steer', { tabId: asking.tabId, key }).then(setText, () => {});
    turns.current = turns.current.then(steer);
  };
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys */}
      <div ref={pad} class="pad stack" role="application" aria-label={asking.hint} tabIndex={0} onKeyDown={onKeyDown}>
        <h2>{asking.hint}</h2>
        <dl class="keys quiet">
          <dt>← →</dt>
          <dd>{t('Move, or type what it says')}</dd>
          <dt>↑ ↓</dt>
          <dd>{t('Wider, narrower')}</dd>
          <dt>{t('Enter')}</dt>
          <dd>{t('Pick')}</dd>
        </dl>
        <p class="line pointed" aria-live="polite">
          {text}
        </p>
      </div>
      <div class="row">
        {children}
        <Button onClick={() => onPick(null)}>{t('Cancel')}</Button>
      </div>
    </>
  );
}

/** Outlines elements in the page, for as long as the caller is shown. */
export function useMarks(tabId: number, chosen: Handle[], ignored: Handle[] = []): void {
  const marks = [chosen, ignored].map((all) => all.map(({ token, id }) => ({ token, id })));
  useEffect(() => {
    if (!marks.flat().length) return;
    const mark = ([chosen, ignored]: Handle[][]) => ask('mark', { tabId, chosen, ignored }).catch(() => {});
    const timer = setInterval(mark, MARK_MS, marks);
    mark(marks);
    return () => {
      clearInterval(timer);
      mark([[], []]);
    };
  }, [JSON.stringify(marks)]);
}

interface NamingProps {
  name: string;
  submit: string;
  /** Saves nothing under a name that is taken, unless it `replaces`. */
  save: (name: string, replaces: boolean) => Promise<{ name: string; isTaken: boolean }>;
  onSaved: (name: string) => void;
  beside?: ComponentChildren;
}

export function Naming({ submit, save, onSaved, beside, ...given }: NamingProps) {
  const [[name, setName], [taken, setTaken]] = [useState(given.name), useState<string>()];
  const isTaken = taken === name.trim();
  const onSubmit = async () => {
    if (!name.trim() || name.trim().length > 100) throw new Error(t('Give it a name of up to 100 letters.'));
    const saved = await save(name, isTaken).catch(rethrow);
    if (saved.isTaken) setTaken(saved.name);
    else onSaved(saved.name);
  };
  return (
    <Form submit={isTaken ? t('Replace it') : submit} onSubmit={onSubmit} beside={beside}>
      <Field label={t('Name')} value={name} onChange={setName} required />
      {isTaken && (
        <div class="note warn" role="alert">
          <p>
            {t('A routine has this name already. Choose another, or replace it and keep it as an earlier version.')}
          </p>
        </div>
      )}
    </Form>
  );
}

export function DashboardLink({ route, children }: { route: string; children: string }) {
  const open = (event: Event) => {
    event.preventDefault();
    openDashboard(route);
  };
  return (
    <a class="button primary" href={`dashboard.html${route}`} onClick={open}>
      {children}
    </a>
  );
}

export function SavedRoutine({ name, warning, onDone }: { name: string; warning?: string; onDone: () => void }) {
  return (
    <Screen title={t('Saved')}>
      <Note tone="good">
        <p>{t('“$1” is saved. You can run it, schedule it or change it in the dashboard.', name)}</p>
      </Note>
      {warning && (
        <Note tone="warn">
          <p>{warning}</p>
        </Note>
      )}
      <div class="row">
        <DashboardLink route={`#/routines/${encodeURIComponent(name)}`}>{t('Open the routine')}</DashboardLink>
        <Button onClick={onDone}>{t('Done')}</Button>
      </div>
    </Screen>
  );
}
