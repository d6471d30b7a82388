// Says whether the code that is running now descends from the current action.

import type { Adoption, Copied, Limits, Prompt } from '../../generated/page-types';
import type { Span } from '../common/work';
import { attempt, currentEvent, epochOffset, now } from './natives';

/** Where a chain of work began. One of unknown origin may be adopted later. */
export interface Origin {
  action: Action;
  caused: boolean;
  at: number;
  byMessage: boolean;
}

export interface Cause {
  origin: Origin;
  /** Milliseconds of timers so far along this chain. */
  waited: number;
  /** The callback or URL of this step, and the step before it, to notice repetition. */
  step?: unknown;
  before?: Cause;
  /** How many frames or idle callbacks in a row have led here. */
  turns?: number;
}

export interface Task {
  cause: Cause;
  /** Empty if it is not worth naming once it is no longer waited for. */
  label: string;
  followed: boolean;
  since: number;
  /** When it stops being waited for, if it has no end of its own. */
  until?: number;
  /** When it will run, if it is a timer that runs once. */
  dueAt?: number;
  /** It is a long way off, or may never come. */
  isRemote?: boolean;
  /** False while its end could make no difference to the page. */
  matters?: () => boolean;
}

/** A prompt of Chrome's that the page has asked for. */
export interface Asked {
  prompt: Prompt;
  proceed(): void;
  dismiss(): void;
}

export class Action {
  readonly tasks = new Set<Task>();
  readonly requests: [Origin | null, string, number][] = [];
  readonly spans: [Origin | null, number, number][] = [];
  readonly root: Cause = { origin: { action: this, caused: true, at: now(), byMessage: false }, waited: 0 };
  activeAt = Number.NEGATIVE_INFINITY;
  /** From the first input until the first report, work of unknown origin is the action's. */
  inputAt: number | undefined;
  /** A message that the action posted to a scheduler, until it has had time to arrive. */
  posted: Cause | undefined;
  adoptsAll = false;
  /** It is the core's. A recorded step is the person's, and so may be the loading of a page. */
  isClaimed = false;
  readonly undecided: Asked[] = [];
  readonly dismissed: Prompt[] = [];
  copied: Copied | undefined;

  constructor(
    public limits: Limits,
    readonly endsAt: number,
  ) {}
}

/** Observers and events such as `toggle` run this soon after the code that triggered them. */
const AFTERMATH_MS = 20;
const ADOPTION_MS = 150;
const MICROTASK_TURNS = 64;
const MAX_RECORDS = 1000;

let action: Action | undefined;
/** The cause of the running callback: null for background work, undefined outside any that we know. */
let running: Cause | null | undefined;
let generation = 0;
let onProgress = () => {};

/** Objects whose events continue the work that used them. */
export const owners = new WeakMap<object, Cause | null>();

export function currentAction(): Action | undefined {
  if (action && now() > action.endsAt) action = undefined;
  return action;
}

export function setAction(next: Action | undefined): void {
  action = next;
}

export function whenWorkEnds(listener: () => void): void {
  onProgress = listener;
}

const live = (cause: Cause | null) => (cause?.origin.action === action ? cause : null);

export function causeNow(): Cause | null {
  const open = currentAction();
  if (!open) return null;
  if (running !== undefined) return live(running);
  const event = currentEvent();
  const target = event?.target;
  const owner = target ? owners.get(target) : undefined;
  if (owner !== undefined) return live(owner);
  const fromPort = target instanceof MessagePort;
  if (fromPort && open.posted) return open.posted;
  const fromPage = !target || target === window || target instanceof Node || fromPort;
  if (!fromPage && !open.adoptsAll) return null;
  const at = now();
  const caused = open.adoptsAll || open.inputAt !== undefined || at - open.activeAt < AFTERMATH_MS;
  return { origin: { action: open, caused, at, byMessage: event?.type === 'message' }, waited: 0 };
}

/**
 * Makes `cause` current for the code about to run. A native `await` cannot be wrapped, so it stays current for a fixed
 * number of microtask turns, which cannot reach into the next task.
 */
export async function enter(cause: Cause | null, start = now()): Promise<void> {
  const open = action;
  running = cause;
  const mine = ++generation;
  for (let turns = MICROTASK_TURNS; turns-- && mine === generation; ) await 0;
  if (mine === generation) running = undefined;
  if (open) attempt(() => noteActivity(open, live(cause)?.origin ?? null, start));
}

export function noteActivity(open: Action, origin: Origin | null, start: number): void {
  if (origin?.caused) open.activeAt = now();
  if (open.spans.length < MAX_RECORDS) open.spans.push([origin, start, now()]);
}

export function noteRequest(cause: Cause | null, url: string, at: number): void {
  if (action && action.requests.length < MAX_RECORDS) action.requests.push([cause?.origin ?? null, url, at]);
}

export function requestsOf(open: Action, caused: boolean): [string, number][] {
  return open.requests.filter(([origin]) => !!origin?.caused === caused).map(([, url, at]) => [url, at]);
}

export function hold(cause: Cause, label: string, followed = true, until?: number): Task {
  const task = { cause, label, followed, until, since: now() };
  cause.origin.action.tasks.add(task);
  return task;
}

export function release(task: Task | undefined): void {
  const origin = task?.cause.origin;
  if (task && origin?.action.tasks.delete(task) && origin.caused && origin.action === action) onProgress();
}

export function repeats(cause: Cause, step: unknown): boolean {
  let link: Cause | undefined = cause;
  for (let hops = 8; link && hops--; link = link.before) if (link.step === step) return true;
  return false;
}

export function adopt(open: Action, { arrivals, messagesNear }: Adoption): void {
  if (!arrivals.length && !messagesNear.length) return;
  const offset = epochOffset();
  const consider = (origin: Origin | null) => {
    if (!origin || origin.caused) return;
    const near = (time: number) => Math.abs(origin.at + offset - time) < ADOPTION_MS;
    origin.caused = arrivals.some(near) || (origin.byMessage && messagesNear.some(near));
  };
  for (const task of open.tasks) consider(task.cause.origin);
  for (const [origin] of open.requests) consider(origin);
}

export function spansOf(open: Action, caused: boolean): Span[] {
  const offset = epochOffset();
  return open.spans
    .filter(([origin]) => !!origin?.caused === caused)
    .map(([, from, to]) => [from + offset, to + offset]);
}
