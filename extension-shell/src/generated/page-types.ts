// @generated from the declarations that ext-wasm/page/src/scripts/mod.rs describes

type Awaitable<T> = T | Promise<T>;

/**
 * Work of unknown origin that the core has reason to count as the action's.
 */
export type Adoption = {
/**
 * When a script or response arrived that the action asked for unseen. What it runs starts without a known cause.
 */
arrivals: Array<number>,
/**
 * When the action last ran in other frames, which may then have posted a message here.
 */
messagesNear: Array<number>, };

/**
 * What the collector found at the element, or at a frame around it.
 */
export type Aim = { visible: boolean, enabled: boolean, editable: boolean, inert: boolean, motion: Motion, point?: [number, number], coveredBy?: string,
/**
 * What is at the point is a frame.
 */
hitsFrame: boolean,
/**
 * The address of the link at the point, and whether that opens in another tab.
 */
leadsTo?: string, opensTab: boolean,
/**
 * A press takes the focus from a field that has yet to commit what was typed into it.
 */
endsEdit: boolean, scrolled: boolean, viewport: [number, number],
/**
 * The element as a form field, if it is wanted for the keyboard.
 */
field: Field | null, };

export type AimOptions = { id: number,
/**
 * Where to scroll the element if it cannot be hit where it is.
 */
align: ScrollLogicalPosition | null,
/**
 * Scroll first in any case: something in an outer frame was in the way.
 */
rescroll: boolean,
/**
 * For the keyboard, a field's own placeholder or icon is no obstacle.
 */
keyboard: boolean,
/**
 * Check the hit again as the press lands.
 */
guard: boolean, };

/**
 * Where a value may be, if it is not in its field.
 */
export type Around = { field: Field,
/**
 * The texts within the control's frame, such as tags or the chosen option.
 */
shown: Array<string>,
/**
 * The next text fields.
 */
following: Array<Field>,
/**
 * The end of its text is a selected suggestion.
 */
completes: boolean, };

export type AxeRun = { version: string,
/**
 * The ids of rules.
 */
passed: Array<string>, undecided: Array<string>, violations: Array<Violation>, };

/**
 * What hidden neighbours, which the mirror lacks, tell of an element's ancestors. The page collects it.
 */
export type Boxes = {
/**
 * Those that are one of several of the same make, nearest first.
 */
cards: Array<number>,
/**
 * The one whose neighbour hides the same element.
 */
repeated?: number, };

export type Calendar = {
/**
 * All that it says besides its days.
 */
heading: string, days: Array<CalendarDay>, previous: number | null, next: number | null,
/**
 * What holds it, if it is part of the page and no field's pop-up.
 */
ownBox: number | null, };

export type CalendarDay = { id: number, number: number,
/**
 * Its whole date, if the page gives that.
 */
label: string, isSelected: boolean, isInView: boolean, };

export type Choice = { id: number, value: string, label: string,
/**
 * The first line that it shows. Its label may add a description or a state.
 */
title: string, selected: boolean, disabled: boolean,
/**
 * A menu's item, which does something and leaves no value.
 */
isCommand: boolean,
/**
 * It is ticked or not by itself, so `selected` is no mere highlight.
 */
toggles: boolean, };

export type Content = { url: string, title: string, nodes: unknown[][], cut: boolean, view: number[], };

export type ContentOptions = {
/**
 * Only this element.
 */
root: number | null,
/**
 * Flag the elements that match this selector.
 */
mark: string | null, boxes: boolean, mostNodes: number, };

/**
 * What the page put on the clipboard.
 */
export type Copied = { text: string,
/**
 * The words around the control that was used, which may say that it is a secret.
 */
around: string, };

/**
 * What the collector says of its document with each read.
 */
export type DocumentFacts = {
/**
 * Names the document for as long as its collector lives.
 */
token: string, version: number, ordinals: number, url: string, title: string, readyState: string,
/**
 * The page asks agents to stay out.
 */
optOut: boolean, takesInput: boolean,
/**
 * The collector's listeners run, as they do not in a sandbox without scripts.
 */
seesInput: boolean,
/**
 * Chrome's viewer shows a PDF here.
 */
isPdf: boolean, probe: Wants,
/**
 * While an action is being followed.
 */
unlisted: Unlisted | null, };

export type Dom = { snapshot: unknown,
/**
 * Of the whole page, however deep the snapshot is.
 */
figures: unknown, };

export type Editor = { kind: EditorKind,
/**
 * What it shows, line by line. That of a drawn one only tells whether it has changed.
 */
text: string, hasFocus: boolean,
/**
 * Shortcuts take the Command key.
 */
isApple: boolean, };

export type EditorKind = "rich" | "code" | "drawn" | "terminal";

/**
 * An element, by the debugger's id for it.
 */
export type ElementHandle = Element;

/**
 * An element and its ancestors, as far as the root of its document or its shadow tree.
 */
export type ElementPath = {
/**
 * The element first.
 */
levels: Array<PathLevel>, host: number | null, };

