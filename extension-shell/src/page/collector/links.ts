// A page's links, with the evidence by which a crawl tells those that act from those that show.

import type { LinkPlace } from '../../generated/page-types';
import { closest } from './dom';
import { matchesOf } from './search';

const MOST_LINKS = 20_000;
const ACTING = '[hx-post],[hx-delete],[hx-put],[hx-patch],[onclick*=confirm],[onclick*="submit("],[data-remote=true]';
const TABS = '[role=tablist],[role=tab],[class*=pagina],[class*=pager],[class*=breadcrumb]';
const TURNS = '[rel~=next i],[rel~=prev i]';
const MENU = `nav,[role=navigation],[role=menubar],${TABS}`;
const ROW = 'tr,[role=row]';
const CARD_HEIGHT = 64;
const ICON_WIDTH = 32;
const SHORT_LABEL = 30;
const MOST_CONTROLS = 30;

function actsByMarkup(link: Element): boolean {
  const says = ({ name, value }: Attr) =>
    (/method$/.test(name) && !/^get$/i.test(value)) ||
    /confirm|(^|-)(post|csrf|nonce)(-url)?$/.test(name) ||
    (/^(class|data-.*(toggle|action|controller))$/.test(name) && /confirm(?!ed)/i.test(value)) ||
    // A function decides whether the click goes through, as one that asks first does.
    (name === 'onclick' && /^\s*(javascript:)?\s*return\s+[\w$.]+\(/.test(value));
  return link.matches(ACTING) || [...link.attributes].some(says);
}

/** The values that the page sends with its forms, and that a link has no use for unless it acts. */
function formTokens(): string[] {
  const holders = document.querySelectorAll(
    'form[method=post i] input[type=hidden],meta[name*=csrf i],meta[name*=token i]',
  );
  const isNamedId = (holder: Element) => /(^|[^a-z])(uu|gu)?id$|Id$|sha|commit/.test(holder.getAttribute('name') ?? '');
  const values = [...holders]
    .filter((it) => !isNamedId(it))
    .map((it) => it.getAttribute('content') ?? (it as HTMLInputElement).value);
  const isToken = (value: string) => /^[\w+=-]{8,}$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value);
  return [...new Set(values)].filter((value) => isToken(value) && !location.href.includes(value));
}

const hasClass = (element: Element | null | undefined, names: string) =>
  new RegExp(`(^|[\\s_-])(${names})($|[\\s_-])`, 'i').test(element?.getAttribute('class') ?? '');

/** A tab or a pager's link, which only shows something however it is drawn. */
function isTab(link: Element): boolean {
  const isStrip = (box?: Element | null) =>
    hasClass(box, 'tabs|tabbar|tabnav|pills') && !box?.querySelector('p,table,h1,h2,h3');
  return link.matches(TURNS) || [link.parentElement, link.parentElement?.parentElement].some(isStrip);
}

function isButton(link: Element): boolean {
  if (isTab(link) || link.matches('[role=tab]')) return false;
  if (link.matches('[role=button]') || hasClass(link, 'btn|button') || link.querySelector('button')) return true;
  if (closest(link, TABS) || hasClass(link, 'card|tile|tab|tag|chip|badge|list-group-item')) return false;
  if ((link.textContent?.trim().length ?? 0) > 2 * SHORT_LABEL) return false;
  const style = getComputedStyle(link);
  const isFilled = style.backgroundColor !== 'rgba(0, 0, 0, 0)';
  const isFramed = [style.borderTopWidth, style.borderLeftWidth, style.borderRightWidth].every(
    (width) => width !== '0px',
  );
  const isCard = () => {
    const { width, height } = link.getBoundingClientRect();
    const isPanel = !isFilled && width > 5 * CARD_HEIGHT;
    return height >= CARD_HEIGHT || isPanel || link.querySelector('p,div,h1,h2,h3,h4');
  };
  return (isFilled || isFramed) && Number.parseFloat(style.paddingLeft) >= 4 && !isCard();
}

/** Whether it holds nothing but two or more short links or buttons. */
function holdsOnlyControls(box: Element): boolean {
  if (box.childElementCount > MOST_CONTROLS) return false;
  const controls = [...box.querySelectorAll('a[href],button')].map((control) => control.textContent?.trim() ?? '');
  const letters = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '').length;
  const isShort = controls.every((label) => label.length <= SHORT_LABEL);
  return controls.length > 1 && isShort && letters(controls.join('')) === letters(box.textContent ?? '');
}

function placeOf(link: Element): LinkPlace {
  const near = [link.parentElement, link.parentElement?.parentElement];
  const isToolbar = (box?: Element | null) =>
    box?.matches('[role=toolbar]') || hasClass(box, 'actions?|btn-group|buttons');
  if (closest(link, 'h1,h2,h3,h4,h5,h6') || link.querySelector('h1,h2,h3,h4,h5,h6')) return 'heading';
  if (closest(link, MENU) || isTab(link)) return 'menu';
  if (near.some(isToolbar)) return 'actions';
  const cell = closest(link, 'td,[role=cell],[role=gridcell]');
  if (cell?.previousElementSibling && !cell.nextElementSibling && holdsOnlyControls(cell)) return 'actions';
  const group = link.parentElement;
  return group && !group.matches('li,body') && holdsOnlyControls(group) ? 'group' : 'text';
}

/** Hidden ones too, as a closed menu's are. */
export function allLinks() {
  const tokens = formTokens();
  return (matchesOf('a[href],area[href]') ?? []).slice(0, MOST_LINKS).map((link) => {
    const href = URL.parse(link.getAttribute('href') ?? '', document.baseURI)?.href ?? '';
    const named = [
      link,
      ...link.querySelectorAll(':scope > :is(i,svg,span):is([class*=icon],[class*=fa-],[class*=bi-])'),
    ];
    const label =
      link.ariaLabel || link.textContent?.trim() || link.getAttribute('title') || link.querySelector('img')?.alt;
    return {
      href,
      label: (label ?? '').replace(/\s+/g, ' ').slice(0, 200),
      names: named
        .map((it) => `${it.id} ${it.getAttribute('class') ?? ''}`)
        .join(' ')
        .slice(0, 300),
      download: link.hasAttribute('download'),
      acts: actsByMarkup(link),
      hasFormToken: tokens.some((token) => href.includes(token) || href.includes(encodeURIComponent(token))),
      isNofollow: link.matches('[rel~=nofollow i]:not([rel~=ugc i])'),
      isButton: isButton(link),
      place: placeOf(link),
      isInTable: Boolean(closest(link, ROW) && closest(link, 'td,[role=cell],[role=gridcell]')?.previousElementSibling),
      hasPicture: [...link.querySelectorAll('img')].some((it) => it.width > ICON_WIDTH || !it.naturalWidth),
    };
  });
}
