// The first page: the three things to try.

import { call } from '../kit/call';
import { t } from '../kit/i18n';
import { Card } from '../kit/layout';
import { StartButton } from './parts/address';
import { Heading } from './parts/heading';
import { link } from './parts/route';

/** For the address without a page: where the person has something, or else this one. */
export async function openFirstPage(): Promise<void> {
  const monitors = await call<unknown[]>('person.monitors').catch(() => []);
  const { routines } = await call<{ routines: unknown[] }>('list_routines').catch(() => ({ routines: [] }));
  if (location.hash.length <= 2)
    location.replace(link(monitors.length ? 'monitors' : routines.length ? 'routines' : 'start'));
}

export function StartPage() {
  const jobs = [
    [
      'watch',
      t('Hear of a change'),
      t(
        'Point at a price, a list or a whole page. tabroost checks it for you, behind your logins too, and alerts you when it changes.',
      ),
    ],
    [
      'record',
      t('Show a task once'),
      t(
        'Fill in a form as you always do. tabroost repeats it with new values, for each row of a spreadsheet, or on a schedule.',
      ),
    ],
    [
      'collect',
      t('Get a list as a table'),
      t('Point at one item. tabroost finds the others on every page, and gives you a spreadsheet.'),
    ],
  ] as const;
  return (
    <>
      <Heading
        title={t('Three things to try')}
        under={<p class="quiet">{t('tabroost works in this browser, as you. It needs no account and no AI.')}</p>}
      />
      <div class="tiles">
        {jobs.map(([job, title, text]) => (
          <Card key={job} title={title}>
            <p>{text}</p>
            <div>
              <StartButton job={job} look="primary" />
            </div>
          </Card>
        ))}
      </div>
      <Card title={t('Good to know')}>
        <ul class="stack points">
          <li>
            {t(
              "You can start each of these from the page that you are on: right-click it, or press tabroost's icon in the toolbar.",
            )}
          </li>
          <li>
            {t(
              "Chrome shows a bar while tabroost uses a page. Cancel on that bar stops all of tabroost's work until you resume it.",
            )}
          </li>
          <li>
            <a href={link('settings', 'alerts')}>{t('Have alerts sent to your desktop, your phone or a chat')}</a>
          </li>
          <li>
            <a href={link('settings', 'agents')}>{t('Connect an AI agent')}</a>
          </li>
        </ul>
      </Card>
    </>
  );
}