/**
 * What the page adds to the mirror's facts about a candidate.
 */
export type Examination = { icon: string, address: string, boxes?: Boxes, visible: boolean, offPage: boolean, field: Field | null, ordinal: number, };

export type Extent = {
/**
 * By ARIA; -1 means that the page itself does not know.
 */
declaredRows: number | null, declaredItems: number | null, itemsHeight: number, roomHeight: number, };

export type Extras = { value?: string, level?: number, url?: string,
/**
 * The kind of an input whose role does not tell it.
 */
type?: string, options?: Array<string>,
/**
 * The debugger's id of the frame that this element holds.
 */
frame?: string,
/**
 * The name of an element that has no line of its own.
 */
label?: string,
/**
 * Chrome's message on a field that is not valid.
 */
error?: string,
/**
 * What its tooltip or its icon's class suggests, if it may have no name.
 */
hint?: string,
/**
 * Its name without what sliders and icons add to it, if they do.
 */
brief?: string, };

export type FeedItem = { id: string, title: string, link: string, text: string, };

export type FetchOptions = RequestInit;

export type Field = { kind: FieldKind, role: string, secret: boolean,
/**
 * Empty for a secret, of which only the length is known.
 */
value: string, length: number,
/**
 * The length without spaces and punctuation, which a mask may add.
 */
letters: number, maxLength: number | null, placeholder: string, disabled: boolean, readonly: boolean, checked: boolean, mixed: boolean, expanded: boolean, multiple: boolean, inputType: string,
/**
 * It offers options as one types.
 */
hasList: boolean,
/**
 * It keeps the browser's suggestions away, so it may turn out to have its own.
 */
maySuggest: boolean, tagging: Tagging,
/**
 * It says that it can open something, such as a calendar.
 */
hasPopup: boolean,
/**
 * It is part of a search, where to choose an option is to leave the page.
 */
isSearch: boolean,
/**
 * The segments of a group, or the small boxes of a row from this one on.
 */
parts: Array<number>, range: FieldRange | null, editor: Editor | null,
/**
 * The widget that is shown in place of a hidden select.
 */
face: number | null,
/**
 * The dropdown that a text field is only a part of.
 */
holder: number | null, isRendered: boolean, };

export type FieldKind = "line" | "lines" | "picker" | "checkbox" | "radio" | "radios" | "select" | "dropdown" | "slider" | "segments" | "cell" | "file" | "other";

export type FieldRange = { now: number | null, min: number | null, max: number | null, };

/**
 * What an input or a picker asks for.
 */
export type FilesWanted = { takesSeveral: boolean, takesFolder: boolean, };

/**
 * An element as the collector reports it.
 */
export type Found = { id: number,
/**
 * Nearest first.
 */
ancestors: Array<number>, tag: string, visible: boolean, };

export type Heading = { level: number, text: string, };

/**
 * JSON that a script gives as text.
 */
export type JsonText<T> = string & { parsed?: T };

/**
 * What the guard saw of the input.
 */
export type Landing = { landed: boolean,
/**
 * The element that would have had the input.
 */
stoppedAt?: string | null,
/**
 * A button went down, and has not come up.
 */
isHeld?: boolean, };

export type Limits = {
/**
 * The longest single timer.
 */
timerMs: number,
/**
 * The most waiting along one chain of timers, and along one that repeats itself.
 */
chainMs: number, repeatMs: number,
/**
 * How long a Worker or WebSocket has to answer.
 */
answerMs: number,
/**
 * Sockets here speak unasked, so their next message need not be the answer.
 */
chattySockets: boolean, };

/**
 * What the page says of a link.
 */
export type Link = { href: string, label: string,
/**
 * Its classes, its id and its icon's.
 */
names: string, download: boolean,
/**
 * Its markup says that it sends another method than GET, or asks for confirmation.
 */
acts: boolean,
/**
 * Its address holds a value that the page also sends with its forms.
 */
hasFormToken: boolean, isNofollow: boolean, isButton: boolean, place: LinkPlace,
/**
 * In a cell after the first of its row.
 */
isInTable: boolean,
/**
 * A larger one than an icon.
 */
hasPicture: boolean, };

export type LinkPlace = "text" | "heading" | "menu" | "actions" | "group";

/**
 * Each matched the element alone when it was recorded. All but `xpath` are CSS.
 */
export type Locators = {
/**
 * By test id, id, name or aria-label.
 */
attribute?: string, classChain?: string,
/**
 * Any selector. The recorder's is a path.
 */
css?: string, xpath?: string, };

export type Markups = { held: string, wanted: string, };

export type MetaFacts = { nav: unknown, url: string, title: string,
/**
 * Each tag's name in lower case, and its content.
 */
metas: Array<[string, string]>, canonical: string | null,
/**
 * Null for a block that is too large.
 */
jsonLd: Array<string | null>, headingCount: number, headings: Array<Heading>, };

/**
 * What makes the records of one moment from those of another.
 */
