// The three things to start from a page, for the popup and the side panel.

import { t } from '../kit/i18n';
import { Note } from '../kit/layout';
import { attempt } from '../kit/toast';
import { type Flow, flowNames, isUsable } from './task';

const ICONS: Record<Flow, string> = {
  watch: 'M2 12s3.6-7 10-7 10 7 10 7-3.6 7-10 7S2 12 2 12zm7 0a3 3 0 1 0 6 0 3 3 0 0 0-6 0',
  record: 'M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0m6 0a3 3 0 1 0 6 0 3 3 0 0 0-6 0m2 0h2',
  collect: 'M3 5h18v14H3zm0 5h18M3 14.5h18M9 5v14',
};

export function Flows({ tab, onStart }: { tab?: chrome.tabs.Tab; onStart: (flow: Flow, tabId: number) => unknown }) {
  const about: Record<Flow, string> = {
    watch: t('Be told when something changes'),
    record: t('Do it once, and have it repeated'),
    collect: t('Turn a list into a spreadsheet'),
  };
  if (!isUsable(tab))
    return (
      <Note>
        <p>{t('tabroost cannot work on this page. Go to a web site to watch it, record a task or collect data.')}</p>
      </Note>
    );
  return (
    <ul class="plain-list flows">
      {(Object.entries(flowNames()) as [Flow, string][]).map(([flow, name]) => (
        <li key={flow}>
          <button type="button" onClick={() => attempt(() => onStart(flow, tab.id))}>
            <strong>{name}</strong>
            <span class="quiet">{about[flow]}</span>
            <svg viewBox="0 0 24 24" aria-hidden="true">
              <path d={ICONS[flow]} />
            </svg>
          </button>
        </li>
      ))}
    </ul>
  );
}
