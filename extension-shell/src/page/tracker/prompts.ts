// Chrome's own prompts block the page or wait for ever, and the debugger cannot answer them. So one that an action of
// ours raises is dismissed here and reported. The person's own are left alone.

import type { Prompt } from '../../generated/page-types';
import { type Action, type Asked, causeNow, currentAction, hold, release } from './causes';
import { attempt, type Loose, listen, now, wrap } from './natives';

/** A page that has loaded, and that the core has not asked about after this long, was opened by the person. */
const UNCLAIMED_MS = 1500;
const OWN_SCHEMES = /^(https?|about|blob|data|file|filesystem|javascript|chrome[\w-]*):/;

const later = setTimeout;
let eventName = '';

/** The action is the core's, and not the person's. */
export function claim(action: Action | undefined): void {
  if (!action) return;
  action.isClaimed = true;
  for (const asked of action.undecided.splice(0)) {
    if (!action.dismissed.some((prompt) => JSON.stringify(prompt) === JSON.stringify(asked.prompt)))
      action.dismissed.push(asked.prompt);
    attempt(asked.dismiss);
  }
}

function onAsked(event: Event): void {
  const [action, asked] = [currentAction(), (event as CustomEvent<Asked>).detail];
  const mayBeClaimed = action?.adoptsAll && action.inputAt === undefined;
  if (!action || !(action.isClaimed || mayBeClaimed)) return;
  event.preventDefault();
  action.undecided.push(asked);
  if (action.isClaimed) {
    claim(action);
    return;
  }
  const giveBack = () => {
    if (document.readyState !== 'complete') later(giveBack, UNCLAIMED_MS);
    else later(() => action.undecided.splice(0).map(({ proceed }) => attempt(proceed)), UNCLAIMED_MS);
  };
  giveBack();
}

/** The outermost window of this origin decides, as a hidden frame is part of no action. */
function isTaken(asked: Asked): boolean {
  let outer: Window = window;
  while (outer.frameElement) outer = outer.parent;
  return !outer.dispatchEvent(new CustomEvent(eventName, { detail: asked, cancelable: true }));
}

/** Whether the page may go on to use a permission. */
async function mayUse(name: string): Promise<boolean> {
  const cause = causeNow();
  const task = cause ? hold(cause, '', true, now() + cause.origin.action.limits.answerMs) : undefined;
  const status = await navigator.permissions.query({ name: name as PermissionName }).catch(() => undefined);
  const prompt: Prompt = { kind: 'permission', name };
  return new Promise<boolean>((resolve) => {
    const [proceed, dismiss] = [() => resolve(true), () => resolve(false)];
    if (status?.state !== 'prompt' || !isTaken({ prompt, proceed, dismiss })) proceed();
    release(task);
  });
}

function guard(owner: Loose, method: string, nameOf: (args: Loose[]) => string, refusal: (args: Loose[]) => unknown) {
  wrap(owner, method, (call, args) =>
    currentAction() ? mayUse(nameOf(args)).then((may) => (may ? call() : refusal(args))) : call(),
  );
}

function followPermissions(): void {
  const denial = () => Promise.reject(new DOMException('Permission dismissed', 'NotAllowedError'));
  const noPosition = { code: 1, PERMISSION_DENIED: 1, message: 'User denied Geolocation' };
  const place = globalThis.Geolocation?.prototype;
  guard(
    place,
    'getCurrentPosition',
    () => 'geolocation',
    ([, onError]) => onError?.(noPosition),
  );
  // Its number is needed at once, so the watch begins and is then ended.
  wrap(place, 'watchPosition', (call, [, onError]) => {
    const watch = call();
    const end = () => [navigator.geolocation.clearWatch(watch), onError?.(noPosition)];
    if (currentAction()) mayUse('geolocation').then((may) => may || end());
    return watch;
  });
  const undecided = ([onAnswer]: Loose[]) => {
    onAnswer?.('default');
    return 'default';
  };
  guard(globalThis.Notification, 'requestPermission', () => 'notifications', undecided);
  guard(
    globalThis.MediaDevices?.prototype,
    'getUserMedia',
    ([wanted]) => (wanted?.video ? 'camera' : 'microphone'),
    denial,
  );
  for (const method of ['read', 'readText'])
    guard(globalThis.Clipboard?.prototype, method, () => 'clipboard-read', denial);
}

export const listenForPrompts = () => listen(window, eventName, onAsked, false);

export function followPrompts(name: string): void {
  eventName = name;
  followPermissions();
  wrap(window, 'print', (call) => {
    // Pages tidy up, or close their window, after printing.
    const dismiss = () => ['beforeprint', 'afterprint'].map((type) => dispatchEvent(new Event(type)));
    return isTaken({ prompt: { kind: 'print' }, proceed: call, dismiss }) ? undefined : call();
  });
  let allowed: string | undefined;
  const onNavigate = (event: Loose) => {
    const { url } = event.destination;
    if (OWN_SCHEMES.test(url) || url === allowed || !event.cancelable) return;
    const proceed = () => {
      allowed = url;
      location.href = url;
    };
    if (isTaken({ prompt: { kind: 'app', url }, proceed, dismiss: () => {} })) event.preventDefault();
  };
  const { navigation } = window as Loose;
  if (navigation) listen(navigation, 'navigate', onNavigate, false);
}