export type MomentRecords = {
/**
 * The number of that other moment, or 0 for an empty mirror.
 */
base: number, moment: number,
/**
 * As JSON.
 */
patch: string, };

export type Motion = "still" | "passing" | "endless";

/**
 * Nodes by the debugger's ids, each an argument of its own.
 */
export type NodeHandles = Node[];

export type NotesPlan = {
/**
 * One for each result.
 */
badges: Array<string | null>, header: string | null, sidebar: Array<string> | null, };

/**
 * A text that the page marks as a message, by its role, its class or its colour.
 */
export type Notice = { text: string, tone: NoticeTone, };

export type NoticeTone = "good" | "plain" | "bad";

export type Offer = { text: string | null, html: string | null, files: Uploads, };

/**
 * What a page tells machines of its product.
 */
export type Offers = {
/**
 * JSON-LD.
 */
scripts: Array<string>,
/**
 * From microdata and Open Graph.
 */
prices: Array<string>, availability: Array<string>, };

/**
 * A last argument that is left out, where an `Option` would be null.
 */
export type OptionalText = string;

export type PathLevel = {
/**
 * Escaped for CSS.
 */
tag: string, attributes: Array<[string, string]>,
/**
 * Among its siblings of that tag, from 1.
 */
place: number,
/**
 * How many siblings have its tag and its first class.
 */
alike: number,
/**
 * Where its first link leads.
 */
link: string,
/**
 * The text of its first child, unless the element is in that.
 */
label: string, };

/**
 * A page's performance entries, in milliseconds since it began to load.
 */
export type PerformanceFacts = {
/**
 * The page had loaded before they were watched for.
 */
isLate: boolean,
/**
 * When each layout shift was, and its score.
 */
shifts: Array<[number, number]>,
/**
 * Each event's interaction, and how long it took.
 */
events: Array<[number, number]>, interactions?: number, hiddenAt?: number, lcp?: number, fcp?: number, fid?: number, timing: unknown, };

export type Period = { id: number, words: string, kind: PeriodKind, };

export type PeriodKind = "text" | "button" | "select" | "field";

export type Periods = { texts: Array<Period>, previous: number | null, next: number | null, };

export type PickOptions = { id: string, multiple: boolean,
/**
 * Highlight the control or the text that a recorded step would be on.
 */
snaps: boolean,
/**
 * The person is using the page, and will point later.
 */
isPaused: boolean, words: PickWords, ms: number,
/**
 * Those that have a picker of their own.
 */
frames: Array<string>, };

export type PickStatus = "picked" | "cancelled" | "waiting";

/**
 * What the picker says, in the person's language. A button without a text is left out.
 */
export type PickWords = { ask: string, keys: string, cancel: string, pause: string, paused: string, resume: string, };

export type Picked = { found: Found, locators: unknown, text: string, tag: string, };

export type PickedFacts = { sighting: Sighting, text: string,
/**
 * The nearest elements around it and in it that show more, or less.
 */
wider: number | null, narrower: number | null, };

/**
 * As [`Setting`].
 */
export type PickedValue = { value: string, codes?: Array<string>, day?: number, isReadonly?: boolean, adds?: boolean, isSuggestion?: boolean, isSearch?: boolean, isInText?: boolean, };

export type PickerState = {
/**
 * When it last moved its highlight, or 0 if it has none.
 */
movedAt: number, isPaused: boolean,
/**
 * Those that were pressed here, and concern another frame.
 */
keys: Array<string>, };

export type Picking = { status: PickStatus, picks: Array<Picked>, };

export type Placement = { inViewport: boolean, focused: boolean, occluded: boolean, };

/**
 * What only the page can find.
 */
export type Pointed = {
/**
 * For each of the target's locators, the element that it matches alone.
 */
located: Array<Spot | null>,
/**
 * Those with the target's icon, file inputs, and controls that the mirror lacks.
 */
others: Array<Spot>, };

/**
 * The clues that only the page can answer.
 */
export type Probes = { class: Array<string>, dom: Array<string>, global: Array<string>, property: Array<string>, };

export type Prompt = { "kind": "print" } | { "kind": "permission", name: string, } | { "kind": "app", url: string, };

export type Pulse = { changes: number, readyState: string, };

export type Read = { facts: DocumentFacts, recalled: unknown, patch: unknown, supplements: Array<[number, Supplement | null]>, };

export type ReadOptions = {
/**
 * The version of the core's mirror. If it is not the collector's, the reply starts with all that was sent before.
 */
have: number, whole: boolean, rendering: string | null,
/**
 * The ordinals of the refs that end here.
 */
retire: Array<number>, begin: Limits | null, };

/**
 * What a page has done with a drag or a paste since it was watched.
 */
export type Reception = {
/**
 * What is under the pointer would take a drop.
 */
accepts: boolean,
/**
 * The page read what it was given, or left that to a field.
 */
took: boolean, };

export type RecorderMessage = { document: string, number: number, oldest: number, at: number, step?: ReportedStep, work?: StepWork, state?: unknown, traverse?: unknown, stop?: unknown, };

