import { createRoot } from 'react-dom/client';

export const host = document.getElementById('host');
export const CITIES = ['Graz', 'Lyon', 'Porto', 'Porto Alegre', 'Turku'];
export const CHORES = ['Wash', 'Dry', 'Iron', 'Fold'];

/** Puts the markup on the page, and returns its element `#it`. */
export function mount(html) {
  host.innerHTML = html;
  return host.querySelector('#it');
}

export const citySelect = () =>
  mount(`<label for="it">City</label><select id="it"><option></option><option>${CITIES.join('<option>')}</select>`);
export const render = (element) => createRoot(host).render(element);
