// Runs in an isolated world of every frame. It collects facts for the core and acts on its orders.
// It decides only what cannot wait for the core, or must not leave the page: see `fillIfPlain`, the guard and secrets.

import type { CollectorFunctions, Limits, ReadOptions, WaitOptions } from '../../generated/page-types';
import { toJson } from '../common/json';
import { eventNames } from '../common/work';
import { compareMarkup, pasteMarkup, selectPart } from '../identity/editing';
import { notices } from '../identity/notices';
import { examine, holdersOf, locatorsFor, scrollLists, shownValueOf, survey } from '../identity/survey';
import { matchingAlone, pathOf, pickedFacts } from '../pointing/facts';
import { markElements } from '../pointing/marks';
import { endPicking, pickElements, pickerState, steerPicker } from '../pointing/picker';
import { agentGoesOn, recorderMethods, resumeRecording, setAgentActs, setLimits } from '../recorder';
import { usedElement } from '../recorder/used';
import { aim, aimThrough, reveal } from './aim';
import { awaitInput, inputOnItsWay, stopAwaitingInput } from './arrival';
import { calendarOf, confirmOf, periodsOf } from './calendar';
import { standsForAll } from './captions';
import { changes, observe, onMutation } from './changes';
import {
  countRows,
  hasRoomBelow,
  linkedData,
  mayHideRows,
  readContent,
  scrolledAround,
  scrollRows,
  selectorsOf,
} from './content';
import { isElement, shadowOf } from './dom';
import { gripOf, tookDrop } from './dragging';
import { copy, paste } from './editors';
import { scrollToFading, visitFading } from './fading';
import {
  chooseOptions,
  commit,
  controlOf,
  fieldOf,
  focusField,
  insertSecret,
  inspectField,
  leave,
  lookAround,
  nearValue,
  pick,
  refocus,
} from './fields';
import { keepFocus, listenForFocus } from './focus';
import { type Point, pointInFrame, viewport } from './geometry';
import { attachFiles, fireDrag, gotFiles, pasteOffer, watchInput } from './giving';
import { drift, guardKeys, hasMissed, landing, listenForInput, takesInput } from './guard';
import { listenForInternals } from './internals';
import { allLinks } from './links';
import { forgetAnswers, once } from './once';
import { cellOrSuccessor, editorOver, filterOf, optionsOf, placeOfCell, scrollOptions, suggestionsOf } from './options';
import { drawLabels, eraseLabels } from './overlay';
import { releasePane, stretchPane } from './pane';
import { learn, learnFrame, noteListener, noteShadowAttached, takeHosts } from './probe';
import { hostsAfterRead, optsOut, read, waitAndRead } from './read';
import { elementOf, entryOf, ordinalOf } from './registry';
import { awaitScroll, scrollBy } from './scroll';
import { atOrdinal, atPoint, controlNamedBy, describeElement, focused, inView, narrowTo, query } from './search';
import { isSecret, listenForSecrets, passwords, retellSecrets, tellSecrets } from './secrets';
import { selectText } from './selection';
import { listenForInvalid } from './unlisted';
import { shownText, unveil, veil } from './veil';
import { vitals, watchVitals } from './vitals';
import { firstOf, lacksFrames, nextFrame } from './waiting';
import { hasUnsent } from './walk';
import { blank, offers, scrollThrough, targetsOf } from './watching';
import { ask, claim, connect, end, oweFrame, touch, waitForWork } from './work';

/** For what changes the page without an input event. */
const asAction =
  <Args extends unknown[], Result>(act: (...args: Args) => Result) =>
  (...args: Args): Result => {
    touch();
    agentGoesOn();
    return act(...args);
  };

const scrolling = <Args extends unknown[], Result>(act: (...args: Args) => Result) =>
  asAction((...args: Args) => {
    oweFrame();
    return act(...args);
  });