export type RecorderOptions = { logsState: boolean, isPaused: boolean, };

export type Rect = { x: number, y: number, width: number, height: number, };

export type ReportedStep = { key: string,
/**
 * An `Action`, less its elements.
 */
action: unknown,
/**
 * Absent if it is that of the step which this one replaces.
 */
target?: Sighting, to?: Sighting,
/**
 * The control that `sets` is about.
 */
control?: Sighting, sets?: PickedValue,
/**
 * What the value is a value of: the control's own name, else the text before its widget, else its `name` or id.
 */
labelledBy?: Spot, caption?: string, label?: string,
/**
 * The key of the first of the gestures that led to the value.
 */
since?: string,
/**
 * What the field held before, and what it holds now with its formatting if the person changed that.
 */
before?: string, markup?: string, codes?: Array<string>, copied?: string, pasted?: string, passes?: boolean, point?: [number, number],
/**
 * As `Hints`.
 */
hints?: unknown,
/**
 * Of a file input that a button stands in for.
 */
hidden?: boolean,
/**
 * Those that were showing as the step was done.
 */
notices?: Array<Notice>, };

export type ScrollPosition = { y: number,
/**
 * How much further it can scroll.
 */
below: number, elements: number, isAnimating: boolean, };

export type Scrolled = { moved: boolean, position: number, extent: number, };

/**
 * What `page/collector/secrets.ts` tells.
 */
export type SecretReport = { source: SecretSource, isPassword?: boolean, names: Array<string>, value: string,
/**
 * What the field held before this key.
 */
earlier?: string, };

export type SecretSource = "filled" | "typing" | "typed" | "cookie" | "storage" | "shown";

export type SeoFacts = { linkCount: number, links: Array<SeoLink>, imageCount: number, images: Array<SeoImage>, hreflangTags: unknown, microdataCount: number, rdfaCount: number, wordCount: number, textLength: number, htmlLength: number, doctype: string | null, lang: string | null, charset: string, hasFavicon: boolean, url: string, title: string,
/**
 * Each tag's name in lower case, and its content.
 */
metas: Array<[string, string]>, canonical: string | null,
/**
 * Null for a block that is too large.
 */
jsonLd: Array<string | null>, headingCount: number, headings: Array<Heading>, };

export type SeoImage = { src: string | null, alt: string | null, isLazy: boolean, hasDimensions: boolean, };

export type SeoLink = { href?: string | null,
/**
 * The start of its `href` attribute.
 */
written?: string | null, text: string, rel: string, };

/**
 * `identity/sighting.ts` collects it.
 */
export type Sighting = { spot: Spot, locators: Locators, records: MomentRecords, frame: string, shadow: boolean, icon: string,
/**
 * The elements of its kind with the same icon. `None` if the page did not look.
 */
sameIcon?: Array<number>, boxes: Boxes, transparent: { [key in number]: Array<string> },
/**
 * Its text is a value, which changes, so it is known by its place.
 */
isValue?: boolean, offset?: [number, number], };

/**
 * What the page's collector found. The first four hold, by probe, a string value or an empty one for mere presence.
 */
export type Signals = { globals: { [key in string]: string }, properties: { [key in string]: string }, selectors: { [key in string]: string }, classes: { [key in string]: string }, generators: Array<string>,
/**
 * Addresses of scripts and style sheets.
 */
assets: Array<string>,
/**
 * Names only.
 */
cookies: Array<string>, };

/**
 * An element that the page points out, with enough to judge it by if the mirror lacks it.
 */
export type Spot = { id: number,
/**
 * Itself, or the nearest ancestor that the mirror lists.
 */
place: number, role: string, name: string, isHidden?: boolean,
/**
 * For a dropdown that is named by its value or not at all, its name with any value.
 */
steadyName?: string, };

export type Steered = {
/**
 * What is highlighted now.
 */
text: string,
/**
 * The highlight goes on in this frame, or out in the one around.
 */
enters: string | null, leaves: boolean, };

export type StepWork = { key: string, report: Partial<WorkReport> | null, quiet: boolean, };

export type Supplement = { kind: SupplementKind, words: Array<string>, role?: string, value?: string,
/**
 * The collector's ordinal on arrival, and from then on the ref's number.
 */
ordinal?: number, };

export type SupplementKind = "hover" | "scroll" | "field" | "drawing" | "sign";

/**
 * Whether a field's value is the tags beside it, and not its text.
 */
export type Tagging = "no" | "perhaps" | "sure";

export type Targets = { links: Array<[number, string]>, pictures: Array<[number, string]>, options: Array<[number, Array<string>]>, stamps: Array<[number, string]>, };

export type TextSelected = {
/**
 * How often the text occurs.
 */
count: number,
/**
 * Of what is selected now. Zero if nothing was done.
 */
length: number, };

/**
 * What has changed since an action began, and is in no record.
 */
