// @generated from the declarations that ext-wasm/page/src/scripts/mod.rs describes

export const ContentFlag = {
  block: 1 << 0,
  preformatted: 1 << 1,
  /** It matches the selector that was asked about. */
  marked: 1 << 2,
  /** Its own text has a line through it. */
  struck: 1 << 3,
  /** Its own text is code, whose indentation counts. */
  code: 1 << 4,
} as const;

export const Flag = {
  block: 1 << 0,
  /** Inline, but a box of its own, so that its text is a separate word. */
  spaced: 1 << 1,
  preformatted: 1 << 2,
  /** Shown only to screen readers, or clipped away: it may name a control and is otherwise left out. */
  concealed: 1 << 3,
  /** `aria-hidden`: visible, but no part of a name. */
  unspoken: 1 << 4,
  /** A label whose text its control already carries. */
  label: 1 << 5,
  /** The name is a tooltip, which gives way to content. */
  weakName: 1 << 6,
  clickable: 1 << 7,
  /** Has a mouse listener, which may only serve its descendants. */
  listens: 1 << 8,
  checked: 1 << 9,
  mixed: 1 << 10,
  disabled: 1 << 11,
  expanded: 1 << 12,
  collapsed: 1 << 13,
  selected: 1 << 14,
  pressed: 1 << 15,
  required: 1 << 16,
  readonly: 1 << 17,
  invalid: 1 << 18,
  current: 1 << 19,
  /** A password field that holds something. */
  filled: 1 << 20,
  draggable: 1 << 21,
  scrollable: 1 << 22,
  /** As `CONCEALED`, for the element's own text alone. */
  textConcealed: 1 << 23,
  /** A `<label>`, whether or not it has a control. */
  caption: 1 << 24,
  header: 1 << 25,
  /** Its first text, or its last, comes from a style sheet. */
  textBefore: 1 << 26,
  textAfter: 1 << 27,
  /** Its value is text of the page that can be edited in place. */
  editor: 1 << 28,
  /** Its own text has a line through it. */
  struck: 1 << 29,
  /** Its own text is code, whose spaces are drawn as they stand. */
  code: 1 << 30,
} as const;
