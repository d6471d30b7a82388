// The dashboard's frame: its navigation, what waits for the person, and the page that the address names.

import './dashboard/dashboard.css';
import { useEffect } from 'preact/hooks';
import { AlertsPage } from './dashboard/alerts';
import { MonitorList } from './dashboard/monitors/list';
import { MonitorPage } from './dashboard/monitors/page';
import { link, useRoute } from './dashboard/parts/route';
import { RoutineList } from './dashboard/routines/list';
import { RoutinePage } from './dashboard/routines/page';
import { Schedules } from './dashboard/schedules/page';
import { SettingsPage } from './dashboard/settings/page';
import { openFirstPage, StartPage } from './dashboard/start';
import { call } from './kit/call';
import { Button } from './kit/controls';
import { t } from './kit/i18n';
import { mount, Note } from './kit/layout';
import { OpenQuestion, useQuestions } from './kit/questions';
import { useStatus } from './kit/status';

function Page({ path: [section, id, part] }: { path: string[] }) {
  switch (section) {
    case 'monitors':
      return id ? <MonitorPage key={id} id={id} /> : <MonitorList />;
    case 'routines':
      return id ? <RoutinePage key={id} name={id} part={part} /> : <RoutineList />;
    case 'schedules':
      return <Schedules />;
    case 'alerts':
      return <AlertsPage />;
    case 'settings':
      return <SettingsPage part={id} />;
    default:
      return section ? <StartPage /> : null;
  }
}

function Dashboard() {
  const [{ path }, status, questions] = [useRoute(), useStatus().value, useQuestions().value];
  useEffect(() => void (path.length || openFirstPage()), [path.length]);
  const sections = [
    ['monitors', t('Monitors')],
    ['routines', t('Routines')],
    ['schedules', t('Schedules')],
    ['alerts', t('Alerts')],
    ['settings', t('Settings')],
  ];
  return (
    <>
      <header class="bar">
        <a class="brand" href={link('start')}>
          <img src="icon.png" alt="" width="24" height="24" />
          tabroost
        </a>
        <nav aria-label={t('Main')}>
          {sections.map(([name, title]) => (
            <a key={name} href={link(name)} aria-current={name === path[0] ? 'page' : undefined}>
              {title}
              {name === 'alerts' && !!status?.unreadAlerts && <span class="count">{status.unreadAlerts}</span>}
            </a>
          ))}
        </nav>
      </header>
      <main class="page stack">
        {status?.stopped && (
          <Note tone="bad">
            <p>
              <strong>{t('tabroost is stopped.')}</strong> {t('No monitor, schedule or agent runs until you resume.')}
            </p>
            <Button look="primary" onClick={() => call('person.resume')}>
              {t('Resume')}
            </Button>
          </Note>
        )}
        {questions
          ?.filter(({ allowed }) => allowed === null)
          .map((question) => (
            <OpenQuestion key={question.id} {...question} />
          ))}
        <Page path={path} />
      </main>
    </>
  );
}

mount('tabroost', <Dashboard />);