export type Unlisted = {
/**
 * The first few elements whose attributes or wordless parts differ.
 */
restyled: Array<number>,
/**
 * Other text is selected.
 */
selected: boolean,
/**
 * The field at which Chrome stopped a form.
 */
refused?: number, };

export type Unpacked = { text: string, cut: boolean, };

export type Uploads = import('../page/common/files').Upload[];

/**
 * `recorder/used.ts` collects it.
 */
export type UsedFacts = { target: Sighting, labelledBy?: Spot, caption?: string,
/**
 * Its `name` or id.
 */
label: string,
/**
 * As `Hints`.
 */
hints?: unknown,
/**
 * The text that a field held.
 */
held?: string,
/**
 * What a form sends for a box.
 */
code?: string, };

export type VersionFacts = { linkCount: number, textLength: number, html: string,
/**
 * Of all the HTML.
 */
size: number, url: string, title: string,
/**
 * Each tag's name in lower case, and its content.
 */
metas: Array<[string, string]>, canonical: string | null,
/**
 * Null for a block that is too large.
 */
jsonLd: Array<string | null>, headingCount: number, headings: Array<Heading>, };

export type Viewport = {
/**
 * How far it is scrolled.
 */
x: number, y: number, width: number, height: number, density: number, };

export type Violation = { rule_id: string, impact?: string | null, description: string, help_url: string, element_count: number,
/**
 * The first few.
 */
elements: Array<Violator>, };

export type Violator = { ordinal?: number | null, selector: string, html_snippet: string, fix?: string | null,
/**
 * Worked out here, from the ordinal.
 */
ref?: string | null, };

export type WaitOptions = {
/**
 * Report after this long at the latest.
 */
sliceMs: number,
/**
 * Report this long after the page changed, so that the core sees what only passes by.
 */
glimpseMs: number,
/**
 * The longest animation to wait for.
 */
animationMs: number,
/**
 * Report once the page has stopped changing, if only loops of frames are left.
 */
mayRest: boolean,
/**
 * Or those, long timers, and answers that may never come.
 */
skipsRemote: boolean, adopt: Adoption, };

export type Wants = { hosts: boolean, listeners: boolean, };

/**
 * One document's account of an action's work. Times are in epoch milliseconds.
 */
export type WorkReport = {
/**
 * Work that is being waited for, and work that is past the limits.
 */
pending: Array<string>, unfollowed: Array<string>,
/**
 * See [`WaitOptions::may_rest`].
 */
rests: boolean,
/**
 * The URL and start time of each request that the action made.
 */
requests: Array<[string, number]>,
/**
 * The same for those that the page made meanwhile of its own accord.
 */
backgroundRequests: Array<[string, number]>,
/**
 * From when to when the action's code ran, and other code.
 */
caused: Array<[number, number]>, background: Array<[number, number]>, activeAt: number,
/**
 * How long until the last of the unfollowed timers that are due within a few seconds.
 */
lastTimerIn?: number,
/**
 * The prompts of Chrome's that the page asked for, and was refused.
 */
dismissed: Array<Prompt>, copied?: Copied, };

export type Xml = {
/**
 * Of an RSS or an Atom feed.
 */
items: Array<FeedItem> | null,
/**
 * Of any other document: the path and the text of each attribute, and of each element that holds none.
 */
values: Array<[string, string]>, };

