import { t } from '../../kit/i18n';
import { Heading, Parts } from '../parts/heading';
import { Agents } from './agents';
import { Audit } from './audit';
import { Backup } from './backup';
import { Channels } from './channels';
import { Extras } from './extras';
import { Secrets } from './secrets';
import { Sites } from './sites';

export function SettingsPage({ part = '' }: { part?: string }) {
  const parts = {
    alerts: [t('Where alerts go'), Channels],
    sites: [t('Site rules'), Sites],
    secrets: [t('Secrets'), Secrets],
    browser: [t('This browser'), Extras],
    backup: [t('Backup'), Backup],
    agents: [t('Agents'), Agents],
    audit: [t('Audit trail'), Audit],
  } as const;
  const current = (Object.hasOwn(parts, part) ? part : 'alerts') as keyof typeof parts;
  const Part = parts[current][1];
  return (
    <>
      <Heading title={t('Settings')} />
      <Parts
        label={t('Parts of the settings')}
        base={['settings']}
        parts={Object.entries(parts).map(([key, [title]]) => [key, title])}
        current={current}
      />
      <Part />
    </>
  );
}
