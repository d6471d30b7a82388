// The dashboard's addresses, such as `#/routines/new-order/steps` and `#/monitors?tag=shop`.

import { useEffect, useState } from 'preact/hooks';

export const link = (...path: string[]): string => `#/${path.map(encodeURIComponent).join('/')}`;

export function go(...path: string[]): void {
  location.hash = link(...path);
}

function read(): { path: string[]; query: URLSearchParams } {
  const [path = '', query] = location.hash.slice(1).split('?');
  const decoded = (part: string) => new URLSearchParams(`part=${part}`).get('part') ?? '';
  return { path: path.split('/').filter(Boolean).map(decoded), query: new URLSearchParams(query) };
}

export function useRoute(): ReturnType<typeof read> {
  const [, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return read();
}

/** A value in the address's query. A change adds nothing to the tab's history. */
export function useQuery(name: string): { value: string; onChange: (value: string) => void } {
  const onChange = (value: string) => {
    const { path, query } = read();
    if (value) query.set(name, value);
    else query.delete(name);
    history.replaceState(null, '', link(...path) + (query.size ? `?${query}` : ''));
    dispatchEvent(new Event('hashchange'));
  };
  return { value: useRoute().query.get(name) ?? '', onChange };
}