export interface CollectorFunctions {
  /** Takes the number of the last message that was stored, by document. */
  acknowledge: (stored: { [key in string]: number }) => Awaitable<void>;
  /** Null if the element is gone. */
  aim: (options: AimOptions) => Awaitable<Aim | null>;
  aimThrough: (id: number, fractions: [number, number]) => Awaitable<Pick<Aim, 'point' | 'coveredBy' | 'viewport' | 'motion'> | null>;
  allLinks: () => Awaitable<Array<Link>>;
  atOrdinal: (ordinal: number) => Awaitable<Found | null>;
  atPoint: (x: number, y: number) => Awaitable<Found | null>;
  /** For where Chrome will not read the files itself. */
  attachFiles: (input: ElementHandle, uploads: Uploads) => Awaitable<void>;
  /** Holds later calls until the guard has seen so many releases of a button, or insertions of text. */
  awaitInput: (gestures: number) => Awaitable<void>;
  /** Until a scroll that the wheel began has ended. */
  awaitScroll: () => Awaitable<void>;
  /** Leaves their room empty in a picture. */
  blank: (ids: Array<number>) => Awaitable<void>;
  /** Whatever is done next is another step. */
  breakStep: () => Awaitable<void>;
  /** The calendar that is open beside a control, or that the element is a part of. */
  calendarOf: (id: number) => Awaitable<Calendar | null>;
  cellOrSuccessor: (id: number, place: [number, number]) => Awaitable<number | null>;
  chooseOptions: (id: number, optionIds: Array<number>, leavesFocus: boolean) => Awaitable<void>;
  /** Takes the focus from a field. True if the page may need time for that, so that the focus was not yet given back. */
  commit: (id: number) => Awaitable<boolean>;
  compareMarkup: (id: number, markup: string) => Awaitable<Markups | null>;
  concludeStep: () => Awaitable<void>;
  /** The OK button in a control's calendar, or else in whatever floats beside it. */
  confirmOf: (id: number) => Awaitable<number | null>;
  /** The control of a caption that says `text`, or a group of radio buttons or segments itself. */
  controlNamedBy: (id: number, text: string) => Awaitable<Found | null>;
  /** What the editor gives to a copy event for its selection, if anything. */
  copy: (id: number) => Awaitable<string | null>;
  countRows: (id: number) => Awaitable<number | null>;
  describeElement: (id: number) => Awaitable<Found | null>;
  /** Takes each control's id and ref. */
  drawLabels: (controls: Array<[number, number]>) => Awaitable<Array<number>>;
  /** How far the pointer has to move to be on the pressed element again. */
  drift: () => Awaitable<[number, number]>;
  /** The focused text field, if it lies over the cell, or else a dropdown in the cell. */
  editorOver: (id: number) => Awaitable<Found | null>;
  end: () => Awaitable<void>;
  /** Without an id, it cancels whichever there is. */
  endPicking: (id?: OptionalText) => Awaitable<boolean>;
  eraseLabels: () => Awaitable<void>;
  examine: (ids: Array<number>, wantsIcons: boolean, wantsRows: boolean, wantsField: boolean) => Awaitable<[Array<Examination | null>, { [key in number]: Array<string> }]>;
  /** Aims at a field, focuses it and inserts the text. Null, and no text, on any doubt: the core then takes the long way. */
  fillIfPlain: (id: number, text: string) => Awaitable<Field | null>;
  /** The text field that narrows a dropdown's options: its own, or one in its list. */
  filterOf: (id: number) => Awaitable<Found | null>;
  /** Fires an untrusted drag event at a point, for where Chrome will not read the files itself. */
  fireDrag: (kind: string, point: [number, number], offer: Offer) => Awaitable<void>;
  focus: (id: number, select: boolean) => Awaitable<boolean>;
  focused: () => Awaitable<Found | null>;
  forgetAnswers: () => Awaitable<void>;
  /** Whether that input has got them, within `ms`. */
  gotFiles: (ms: number) => Awaitable<boolean>;
  /** The handle by which an item is dragged, if it has one and cannot be dragged itself. `other` is not of that item. */
  gripOf: (id: number, other: number | null) => Awaitable<Found | null>;
  hasRoomBelow: (rowId: number) => Awaitable<boolean>;
  /** The ordinals of what the pointer can rest on to bring these out. */
  holdersOf: (selectors: Array<string>, ids: Array<number>) => Awaitable<Array<number>>;
  inView: () => Awaitable<Array<number>>;
  insertSecret: (id: number, text: string) => Awaitable<boolean>;
  inspectField: (id: number) => Awaitable<Field | null>;
  isHeadless: () => Awaitable<boolean>;
  keepFocus: () => Awaitable<void>;
  /** Whether a frame that is asked for now comes late. */
  lacksFrames: () => Awaitable<boolean>;
  /** Ends the guard, and says what it saw. */
  landing: () => Awaitable<Landing | null>;
  learn: (...nodes: NodeHandles) => Awaitable<void>;
  learnFrame: (owner: ElementHandle, frameId: string) => Awaitable<void>;
  leave: (id: number) => Awaitable<void>;
  linkedData: () => Awaitable<Array<string>>;
  locatorsFor: (id: number) => Awaitable<Locators | null>;
  lookAround: (id: number) => Awaitable<Around | null>;
  /** Outlines elements for a few seconds. */
  markElements: (chosen: Array<number>, ignored: Array<number>) => Awaitable<void>;
  /** Those of the selectors that match this element and no other. */
  matchingAlone: (id: number, selectors: Array<string>) => Awaitable<Array<string>>;
  mayHideRows: (rowId: number, rootId: number) => Awaitable<boolean>;
  narrowTo: (id: number, text: string) => Awaitable<Array<Found>>;
  nearValue: (id: number, value: string) => Awaitable<string | null>;
  nextFrame: () => Awaitable<void>;
  notices: () => Awaitable<Array<Notice>>;
  offers: () => Awaitable<Offers>;
  optionsOf: (id: number, anywhere: boolean) => Awaitable<Array<Choice> | null>;
  optsOut: () => Awaitable<boolean>;
  origin: () => Awaitable<string>;
  pageState: () => Awaitable<unknown>;
  passwords: () => Awaitable<Array<string>>;
  /** Fires a paste event, which leaves the clipboard alone. Whether the page took it, or null if the focus has left. */
  paste: (id: number, text: string, asMarkup: boolean) => Awaitable<boolean | null>;
  pasteMarkup: (id: number, markup: string) => Awaitable<boolean>;
  /** Fires a paste event at what has the focus. If the page leaves it to the browser, does what that would, and says so. */
  pasteOffer: (offer: Offer) => Awaitable<boolean>;
  pathOf: (id: number) => Awaitable<ElementPath | null>;
  /** The short texts of a control's calendar, whichever view it shows. */
  periodsOf: (id: number) => Awaitable<Periods | null>;
  pick: (id: number, value: string) => Awaitable<boolean>;
  /** Shows the picker, or keeps the one with this id, and waits for at most `ms`. */
  pickElements: (options: PickOptions) => Awaitable<Picking>;
  pickedFacts: (id: number, isValue: boolean) => Awaitable<PickedFacts | null>;
  pickerState: () => Awaitable<PickerState>;
  /** Carries two points of an inner frame, as fractions of its viewport, into this one. */
  placeInFrame: (id: number, fractions: [[number, number], [number, number]]) => Awaitable<[number, number][]>;
  /** Its row, and its number there. */
  placeOfCell: (id: number) => Awaitable<[number, number] | null>;
  /** Counts mutations from now on, with no need for a read. */
  pulse: () => Awaitable<Pulse>;
  /** Null if the selector is malformed. */
  query: (selector: string) => Awaitable<Array<Found> | null>;
  read: (options: ReadOptions) => Awaitable<Read>;
  /** Null if `mark` is no selector. */
  readContent: (options: ContentOptions) => Awaitable<Content | null>;
  readyState: () => Awaitable<string>;
  record: (options: RecorderOptions) => Awaitable<void>;
  refocus: (id: number) => Awaitable<void>;
  releasePane: () => Awaitable<void>;
  /** Has Chrome compute the styles and boxes that are due. */
  render: () => Awaitable<void>;
  retellSecrets: () => Awaitable<void>;
  reveal: (id: number) => Awaitable<Rect | null>;
  scrollBy: (id: number | null, dx: number, dy: number) => Awaitable<Scrolled | null>;
  scrollLists: (toStart: boolean) => Awaitable<boolean>;
  /** Scrolls the list that holds an option, by a page or to its start. False if it did not move. */
  scrollOptions: (id: number, toStart: boolean) => Awaitable<boolean>;
  scrollRows: (id: number, toStart: boolean) => Awaitable<boolean>;
  /** Scrolls to the end, a screen at a time, for at most `ms`. False if there was nowhere to go. */
  scrollThrough: (ms: number) => Awaitable<boolean>;
  scrollToFading: (ids: Array<number>, text: string) => Awaitable<boolean>;
  scrolledAround: (id: number) => Awaitable<number>;
  /** `from` and `to` count UTF-16 units, and are for a text area. False if an editor does not show `text` just once. */
  selectPart: (id: number, from: number, to: number, text: string, atStart: boolean) => Awaitable<boolean>;
  /** Selects the one occurrence of a text, or that of `index`, or else all. A secret's text is not searched. */
  selectText: (id: number | null, text: string | null, index: number | null) => Awaitable<TextSelected>;
  selectorsOf: (ids: Array<number>) => Awaitable<Array<string | null>>;
  shownText: () => Awaitable<string>;
  shownValueOf: (id: number) => Awaitable<string | null>;
  showsCalendar: (id: number) => Awaitable<boolean>;
  signal: (name: string) => Awaitable<void>;
  /** If these are one control, the one to use: the first of a row of boxes, or the widget in a hidden select's place. */
  standsForAll: (ids: Array<number>) => Awaitable<number | null>;
  /** Moves the highlight by a key, from the element of the frame `from` if that is given. */
  steerPicker: (key: string, from: string | null) => Awaitable<Steered>;
  stopAwaitingInput: () => Awaitable<void>;
  stopRecording: () => Awaitable<void>;
  /** Makes the pane in which an app scrolls as tall as its content. Gives the pixels that it still hides. */
  stretchPane: (most: number) => Awaitable<number>;
  /** The options in a list that hangs from a field. */
  suggestionsOf: (id: number) => Awaitable<Array<number>>;
  survey: (selectors: Array<string>, icon: string, wantsControls: boolean) => Awaitable<Pointed>;
  takesInput: () => Awaitable<boolean>;
  targetsOf: (ids: Array<number>) => Awaitable<Targets>;
  tellSecrets: () => Awaitable<void>;
  /** Whether something was dropped here since this was last asked. */
  tookDrop: () => Awaitable<boolean>;
  /** Marks what the page does next as the action's, where no input event will. */
  touch: () => Awaitable<unknown>;
  unveil: () => Awaitable<void>;
  useSpareRoute: (name: string) => Awaitable<void>;
  /** Null if the element is gone. */
  usedElement: (id: number, takesValue: boolean) => Awaitable<object | null>;
  veil: (secrets: Array<string>, isForPrint: boolean, hidesBoxes: boolean) => Awaitable<void>;
  viewport: () => Awaitable<Viewport>;
  /** Scrolls to each transparent element, and back. Gives how many it had no time for. */
  visitFading: (ids: Array<number>, ms: number) => Awaitable<number>;
  vitals: () => Awaitable<PerformanceFacts>;
  waitAndRead: (options: WaitOptions, have: number, mostElements: number, loadMs: number) => Awaitable<[WorkReport, Read | null]>;
  /** Until the document mutates. Styles change without that, so `ms` is also how often the core looks again. */
  waitForChange: (ms: number) => Awaitable<void>;
  waitForWork: (options: WaitOptions) => Awaitable<Partial<WorkReport>>;
  /** Begins to wait for the input's next files. */
  watchInput: (input: ElementHandle) => Awaitable<FilesWanted>;
  workSoFar: () => Awaitable<Partial<WorkReport>>;
}

