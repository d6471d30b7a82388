// The permissions that the extension works without. Only the dashboard asks for them.

import { useData } from '../../kit/call';
import { Button, Tick } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Card, Tag } from '../../kit/layout';
import { attempt } from '../../kit/toast';

type Permission = chrome.runtime.ManifestPermission;

export async function allow(permission: Permission): Promise<void> {
  if (!(await chrome.permissions.request({ permissions: [permission] }))) throw new Error(t('It was not allowed.'));
}

export function Extra({ name }: { name: Permission }) {
  const isAllowed = useData(() => chrome.permissions.contains({ permissions: [name] })).value;
  const [title, use] = ({
    notifications: [t('Notifications'), t("Show a monitor's alerts, and a schedule's failures, on your desktop.")],
    downloads: [t('Downloads'), t('Let a routine name the files that it downloads, and tell an agent where they are.')],
  }[name as string] ?? [name, '']) as string[];
  return (
    <li class="row">
      <div class="grow">
        <strong>{title}</strong>
        <p class="quiet">{use}</p>
      </div>
      {isAllowed ? (
        <Tag tone="good">{t('Allowed')}</Tag>
      ) : (
        <Button label={t('Allow: $1', title)} onClick={() => allow(name)}>
          {t('Allow')}
        </Button>
      )}
    </li>
  );
}

/** Chrome gives an extension only the keys that are free, so these are the real ones. */
function Shortcuts() {
  const commands = useData(() => chrome.commands.getAll()).value?.filter(({ description }) => description) ?? [];
  const change = (
    <Button onClick={() => chrome.tabs.create({ url: 'chrome://extensions/shortcuts' })}>{t('Change keys')}</Button>
  );
  return (
    <Card title={t('Keyboard shortcuts')} beside={change}>
      <ul class="plain-list ruled">
        {commands.map(({ name, description, shortcut }) => (
          <li key={name} class="row">
            <span class="grow">{description}</span>
            <Tag>{shortcut || t('No key')}</Tag>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Extras() {
  const names = (chrome.runtime.getManifest().optional_permissions ?? []) as Permission[];
  // No command changes this setting, so that no agent can.
  const exports = useData(
    async () => (await chrome.storage.local.get('allowSessionExport')).allowSessionExport === true,
  );
  return (
    <>
      <Card title={t('Extras')}>
        <p>{t('All else works without these.')}</p>
        <ul class="plain-list ruled">
          {names.map((name) => (
            <Extra key={name} name={name} />
          ))}
        </ul>
      </Card>
      <Shortcuts />
      <Card title={t('Logins')}>
        {exports.value !== undefined && (
          <Tick
            label={t("Let agents export a site's login")}
            hint={t("An agent can then save a site's cookies to a file. Whoever has that file is logged in as you.")}
            value={exports.value}
            onChange={(allowSessionExport) => attempt(() => chrome.storage.local.set({ allowSessionExport }))}
          />
        )}
      </Card>
    </>
  );
}
