// The small window that asks about a site.

import { useEffect } from 'preact/hooks';
import { t } from './kit/i18n';
import { Loaded, mount } from './kit/layout';
import { OpenQuestion, useQuestions } from './kit/questions';

function Page() {
  const questions = useQuestions();
  const open = questions.value?.filter(({ allowed }) => allowed === null);
  useEffect(() => void (open?.length === 0 && close()), [open?.length]);
  return (
    <main class="window stack">
      <h1>{t('An agent asks for a site')}</h1>
      <Loaded data={questions}>
        {() => open?.map((question) => <OpenQuestion key={question.id} {...question} />)}
      </Loaded>
    </main>
  );
}

mount(t('tabroost asks you'), <Page />);