export interface AuditFunctions {
  accessibility: () => Awaitable<JsonText<unknown>>;
  /** Of `source`, and of the live document. */
  bothVersions: (source: string) => Awaitable<JsonText<[VersionFacts, VersionFacts]>>;
  meta: () => Awaitable<JsonText<MetaFacts>>;
  seo: () => Awaitable<JsonText<SeoFacts>>;
}

export interface AxeFunctions {
  isLoaded: () => Awaitable<boolean>;
  /** Null if the element is gone. */
  run: (scope: number | null, tags: Array<string>) => Awaitable<JsonText<AxeRun | null>>;
}

export interface DomFunctions {
  overview: () => Awaitable<unknown>;
  snapshot: (maxDepth: number) => Awaitable<JsonText<Dom>>;
}

export interface HandoverFunctions {
  ask: (reason: string, ms: number) => Awaitable<boolean>;
  withdraw: () => Awaitable<void>;
}

export interface IdleFunctions {
  waitForQuiet: (quietMs: number, limitMs: number) => Awaitable<boolean>;
}

export interface InspectFunctions {
  computedStyle: (id: number, wanted: Array<string>) => Awaitable<unknown>;
  fonts: (selectors: Array<string>, texts: { [key in string]: string }) => Awaitable<unknown>;
  isSecure: () => Awaitable<boolean>;
  mayLocate: () => Awaitable<string>;
  mobile: (nothing: null, texts: { [key in string]: string }) => Awaitable<unknown>;
}

