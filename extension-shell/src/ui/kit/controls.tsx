// Buttons, forms and fields. Strings only ever become text, so nothing from a page can become markup.

import type { ComponentChildren } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { refresh } from './call';
import { t } from './i18n';
import { attempt, Message } from './toast';

interface ButtonProps {
  children: ComponentChildren;
  onClick: () => unknown;
  look?: 'primary' | 'danger' | 'bare' | 'small';
  /** For a button whose text does not say enough by itself. */
  label?: string;
  disabled?: boolean;
}

/** Takes no second press until its work has ended, and shows that work's problem. */
export function Button({ children, onClick, look, label, disabled }: ButtonProps) {
  const [isBusy, setBusy] = useState(false);
  const press = async () => {
    if (isBusy || disabled) return;
    setBusy(true);
    await attempt(onClick);
    setBusy(false);
  };
  // Not `disabled`, which would drop the keyboard's focus.
  return (
    <button
      type="button"
      class={look}
      aria-label={label}
      title={label}
      aria-disabled={isBusy || disabled}
      aria-busy={isBusy}
      onClick={press}
    >
      {children}
    </button>
  );
}

interface FormProps {
  children?: ComponentChildren;
  /** The main button's text. */
  submit: string;
  onSubmit: () => unknown;
  /** Other buttons. */
  beside?: ComponentChildren;
}

/** Its problem is shown in it, and what was typed stays. */
export function Form({ children, submit, onSubmit, beside }: FormProps) {
  const [state, setState] = useState<{ isBusy?: boolean; problem?: string }>({});
  const send = async (event: Event) => {
    event.preventDefault();
    if (state.isBusy) return;
    setState({ isBusy: true });
    try {
      await onSubmit();
      setState({});
    } catch (error) {
      setState({ problem: (error as Error).message });
    }
    refresh();
  };
  return (
    <form class="stack" onSubmit={send}>
      {children}
      {state.problem && (
        <div class="note bad" role="alert">
          <Message text={state.problem} />
        </div>
      )}
      <div class="row">
        <button type="submit" class="primary" aria-disabled={state.isBusy} aria-busy={state.isBusy}>
          {submit}
        </button>
        {beside}
      </div>
    </form>
  );
}

interface Labelled<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  hint?: string;
}

function Frame({
  id,
  label,
  hint,
  children,
}: {
  id: string;
  label: string;
  hint?: string;
  children: ComponentChildren;
}) {
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children}
      {hint && (
        <p id={`${id}-hint`} class="quiet">
          {hint}
        </p>
      )}
    </div>
  );
}

interface FieldProps extends Labelled<string> {
  type?: 'text' | 'search' | 'number' | 'password' | 'time';
  /** Makes it a text area. */
  rows?: number;
  required?: boolean;
  placeholder?: string;
}

export function Field({ label, value, onChange, hint, type = 'text', rows, ...rest }: FieldProps) {
  const id = useId();
  const onInput = (event: Event) => onChange((event.currentTarget as HTMLInputElement).value);
  const shared = { id, value, onInput, 'aria-describedby': hint && `${id}-hint`, autocomplete: 'off', ...rest };
  return (
    <Frame {...{ id, label, hint }}>
      {rows ? (
        <textarea {...shared} rows={rows} spellcheck={false} />
      ) : (
        <input {...shared} type={type as 'text'} step="any" />
      )}
    </Frame>
  );
}

export function Choice<Value extends string>(props: Labelled<Value> & { options: [Value, string][] }) {
  const [id, { label, value, onChange, hint, options }] = [useId(), props];
  return (
    <Frame {...{ id, label, hint }}>
      <select
        id={id}
        value={value}
        aria-describedby={hint && `${id}-hint`}
        onChange={(event) => onChange(event.currentTarget.value as Value)}
      >
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </Frame>
  );
}

export function Tick({ label, value, onChange, hint }: Labelled<boolean>) {
  return (
    <div>
      <label class="tick">
        <input type="checkbox" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
        {label}
      </label>
      {hint && <p class="quiet">{hint}</p>}
    </div>
  );
}

export function FileButton({
  children,
  accept,
  onFile,
}: {
  children: string;
  accept: string;
  onFile: (file: File) => unknown;
}) {
  const input = useRef<HTMLInputElement>(null);
  const take = async ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const file = currentTarget.files?.[0];
    if (file) await attempt(() => onFile(file));
    // So that the same file can be chosen again.
    currentTarget.value = '';
  };
  return (
    <>
      <button type="button" onClick={() => input.current?.click()}>
        {children}
      </button>
      <input ref={input} type="file" hidden accept={accept} aria-label={children} onChange={take} />
    </>
  );
}

/** The usual values by their words, and a field for any other. */
export function Preset(props: Labelled<string> & { options: [string, string][]; other: string; type?: 'number' }) {
  const { label, value, onChange, hint, options, other, type } = props;
  const [isOther, setOther] = useState(!options.some(([option]) => option === value));
  const choose = (option: string) => {
    setOther(option === 'other');
    if (option !== 'other') onChange(option);
  };
  return (
    <div class="stack">
      <Choice
        label={label}
        value={isOther ? 'other' : value}
        options={[...options, ['other', t('Other…')]]}
        onChange={choose}
      />
      {isOther && <Field label={other} {...{ value, onChange, hint, type }} required />}
    </div>
  );
}

/** A form's values, and the properties that tie a control to one of them. */
export function useValues<Values extends object>(first: Values) {
  const [values, setValues] = useState(first);
  const set = (change: Partial<Values>) => setValues((old) => ({ ...old, ...change }));
  const bind = <Key extends keyof Values>(key: Key) => ({
    value: values[key],
    onChange: (value: Values[Key]) => setValues((old) => ({ ...old, [key]: value })),
  });
  return { values, set, bind };
}
