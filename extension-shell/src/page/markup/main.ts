// HTML that a caller pastes or drops is content, and must not run as the page.

import purify from 'dompurify';

export function clean(html: string): [string, string] {
  const body = purify.sanitize(html, { RETURN_DOM: true, TRUSTED_TYPES_POLICY: null }) as HTMLElement;
  const markup = body.innerHTML;
  for (const cell of body.querySelectorAll('td:not(:last-child),th:not(:last-child)')) cell.append('\t');
  for (const line of body.querySelectorAll('br,p,div,li,tr,h1,h2,h3,h4,h5,h6,pre')) line.after('\n');
  return [markup, (body.textContent ?? '').trim()];
}