export interface LooksFunctions {
  canvasShare: () => Awaitable<number>;
  /** A list is given as its own id and those of its first and last item. */
  extents: (lists: Array<[number, number, number]>) => Awaitable<Array<Extent | null>>;
  likeSiblings: (ids: Array<number>) => Awaitable<Array<number>>;
  /** Null for an element that has gone. */
  placements: (ids: Array<number>) => Awaitable<Array<Placement | null>>;
}

export interface MarkupFunctions {
  /** The HTML without anything that would run, and its text. */
  clean: (html: string) => Awaitable<[string, string]>;
}

export interface SectionsFunctions {
  position: () => Awaitable<ScrollPosition>;
  scrollTo: (top: number) => Awaitable<void>;
}

export interface SerpFunctions {
  addresses: () => Awaitable<Array<string>>;
  clear: () => Awaitable<number>;
  draw: (plan: NotesPlan) => Awaitable<number>;
}

export interface TransferFunctions {
  knock: () => Awaitable<void>;
  load: (url: string, headers: Array<[string, string]>) => Awaitable<unknown>;
  replay: (url: string, init: FetchOptions) => Awaitable<unknown>;
  unpack: (base64: string, most: number) => Awaitable<Unpacked>;
}

export interface XmlFunctions {
  /** Null if it is malformed. */
  read: (text: string) => Awaitable<Xml | null>;
}

export interface AnalyticsFunctions {
  state: () => Awaitable<unknown>;
}

export interface HooksFunctions {
  exists: (target: string) => Awaitable<boolean>;
}

export interface NamespacesFunctions {
  inspect: (namespace: string, method: string) => Awaitable<unknown>;
}

export interface PickerFunctions {
  /** Gives the page its answer, and its own functions back. Null cancels. */
  answer: (uploads: Uploads | null) => Awaitable<void>;
  /** What the page has asked of them, if anything. */
  asked: () => Awaitable<FilesWanted | null>;
  /** Stands in for `showOpenFilePicker` and `showDirectoryPicker`, for a few seconds at most. */
  standIn: () => Awaitable<void>;
}

export interface ReceptionFunctions {
  report: (isOver: boolean) => Awaitable<Reception>;
  /** Watches for a few seconds at most. */
  watch: () => Awaitable<void>;
}

export interface SignalsFunctions {
  collect: (probes: Probes) => Awaitable<Signals>;
}

export interface StorageFunctions {
  clearDatabase: (database: string, store: string | null) => Awaitable<unknown>;
  clearItems: (kind: string) => Awaitable<unknown>;
  getItems: (kind: string, key: string | null) => Awaitable<unknown>;
  listDatabases: () => Awaitable<unknown>;
  listWorkers: () => Awaitable<unknown>;
  readRecords: (name: string, store: string, index: string | null, skip: number, limit: number) => Awaitable<unknown>;
  setItem: (kind: string, key: string, value: string) => Awaitable<unknown>;
  unregisterWorkers: (id: string | null) => Awaitable<unknown>;
}
