// The small window that opens when the person closes Chrome's debugging bar.

import { useEffect } from 'preact/hooks';
import { call } from './kit/call';
import { Button } from './kit/controls';
import { t } from './kit/i18n';
import { mount } from './kit/layout';
import { useStatus } from './kit/status';

function Page() {
  const isStopped = useStatus().value?.stopped;
  useEffect(() => void (isStopped === false && close()), [isStopped]);
  return (
    <main class="window stack">
      <h1>{t('Your monitors and schedules have stopped')}</h1>
      <p>
        {t(
          "You closed Chrome's debugging bar, which stops all of tabroost's work. Chrome shows that bar whenever tabroost uses a page.",
        )}
      </p>
      <div>
        <Button look="primary" onClick={() => call('person.resume')}>
          {t('Resume')}
        </Button>
      </div>
    </main>
  );
}

mount(t('tabroost is stopped'), <Page />);
