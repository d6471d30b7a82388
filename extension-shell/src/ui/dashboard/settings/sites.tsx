// Which sites agents, routines and monitors may use.

import { call, useData } from '../../kit/call';
import { Button, Field, Form, useValues } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Card, Loaded, Tag } from '../../kit/layout';
import { answer, useQuestions } from '../../kit/questions';
import { toast } from '../../kit/toast';

type Rules = Record<string, string[] | undefined>;

const lists = (): string[][] => [
  ['deny', t('Never'), t('These cannot be opened, read or seen.')],
  ['readOnly', t('Read only'), t('These can be read, but nothing can be clicked or typed.')],
  ['ask', t('Ask me first'), t('Each agent needs your approval for these.')],
  ['allow', t('Only these'), t('If you list any, all other sites are blocked.')],
];

function RulesForm({ rules }: { rules: Rules }) {
  const { values, bind } = useValues(
    Object.fromEntries(lists().map(([name]) => [name, rules[name]?.join('\n') ?? ''])),
  );
  const save = async () => {
    const split = Object.entries(values).map(([name, text]) => [name, text.split(/[\s,]+/).filter(Boolean)]);
    await call('person.setSiteRules', Object.fromEntries(split));
    toast(t('The site rules are saved.'));
  };
  return (
    <Form submit={t('Save rules')} onSubmit={save}>
      <p>
        {t(
          'They hold for agents, routines and monitors. Write one site on each line, such as bank.example or *.bank.example.',
        )}
      </p>
      <div class="fields pairs">
        {lists().map(([name, label, hint]) => (
          <Field key={name} label={label} hint={hint} rows={3} {...bind(name)} />
        ))}
      </div>
    </Form>
  );
}

export function Sites() {
  const standing = useData(() => call<{ dashboard: Rules; files: [string, Rules][] }>('person.siteRules'));
  const answered = useQuestions().value?.filter(({ allowed }) => allowed !== null) ?? [];
  return (
    <Loaded data={standing}>
      {({ dashboard, files }) => (
        <>
          <Card title={t('Your rules')}>
            <RulesForm rules={dashboard} />
          </Card>
          {files.map(([file, rules]) => (
            <Card key={file} title={t('Rules in a policy file')}>
              <p class="quiet">{t('These hold too, and the stricter rule wins. Change them in $1.', file)}</p>
              {lists().map(
                ([name, label]) => !!rules[name]?.length && <p key={name}>{`${label}: ${rules[name]?.join(', ')}`}</p>,
              )}
            </Card>
          ))}
          {answered.length > 0 && (
            <Card title={t('Your answers since the browser started')}>
              <ul class="plain-list ruled">
                {answered.map(({ id, origin, title, allowed }) => (
                  <li key={id} class="row">
                    <span class="grow">
                      {origin} <span class="quiet">{title}</span>
                    </span>
                    <Tag tone={allowed ? 'good' : 'bad'}>{allowed ? t('Allowed') : t('Refused')}</Tag>
                    <Button look="small" onClick={() => answer(id, null)}>
                      {t('Forget')}
                    </Button>
                  </li>
                ))}
              </ul>
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}
