// When a new monitor checks and alerts. It starts only once a fresh load has shown the same part.

import { useState } from 'preact/hooks';
import { call } from '../kit/call';
import { Button, Choice, Field, Form } from '../kit/controls';
import { t } from '../kit/i18n';
import { rethrow } from './parts';
import { ask } from './picking';

export interface Part {
  url: string;
  selectors: string[];
  ignore: string[];
}

interface Amount {
  value: number;
  currency: string | null;
  context: string;
}

export interface Preview {
  title: string;
  lines: string[];
  lineCount: number;
  /** The one that a monitor would follow, and all that it could. */
  number: Amount | null;
  numbers: Amount[];
  inStock: boolean | null;
  items: number;
}

export interface Started {
  monitorId: string;
  label: string;
  follows?: Amount;
  conditionHolds?: boolean;
}

interface Anew {
  selector: string | null;
  lines: string[];
  isSame: boolean;
}

type When = 'change' | 'below' | 'above' | 'inStock' | 'newItems' | 'contains';

export function amountOf({ value, currency }: Amount): string {
  const digits = { minimumFractionDigits: currency ? 2 : 0, maximumFractionDigits: 10 };
  return `${value.toLocaleString(undefined, digits)} ${currency ?? ''}`.trim();
}

/** Why such an alert could never come. */
function hindrance(when: When, { numbers, inStock, lineCount }: Preview): string | undefined {
  if (when === 'contains' || when === 'newItems') return undefined;
  if (!lineCount) return t('There is no text to watch here. Make the part wider, or point at another.');
  if (when === 'inStock' && inStock === null)
    return t('This part does not say whether it is in stock. Make it wider, or point at the button that buys it.');
  const needsNumber = when === 'below' || when === 'above';
  return needsNumber && !numbers.length ? t('There is no number in this part. Point at the price.') : undefined;
}

interface Props {
  part: Part;
  preview: Preview;
  /** False while the preview is still that of an earlier choice. */
  isCurrent: boolean;
  onStarted: (monitor: Started) => void;
  onCancel: () => void;
}

export function WatchForm({ part, preview, isCurrent, onStarted, onCancel }: Props) {
  const [[when, setWhen], [minutes, setMinutes]] = [useState<When>('change'), useState('60')];
  const [[limit, setLimit], [text, setText], [which, setWhich]] = [useState(''), useState(''), useState('')];
  const [[label, setLabel], [isStarting, setStarting]] = [useState<string>(), useState(false)];
  const [doubt, setDoubt] = useState<Anew & { about: string }>();
  const [about, needsNumber] = [JSON.stringify(part), when === 'below' || when === 'above'];
  const [name, other] = [label ?? preview.title.slice(0, 100), doubt?.about === about ? doubt : undefined];
  const amounts = [...new Map(preview.numbers.map((one) => [`${one.value}`, one]))];
  const followed = amounts.find(([value]) => value === which)?.[1] ?? preview.number ?? preview.numbers[0];

  const start = async () => {
    const why = isCurrent ? hindrance(when, preview) : t('The part has not been read yet. Try again.');
    if (why) throw new Error(why);
    const anew = other ?? (await ask<Anew | null>('previewAnew', { ...part, lines: preview.lines }));
    if (!anew)
      throw new Error(
        t('This part is not there when the page is opened afresh. Point at one that needs no click or search first.'),
      );
    if (!anew.isSame && !other) return setDoubt({ ...anew, about });
    const value = { change: undefined, below: +limit, above: +limit, inStock: true, newItems: true, contains: text };
    const { monitor } = await call<{ monitor: Started }>('monitor_page', {
      action: 'start',
      url: part.url,
      label: name.trim().slice(0, 120) || new URL(part.url).host,
      selector: anew.selector ?? undefined,
      ignore: part.ignore,
      intervalMinutes: +minutes,
      when: when === 'change' ? undefined : { [when]: value[when] },
      number: needsNumber && followed?.value !== preview.number?.value ? followed?.value : undefined,
      notify: await chrome.permissions.contains({ permissions: ['notifications'] }),
    });
    onStarted(monitor);
  };
  const onSubmit = () => {
    setStarting(true);
    return start()
      .catch(rethrow)
      .finally(() => setStarting(false));
  };

  const whens: [When, string][] = [
    ['change', t('Anything changes')],
    ['below', t('The number falls below…')],
    ['above', t('The number rises above…')],
    ['inStock', t('It is back in stock')],
    ['newItems', t('There are new items')],
    ['contains', t('A text appears…')],
  ];
  const intervals: [string, string][] = [
    ['5', t('Every 5 minutes')],
    ['15', t('Every 15 minutes')],
    ['60', t('Every hour')],
    ['360', t('Every 6 hours')],
    ['1440', t('Every day')],
    ['10080', t('Every week')],
  ];
  const count = when === 'newItems' ? t('Items now: $1', preview.items) : undefined;
  return (
    <Form
      submit={other ? t('Watch it anyway') : t('Start watching')}
      onSubmit={onSubmit}
      beside={<Button onClick={onCancel}>{t('Cancel')}</Button>}
    >
      <Choice
        label={t('Tell me when')}
        value={when}
        onChange={setWhen}
        options={whens}
        hint={when === 'change' ? undefined : (hindrance(when, preview) ?? count)}
      />
      {needsNumber && amounts.length > 1 && (
        <Choice
          label={t('Which number')}
          value={`${followed?.value}`}
          onChange={setWhich}
          options={amounts.map(([value, one]) => [value, `${amountOf(one)} · ${one.context.slice(0, 40)}`])}
        />
      )}
      {needsNumber && followed && (
        <Field
          label={when === 'below' ? t('Below') : t('Above')}
          hint={t('It is now $1.', amountOf(followed))}
          type="number"
          value={limit}
          onChange={setLimit}
          required
        />
      )}
      {when === 'contains' && <Field label={t('The text')} value={text} onChange={setText} required />}
      <Choice label={t('Check')} value={minutes} onChange={setMinutes} options={intervals} />
      <Field label={t('Name')} value={name} onChange={setLabel} />
      {other && (
        <div class="note warn" role="alert">
          <p>{t('When the page is opened afresh, this part says something else:')}</p>
          <p class="reading">{other.lines.slice(0, 4).join(' · ') || t('(nothing)')}</p>
        </div>
      )}
      <p class="quiet progress" role="status">
        {isStarting && t('Opening the page a few times, to learn what changes by itself…')}
      </p>
    </Form>
  );
}
