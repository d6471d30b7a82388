// The side panel: it shows the flow that was asked for, or the recording that is under way.

import { useEffect, useState } from 'preact/hooks';
import { refresh, useData } from './kit/call';
import { Button } from './kit/controls';
import { t } from './kit/i18n';
import { mount } from './kit/layout';
import { Begin } from './panel/begin';
import { Collect } from './panel/collect';
import { useDraft } from './panel/draft';
import { Flows } from './panel/flows';
import { SavedRoutine, Screen, Trouble } from './panel/parts';
import { loaded } from './panel/picking';
import { Record } from './panel/record';
import { activeTab, openDashboard, type Task, taskKey } from './panel/task';
import { Watch } from './panel/watch';

const key = taskKey((await chrome.windows.getCurrent()).id as number);

function Home({ error, onStart }: { error: unknown; onStart: (task: Task) => void }) {
  const tab = useData(activeTab, [], 0).value;
  useEffect(() => {
    const events = [chrome.tabs.onActivated, chrome.tabs.onUpdated];
    for (const event of events) event.addListener(refresh);
    return () => {
      for (const event of events) event.removeListener(refresh);
    };
  }, []);
  return (
    <Screen title={t('What would you like to do?')}>
      <Trouble error={error} />
      {tab && <Flows tab={tab} onStart={(flow, tabId) => onStart({ flow, tabId })} />}
      <div class="row">
        <Button onClick={() => openDashboard()}>{t('Open the dashboard')}</Button>
      </div>
    </Screen>
  );
}

function Panel() {
  const [[task, setTask], [saved, setSaved]] = [useState<Task & { id: string }>(), useState<string>()];
  const [{ draft, error, reload }, [isLoading, setLoading]] = [useDraft(), useState(true)];
  const start = async (next: Task) => {
    setLoading(true);
    // A flow tells of a tab that has gone.
    if (!next.from) await loaded(next.tabId).catch(() => {});
    await reload();
    setSaved(undefined);
    setTask({ ...next, id: crypto.randomUUID() });
    setLoading(false);
  };
  useEffect(() => {
    // It is done once, and not again when the panel is next opened.
    const take = (next: unknown) => !!next && chrome.storage.session.remove(key).then(() => start(next as Task));
    chrome.storage.session.onChanged.addListener((changes) => take(changes[key]?.newValue));
    chrome.storage.session.get(key).then((stored) => take(stored[key]) || setLoading(false));
  }, []);
  // Once there is a recording, nothing waits behind it.
  const [isInTheWay, setInTheWay] = useState(false);
  useEffect(() => {
    if (!draft) return setInTheWay(false);
    if (task) setInTheWay(task.flow !== 'record' || !draft.tabs.includes(task.tabId));
    setTask(undefined);
  }, [!!draft, task]);

  const onDone = () => {
    setTask(undefined);
    setSaved(undefined);
  };
  const onSaved = (name: string) => {
    setSaved(name);
    reload();
  };
  if (saved) return <SavedRoutine name={saved} onDone={onDone} />;
  if (draft) return <Record {...{ draft, isInTheWay, reload, onSaved }} />;
  if (isLoading || draft === undefined)
    return (
      <Screen title="tabroost">
        <p class="quiet">{t('Loading…')}</p>
      </Screen>
    );
  if (!task) return <Home error={error} onStart={start} />;
  if (task.flow === 'record') return <Begin key={task.id} {...{ task, onDone }} onBegun={reload} />;
  const Flow = task.flow === 'watch' ? Watch : Collect;
  return <Flow key={task.id} tabId={task.tabId} onDone={onDone} />;
}

mount('tabroost', <Panel />);
