// A routine's steps, to read and to rearrange.

import { useLayoutEffect, useState } from 'preact/hooks';
import { Button, Choice, Form } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Dialog } from '../../kit/layout';
import type { Step } from '../../kit/routine';
import { describeStep } from '../../kit/steps';
import { toast } from '../../kit/toast';
import { recordFrom } from '../../pointing';
import { Picture } from '../parts/picture';
import type { Draft } from './draft';
import { branchesOf, labelled, moved, type Path, removed } from './edits';
import { StepForm } from './step-form';

interface Editor {
  draft: Draft;
  open: (path: Path, isNew: boolean) => void;
  move: (path: Path, by: -1 | 1) => void;
}

const numberOf = (path: Path) =>
  path.flatMap((part) => (typeof part === 'number' ? [`${part + 1}`] : part === 'else' ? ['b'] : [])).join('.');

function Item({ step, path, editor }: { step: Step; path: Path; editor: Editor }) {
  const [{ routine, set }, number] = [editor.draft, numberOf(path)];
  const discard = () => {
    set(removed(routine, path));
    toast(t('Deleted step $1.', number), async () => set(routine));
  };
  return (
    <li>
      <div class="step" data-path={`${path}`}>
        <span class="number">{number}</span>
        <p class="grow">
          {describeStep(labelled(step, routine.params))}{' '}
          {step.optional && <span class="quiet">{t('(if it is there)')}</span>}
        </p>
        {step.picture && <Picture id={step.picture} label={t('The page at step $1', number)} isThumbnail />}
        <div class="tools">
          <Button look="bare" label={t('Move step $1 up', number)} onClick={() => editor.move(path, -1)}>
            ↑
          </Button>
          <Button look="bare" label={t('Move step $1 down', number)} onClick={() => editor.move(path, 1)}>
            ↓
          </Button>
          <Button look="bare" label={t('Change step $1', number)} onClick={() => editor.open(path, false)}>
            {t('Change')}
          </Button>
          <Button look="bare" label={t('Delete step $1', number)} onClick={discard}>
            {t('Delete')}
          </Button>
        </div>
      </div>
      {branchesOf(step).map((branch) => (
        <div key={branch} class="branch">
          {branch === 'else' && <p class="quiet">{t('Otherwise')}</p>}
          <List steps={step[branch]} base={[...path, branch]} editor={editor} />
          <Button
            look="bare"
            label={
              branch === 'else'
                ? t('Add a step for otherwise, in step $1', number)
                : t('Add a step inside step $1', number)
            }
            onClick={() => editor.open([...path, branch, step[branch]?.length ?? 0], true)}
          >
            + {t('Add a step')}
          </Button>
        </div>
      ))}
    </li>
  );
}

const List = ({ steps = [], base, editor }: { steps?: Step[]; base: Path; editor: Editor }) => (
  <ol class="plain-list">
    {steps.map((step, index) => (
      <Item step={step} path={[...base, index]} editor={editor} />
    ))}
  </ol>
);

function RecordAgain({ draft: { routine, isChanged }, onClose }: { draft: Draft; onClose: () => void }) {
  const [from, setFrom] = useState(`${routine.steps.length}`);
  const steps = routine.steps.map((step, at): [string, string] => [
    `${at}`,
    `${at + 1}. ${describeStep(labelled(step, routine.params))}`,
  ]);
  const start = async () => {
    if (isChanged) throw new Error(t('Save or discard your changes first.'));
    await recordFrom(routine.name, Number(from));
    onClose();
  };
  return (
    <Dialog title={t('Record again from a step')} onClose={onClose}>
      <Form submit={t('Run up to there, then record')} onSubmit={start}>
        <Choice
          label={t('Replace the steps from')}
          value={from}
          onChange={setFrom}
          options={[...steps.slice(1), [`${steps.length}`, t('The end: add more steps')]]}
        />
        <p>
          {t(
            'The steps before it are really done, with their usual values. Then you take over. The routine as it is now stays under Versions.',
          )}
        </p>
      </Form>
    </Dialog>
  );
}

export function Steps({ draft }: { draft: Draft }) {
  const [form, setForm] = useState<{ path: Path; isNew: boolean }>();
  const [lastMove, setLastMove] = useState<{ to: Path; by: number }>();
  const [isRecording, setRecording] = useState(false);
  const editor: Editor = {
    draft,
    open: (path, isNew) => setForm({ path, isNew }),
    move(path, by) {
      const [routine, to] = moved(draft.routine, path, by);
      if (`${to}` === `${path}`) return;
      draft.set(routine);
      setLastMove({ to, by });
    },
  };
  // The focus goes with the step, so that it can be moved again.
  useLayoutEffect(() => {
    if (lastMove)
      document
        .querySelectorAll<HTMLElement>(`[data-path="${lastMove.to}"] .tools button`)
        [lastMove.by < 0 ? 0 : 1]?.focus();
  }, [lastMove]);
  const close = (routine?: Draft['routine']) => {
    if (routine) draft.set(routine);
    setForm(undefined);
  };
  return (
    <>
      <div class="card steps">
        <List steps={draft.routine.steps} base={[]} editor={editor} />
      </div>
      <div class="row">
        <Button onClick={() => editor.open([draft.routine.steps.length], true)}>{t('Add a step')}</Button>
        <Button onClick={() => setRecording(true)}>{t('Record again from a step')}</Button>
        <p class="quiet grow">{t('To put a step inside a loop or a condition, move it there with the arrows.')}</p>
      </div>
      {form && <StepForm routine={draft.routine} {...form} onClose={close} />}
      {isRecording && <RecordAgain draft={draft} onClose={() => setRecording(false)} />}
    </>
  );
}
