// The state of analytics libraries. Runs in the page's own world, and calls none of them.

import { follow } from '../signals/probe';

const at = (path: string) => follow(window, path);
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const text = (value: unknown) =>
  typeof value === 'string' || typeof value === 'number' ? `${value}`.slice(0, 200) : null;
const texts = (values: unknown[]) => [...new Set(values.map(text).filter((value) => value))].slice(0, 200);
const isFunction = (path: string) => typeof at(path) === 'function';
/** The second argument of a queued call such as `gtag('event', NAME)`. */
const argumentOf = (call: unknown, verb: string) => (follow(call, '0') === verb ? follow(call, '1') : undefined);

function facebook() {
  const queue = list(at('fbq.queue'));
  const known = Object.keys(at('fbq.instance.pixelsByID') ?? {});
  return {
    // The snippet defines `fbq` and sets its `loaded`; only the library adds `callMethod`.
    loaded: isFunction('fbq.callMethod'),
    version: text(at('fbq.version')),
    pixelIds: texts([...known, ...queue.map((call) => argumentOf(call, 'init'))]),
    queueLength: queue.length,
  };
}

export function state() {
  const layer = list(at('dataLayer'));
  const hasGoogle = Array.isArray(at('dataLayer')) || isFunction('gtag') || isFunction('ga');
  const containers = Object.keys(at('google_tag_manager') ?? {}).filter((key) => /^(GTM|GT|G|AW|DC)-/.test(key));
  const ga4 = {
    dataLayerLength: layer.length,
    events: texts(layer.map((entry) => follow(entry, 'event') ?? argumentOf(entry, 'event'))),
    gtag: isFunction('gtag'),
    gaLegacy: isFunction('ga'),
  };
  // Its snippet is a list of calls, which the library takes over.
  const tiktok = { loaded: !Array.isArray(at('ttq')) || !!at('ttq.initialize'), queueLength: list(at('ttq')).length };
  return {
    facebook: isFunction('fbq') ? facebook() : null,
    ga4: hasGoogle ? ga4 : null,
    gtm: at('google_tag_manager') ? { containers } : null,
    tiktok: at('ttq') ? tiktok : null,
  };
}