const methods = {
  ...recorderMethods,
  ...{ compareMarkup, examine, holdersOf, locatorsFor, notices, shownValueOf, survey },
  ...{ pasteMarkup: asAction(pasteMarkup), scrollLists: scrolling(scrollLists), selectPart: asAction(selectPart) },
  ...{ drawLabels, eraseLabels, releasePane, stretchPane, vitals },
  ...{ endPicking, markElements, matchingAlone, pathOf, pickedFacts, pickElements, pickerState, steerPicker },
  ...{ allLinks, countRows, hasRoomBelow, linkedData, mayHideRows, readContent, scrolledAround, selectorsOf },
  ...{ calendarOf, controlNamedBy, drift, editorOver, filterOf, lookAround, periodsOf },
  ...{ cellOrSuccessor, confirmOf, placeOfCell },
  ...{ retellSecrets, shownText, tellSecrets, unveil, veil },
  ...{ awaitScroll, gotFiles, gripOf, tookDrop, watchInput },
  showsCalendar: (id: number) => !!calendarOf(id),
  standsForAll,
  ...{ blank, offers, targetsOf },
  ...{ awaitInput, stopAwaitingInput },
  aim,
  aimThrough,
  atOrdinal,
  atPoint,
  describeElement,
  focused,
  forgetAnswers,
  inView,
  inspectField,
  insertSecret,
  isHeadless: () => navigator.userAgent.includes('Headless'),
  origin: () => self.origin,
  passwords,
  keepFocus,
  lacksFrames,
  landing,
  learn,
  learnFrame,
  narrowTo,
  nextFrame,
  optionsOf,
  optsOut,
  query,
  suggestionsOf,
  takesInput,
  touch,
  usedElement,
  viewport,
  visitFading,
  waitForWork(options: WaitOptions) {
    claim();
    return waitForWork(options);
  },
  readyState: () => document.readyState,
  render: () => void document.documentElement?.getBoundingClientRect(),
  signal: (name: string) => void dispatchEvent(new Event(name)),
  pulse() {
    observe();
    return { changes: changes.count, readyState: document.readyState };
  },
  workSoFar: () => ask({ arrivals: [], messagesNear: [] }) ?? {},
  placeInFrame: (id: number, fractions: Point[]) =>
    fractions.map((at) => pointInFrame(elementOf(id) as HTMLElement, at)),
  end() {
    landing();
    end();
    setAgentActs(false);
  },
  attachFiles: asAction(attachFiles),
  chooseOptions: asAction(chooseOptions),
  commit: asAction(commit),
  copy: (id: number) => copy(fieldOf(id)),
  fireDrag: asAction(fireDrag),
  leave: asAction(leave),
  pasteOffer: asAction(pasteOffer),
  selectText: scrolling(selectText),
  paste: asAction((id: number, text: string, asMarkup: boolean) => paste(fieldOf(id), text, asMarkup)),
  refocus: asAction(refocus),
  scrollOptions: scrolling(scrollOptions),
  async fillIfPlain(id: number, text: string) {
    const isUnchanged = () => !changes.dirty.size && !changes.everything && !hasUnsent();
    agentGoesOn();
    if (!isUnchanged()) return null;
    const facts = await aim({ id, align: null, rescroll: false, keyboard: true, guard: false });
    if (!facts?.point || !facts.enabled || !facts.editable || facts.inert || !isUnchanged()) return null;
    const isPlain = facts.field?.kind === 'line' && !facts.field.hasList && !facts.field.parts.length;
    const field = isPlain && focusField(id, true);
    if (!field || !isUnchanged()) return null;
    touch();
    document.execCommand('insertText', false, text);
    return facts.field;
  },
  nearValue: asAction(nearValue),
  pick: asAction(pick),
  reveal: scrolling(reveal),
  scrollRows: scrolling(scrollRows),
  scrollThrough: scrolling(scrollThrough),
  scrollToFading: scrolling(scrollToFading),
  scrollBy: scrolling(scrollBy),
  focus: asAction((id: number, select: boolean) => {
    const field = focusField(id, select);
    if (field) guardKeys(field);
    return !!field;
  }),
  waitForChange: (ms: number) => firstOf(ms, onMutation),
} satisfies Omit<CollectorFunctions, 'read' | 'waitAndRead'>;

const kept = new Map<number, object>();
let keptCount = 0;

async function call(method: keyof CollectorFunctions, ...args: unknown[]): Promise<string> {
  if (inputOnItsWay() && method !== 'stopAwaitingInput') await inputOnItsWay();
  if (method === 'read') return read(args[0] as ReadOptions);
  if (method === 'waitAndRead') return waitAndRead(...(args as Parameters<typeof waitAndRead>));
  return toJson(await (methods[method] as (...given: unknown[]) => unknown)(...args));
}

/** Answers each on a line of its own. News of input that missed goes out at once, as it would be lost if the page left. */
async function callAll(calls: Parameters<typeof call>[]): Promise<string> {
  const answers: string[] = [];
  let isMoot = false;
  for (const each of calls) {
    const endsMiss: boolean = each[0] === 'landing' && hasMissed();
    answers.push(isMoot ? '!"the input missed"' : await call(...each).catch((error) => `!${toJson(String(error))}`));
    isMoot ||= endsMiss;
  }
  return answers.join('\n');
}

const collector = {
  call,
  callAll,
  once,
  // These hand out objects, not JSON.
  element: elementOf,
  field: (id: number) => controlOf(elementOf(id) as Element),
  hosts: takeHosts,
  hostsAfterRead,
  takeKept(id: number) {
    const object = kept.get(id);
    kept.delete(id);
    return object;
  },
  // For our other scripts in this world.
  keep(object: object) {
    kept.set(++keptCount, object);
    return keptCount;
  },
  isSecret,
  ordinal: (element: Element) => ordinalOf(entryOf(element)),
  shadowOf,
};

/** The global `tabroost` of the isolated world. */
export type Collector = typeof collector;

export function install(channel: string, limits: Limits): void {
  if (Object.hasOwn(globalThis, 'tabroost')) return;
  Object.defineProperty(globalThis, 'tabroost', { value: collector });
  connect(channel);
  setLimits(limits);
  watchVitals();
  const onShadow = (event: Event) => {
    const [host] = event.composedPath();
    if (host instanceof Node && isElement(host)) noteShadowAttached(host);
  };
  const onScroll = () => {
    changes.scrolledAt = performance.now();
  };
  const onResize = () => {
    changes.everything = true;
  };
  const subscribe = () => {
    listenForInput();
    listenForFocus();
    listenForInvalid();
    listenForInternals(eventNames(channel));
    listenForSecrets();
    resumeRecording();
    addEventListener(eventNames(channel).shadow, onShadow, true);
    addEventListener(eventNames(channel).listener, noteListener, true);
    addEventListener('scroll', onScroll, { capture: true, passive: true });
    addEventListener('resize', onResize);
  };
  subscribe();
  // document.open() removes every listener.
  new MutationObserver(subscribe).observe(document, { childList: true });
}
