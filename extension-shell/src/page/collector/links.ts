// A page's links, with the evidence by which a crawl tells those that act from those that show.

import { closest } from './dom';
import { matchesOf } from './search';

const MOST_LINKS = 20_000;
const ACTING = '[hx-post],[hx-delete],[hx-put],[hx-patch],[onclick*=confirm],[onclick*="submit("]';
const MENU =
  'nav,[role=navigation],[role=tablist],[role=tab],[role=menubar],[class*=pagina],[class*=pager],[class*=breadcrumb]';
const SHORT_LABEL = 30;

function actsByMarkup(link: Element): boolean {
  const says = ({ name, value }: Attr) =>
    (/method$/.test(name) && !/^get$/i.test(value)) || /confirm|(^|-)(post|csrf|nonce)(-url)?$/.test(name);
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

function isButton(link: Element): boolean {
  if (link.matches('[role=button]') || /(^|[\s_-])(btn|button)($|[\s_-])/i.test(link.getAttribute('class') ?? ''))
    return true;
  if (link.querySelector('button')) return true;
  const style = getComputedStyle(link);
  const isFilled = style.backgroundColor !== 'rgba(0, 0, 0, 0)';
  const isFramed = [style.borderTopWidth, style.borderLeftWidth, style.borderRightWidth].every(
    (width) => width !== '0px',
  );
  return (
    (isFilled || isFramed) && Number.parseFloat(style.paddingLeft) >= 4 && !link.querySelector('p,div,h1,h2,h3,h4')
  );
}

/** Whether it holds nothing but two or more short links or buttons. */
function holdsOnlyControls(box: Element): boolean {
  const controls = [...box.querySelectorAll('a[href],button')].map((control) => control.textContent?.trim() ?? '');
  const letters = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '').length;
  const isShort = controls.every((label) => label.length <= SHORT_LABEL);
  return controls.length > 1 && isShort && letters(controls.join('')) === letters(box.textContent ?? '');
}

function placeOf(link: Element): string {
  const near = [link.parentElement, link.parentElement?.parentElement];
  const isToolbar = (box?: Element | null) =>
    box?.matches('[role=toolbar]') ||
    /(^|[\s_-])(actions?|btn-group|buttons)($|[\s_-])/i.test(box?.getAttribute('class') ?? '');
  if (closest(link, 'h1,h2,h3,h4,h5,h6') || link.querySelector('h1,h2,h3,h4,h5,h6')) return 'heading';
  if (closest(link, MENU)) return 'menu';
  if (near.some(isToolbar)) return 'actions';
  const cell = closest(link, 'td,[role=cell],[role=gridcell]');
  if (cell?.previousElementSibling && !cell.nextElementSibling && holdsOnlyControls(cell)) return 'actions';
  return 'text';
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
    };
  });
}
