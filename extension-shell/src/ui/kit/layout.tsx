// The parts that every page is made of.

import { type ComponentChildren, render } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { type Data, refresh } from './call';
import { t } from './i18n';
import { Message, Toasts } from './toast';

export function mount(title: string, page: ComponentChildren): void {
  document.title = title;
  // A translation names its own language here.
  document.documentElement.lang = t('en');
  render(
    <>
      {page}
      <Toasts />
    </>,
    document.body,
  );
}

export type Tone = 'good' | 'bad' | 'warn' | 'plain';

export const Tag = ({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }) => (
  <span class={`tag ${tone}`}>{children}</span>
);

export const Note = ({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }) => (
  <div class={`note ${tone}`}>{children}</div>
);

export function Card({
  title,
  beside,
  children,
}: {
  title: string;
  beside?: ComponentChildren;
  children?: ComponentChildren;
}) {
  return (
    <section class="card stack">
      <div class="row">
        <h2 class="grow">{title}</h2>
        {beside}
      </div>
      {children}
    </section>
  );
}

/** Says what would be here, and how to get it. */
export const Empty = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <div class="empty stack">
    <h2>{title}</h2>
    {children}
  </div>
);

export function Loaded<Value>({
  data,
  children,
}: {
  data: Data<Value>;
  children: (value: Value) => ComponentChildren;
}) {
  return (
    <>
      {data.error && (
        <Note tone="bad">
          <Message text={data.error.message} />
          <button type="button" onClick={refresh}>
            {t('Try again')}
          </button>
        </Note>
      )}
      {data.value !== undefined ? children(data.value) : !data.error && <p class="quiet loading">{t('Loading…')}</p>}
    </>
  );
}

/** Modal while it is rendered. */
export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}) {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const [element, opener] = [dialog.current, document.activeElement as HTMLElement];
    element?.showModal();
    return () => {
      element?.close();
      opener?.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onCancel={onClose}>
      <div class="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
      <button type="button" class="bare close" aria-label={t('Close')} onClick={onClose}>
        ✕
      </button>
    </dialog>
  );
}
