// Whether a person can see an element and its text, as far as styles and boxes tell.

/** What an element's ancestors have settled for it. */
export interface Surroundings {
  /** 0 if in plain sight; otherwise the kinds of positioning that do not escape the concealment. */
  concealment: Concealment;
  pointer: boolean;
  /** The plain colour behind the element, if nothing else can be there. */
  backdrop: string;
  /** Inside a control or a heading, where generated text is part of a name. */
  naming: boolean;
  /** Inside `<pre>` or `<code>`. */
  code: boolean;
  /** Inside a table's cell. */
  cell: boolean;
}

export enum Concealment {
  None,
  /** Clipped by a box that absolutely positioned descendants escape. */
  InFlow,
  /** Clipped by a box that only fixed descendants escape. */
  Positioned,
  Whole,
}

export const PAGE: Surroundings = {
  concealment: Concealment.None,
  pointer: false,
  backdrop: '',
  naming: false,
  code: false,
  cell: false,
};

const FAR_AWAY = -900;
const TRANSPARENT = 'rgba(0, 0, 0, 0)';

export const sameSurroundings = (a: Surroundings, b: Surroundings) =>
  a.concealment === b.concealment &&
  a.pointer === b.pointer &&
  a.backdrop === b.backdrop &&
  a.naming === b.naming &&
  a.code === b.code &&
  a.cell === b.cell;

/** Fully transparent, and not on its way to being seen. */
export const isFadedOut = (element: Element, style: CSSStyleDeclaration) =>
  Number(style.opacity) < 0.02 && !element.getAnimations().some((animation) => animation.playState === 'running');

export function isTiny(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width <= 1 || height <= 1;
}

export function isInTinyBox({ parentElement: box }: Element): boolean {
  return !!box && getComputedStyle(box).overflow !== 'visible' && isTiny(box);
}

/** A text field that a widget has put out of reach, off the page. */
export const isParked = (field: Element) =>
  field.matches('input:read-write[tabindex="-1"]') && field.getBoundingClientRect().right < FAR_AWAY;

export const hasClearBorder = (style: CSSStyleDeclaration) =>
  style.borderBottomColor === TRANSPARENT && style.backgroundColor === TRANSPARENT;

function isOutOfSight(element: Element, style: CSSStyleDeclaration, position: string): boolean {
  if (/^rect\(([01]px,? ?){4}\)$/.test(style.clip) || /^(inset\((50|100)%|circle\(0)/.test(style.clipPath)) return true;
  const box = element.getBoundingClientRect();
  if (position === 'fixed' && box.width && box.height) {
    const outside = box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
    // Under a transformed ancestor a fixed box scrolls with the page.
    if (outside && !(element as HTMLElement).offsetParent) return true;
  }
  const far = (side: string) => Number.parseFloat(side) < FAR_AWAY;
  return (box.right <= 0 && far(style.left)) || (box.bottom + scrollY <= 0 && far(style.top) && box.height < -FAR_AWAY);
}

/** It is taken out of sight in one of the ways that leave it to screen readers. */
export function isSpokenOnly(element: Element): boolean {
  const style = getComputedStyle(element);
  return style.position === 'absolute' && (isOutOfSight(element, style, style.position) || isTiny(element));
}

export interface Box {
  position: string;
  /** Cuts off or scrolls its overflow. */
  clips: boolean;
  inline: boolean;
}

export function concealmentOf(element: Element, style: CSSStyleDeclaration, box: Box, outer: Concealment): Concealment {
  const { position } = box;
  const escapes =
    (position === 'fixed' && outer !== Concealment.Whole) || (position === 'absolute' && outer === Concealment.InFlow);
  if (outer && !escapes && !element.matches(':modal,:popover-open')) {
    return outer === Concealment.InFlow && position !== 'static' ? Concealment.Positioned : outer;
  }
  if (position !== 'static' && isOutOfSight(element, style, position)) return Concealment.Whole;
  if (box.inline) return Concealment.None;
  if (box.clips && isTiny(element)) return position === 'static' ? Concealment.InFlow : Concealment.Positioned;
  return /^matrix\((0, 0, 0|[^,]+, 0, 0, 0),/.test(style.transform) ? Concealment.Whole : Concealment.None;
}

export function backdropOf(style: CSSStyleDeclaration, box: Box, display: string, outer: string): string {
  const color = style.backgroundColor;
  if (!outer && color === TRANSPARENT) return '';
  if (style.backgroundImage !== 'none' || display.endsWith('grid')) return '';
  if (color !== TRANSPARENT) return color;
  // A positioned box may lie over a picture.
  return box.position === 'static' ? outer : '';
}

/** The colour behind a page that sets none. */
export function canvasColor(): string {
  const dark = getComputedStyle(document.documentElement).colorScheme.includes('dark');
  return dark || window !== top ? '' : 'rgb(255, 255, 255)';
}

/** Text that is laid out but cannot be read. */
export function isIllegible(style: CSSStyleDeclaration, backdrop: string): boolean {
  if (Number.parseFloat(style.fontSize) < 2) return true;
  const { color } = style;
  if (color !== backdrop && !(color.startsWith('rgba') && color.endsWith(', 0)'))) return false;
  return style.backgroundClip !== 'text' && style.textShadow === 'none' && style.webkitTextStrokeWidth === '0px';
}

export const isIndentedAway = (style: CSSStyleDeclaration) => Number.parseFloat(style.textIndent) < FAR_AWAY;

/** A line through an element goes through its descendants too, which only this property tells. */
export const isStruck = (style: CSSStyleDeclaration) =>
  style.getPropertyValue('-webkit-text-decorations-in-effect').includes('line-through');
