// Passwords that routines and agents use by name. A value is never shown again.

import { useState } from 'preact/hooks';
import { call, useData } from '../../kit/call';
import { Button, Field, Form, Tick, useValues } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Card, Dialog, Loaded } from '../../kit/layout';
import { useStatus } from '../../kit/status';
import { toast } from '../../kit/toast';
import { NeedsHost } from './host';

interface Secret {
  name: string;
  origins: string[];
}

function SecretForm({ secret, names, onClose }: { secret: Secret; names: string[]; onClose: () => void }) {
  const { values, bind } = useValues({
    name: secret.name,
    sites: secret.origins.join(', '),
    value: '',
    isCodeKey: false,
  });
  const save = async () => {
    const [{ sites, ...rest }, name] = [values, values.name.trim()];
    if (!secret.name && names.includes(name))
      throw new Error(t('Another has the name $1. Choose a different one.', name));
    await call('person.setSecret', { ...rest, name, origins: sites.split(/[\s,]+/).filter(Boolean) });
    toast(t('Stored $1.', name));
    onClose();
  };
  return (
    <Dialog title={secret.name ? t('Replace $1', secret.name) : t('Add a secret')} onClose={onClose}>
      <Form submit={t('Store it')} onSubmit={save}>
        {!secret.name && (
          <Field label={t('Name')} {...bind('name')} hint={t('One word, such as shop-password.')} required />
        )}
        <Field
          label={t('Site')}
          {...bind('sites')}
          hint={t('The address of the login page. It is typed on no other site.')}
          required
        />
        <Field label={t('Password or key')} type="password" {...bind('value')} required />
        <Tick label={t("It is an authenticator app's key: type its current code")} {...bind('isCodeKey')} />
      </Form>
    </Dialog>
  );
}

export function Secrets() {
  const [secrets, hasHost] = [useData(() => call<Secret[]>('person.secrets')), useStatus().value?.hostConnected];
  const [edited, setEdited] = useState<Secret>();
  const discard = async (name: string) => {
    await call('person.removeSecret', { name });
    toast(t('Deleted $1.', name), () => call('person.undoRemoveSecret', { name }));
  };
  const row = (secret: Secret) => (
    <li key={secret.name} class="row">
      <div class="grow">
        <strong>{secret.name}</strong>
        <p class="quiet">{secret.origins.join(', ')}</p>
      </div>
      <Button look="small" onClick={() => setEdited(secret)}>
        {t('Replace')}
      </Button>
      <Button look="small" onClick={() => discard(secret.name)}>
        {t('Delete')}
      </Button>
    </li>
  );
  return (
    <Card
      title={t('Stored secrets')}
      beside={
        hasHost && (
          <Button look="primary" onClick={() => setEdited({ name: '', origins: [] })}>
            {t('Add a secret')}
          </Button>
        )
      }
    >
      <p>
        {t('A schedule or an agent can type a stored password without seeing it, and only on the site that you name.')}
      </p>
      {hasHost === false && (
        <NeedsHost what={t("Storing a secret needs the tabroost program, which puts it in your system's keychain.")} />
      )}
      {hasHost && (
        <Loaded data={secrets}>
          {(all) =>
            all.length ? (
              <ul class="plain-list ruled">{all.map(row)}</ul>
            ) : (
              <p class="quiet">{t('None is stored yet.')}</p>
            )
          }
        </Loaded>
      )}
      {edited && (
        <SecretForm
          secret={edited}
          names={secrets.value?.map(({ name }) => name) ?? []}
          onClose={() => setEdited(undefined)}
        />
      )}
    </Card>
  );
}
