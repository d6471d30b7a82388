// The methods of smart's framework namespaces. Runs in the page's own world.
// Detection answers `getVersion` and `getSSRMode`.

import { follow, nodes } from '../signals/probe';
import { boundedCopy } from './bounded';
import { reactRoots, reduxStore, vueApps } from './roots';

const global = (path: string) => follow(window, path);
const attribute = (selector: string, name: string) => document.querySelector(selector)?.getAttribute(name);
const call = (owner: unknown, method: string, ...args: unknown[]) =>
  (follow(owner, method) as ((...args: unknown[]) => unknown) | undefined)?.apply(owner, args);

function cookie(name: string): string | undefined {
  const value = document.cookie.split('; ').find((pair) => pair.startsWith(`${name}=`));
  return value && decodeURIComponent(value.slice(name.length + 1));
}

function pick(from: unknown, ...keys: string[]) {
  return from == null ? null : Object.fromEntries(keys.map((key) => [key, follow(from, key)]));
}

const angularRoots = () => [...document.querySelectorAll('[ng-version]')];
const nuxtPayload = () => follow(vueApps()[0], '$nuxt.payload') ?? global('__NUXT__');

/** The bit of a fiber's mode that React sets when it measures rendering. */
const PROFILE_MODE = 2;

const namespaces: Record<string, Record<string, () => unknown>> = {
  react: {
    getRootCount: () => reactRoots().length,
    hasProfiler: () => reactRoots().some((root) => 'actualDuration' in root && (root.mode & PROFILE_MODE) !== 0),
    isHookInstalled: () => global('__REACT_DEVTOOLS_GLOBAL_HOOK__') != null,
  },
  vue: {
    getAppCount: () => vueApps().length,
    getConfig() {
      const config = follow(vueApps()[0], 'config') ?? follow(vueApps()[0], '$options._base.config');
      const globalProperties = Object.keys(follow(config, 'globalProperties') ?? {});
      return config && { ...pick(config, 'performance', 'devtools', 'silent', 'compilerOptions'), globalProperties };
    },
    isDevMode: () =>
      global('__VUE_HMR_RUNTIME__') != null || follow(vueApps()[0], '$options._base.config.productionTip') === true,
  },
  angular: {
    isDebugMode: () => global('ng.getComponent') != null || global('ng.probe') != null,
    isIvy: () => nodes().some((node) => '__ngContext__' in node),
    getRootCount: () => angularRoots().length,
    getState: () => angularRoots()[0] && call(global('ng'), 'getComponent', angularRoots()[0]),
  },
  svelte: {
    getMeta: () => nodes().reduce<unknown>((meta, node) => meta ?? follow(node, '__svelte_meta'), null),
    isDetected: () => true,
  },
  redux: {
    isInstalled: () => reduxStore() != null,
    getStoreState: () => reduxStore()?.getState(),
  },
  alpine: {
    getStoreKeys() {
      // Alpine keeps its stores to itself, but for the `$store` magic of an element.
      const stores = call(global('Alpine'), 'evaluate', document.body, '$store');
      return Object.keys(stores ?? {});
    },
    getComponentCount: () => document.querySelectorAll('[x-data]').length,
  },
  nextjs: {
    getData: () => global('__NEXT_DATA__'),
    getRouter() {
      const router = global('next.router');
      if (follow(router, 'pathname')) return pick(router, 'pathname', 'route', 'query', 'asPath', 'locale', 'isReady');
      const query = Object.fromEntries(new URLSearchParams(location.search));
      return { pathname: location.pathname, query, asPath: location.pathname + location.search };
    },
    getRouteManifest: () => global('__BUILD_MANIFEST'),
  },
  nuxt: {
    getData: nuxtPayload,
    getConfig: () => global('__NUXT__.config') ?? follow(vueApps()[0], '$nuxt.$config'),
    isSSR: () => follow(nuxtPayload(), 'serverRendered') === true,
  },
  remix: {
    getContext: () => global('__remixContext'),
    getRouteData: () => global('__remixRouter.state.loaderData') ?? global('__remixContext.state.loaderData'),
  },
  gatsby: {
    getData: () => ({ pagePath: global('pagePath'), compilationHash: global('___webpackCompilationHash') }),
    getPageData: () => follow(call(global('___loader'), 'loadPageSync', location.pathname), 'json'),
  },
  shopify: {
    getShop: () => pick(global('Shopify'), 'shop', 'locale', 'country', 'currency', 'theme'),
    getCart: async () =>
      global('Shopify.cart') ?? (await fetch(`${global('Shopify.routes.root') ?? '/'}cart.js`)).json(),
  },
  wordpress: {
    isWP: () => true,
    getRestUrl: () => attribute("link[rel='https://api.w.org/']", 'href') ?? global('wpApiSettings.root'),
    getPlugins() {
      const addresses = [...document.querySelectorAll('script[src], link[href]')].map(
        (asset) => asset.getAttribute('src') ?? asset.getAttribute('href'),
      );
      return [...new Set(addresses.flatMap((address) => address?.match(/\/wp-content\/plugins\/([^/]+)/)?.[1] ?? []))];
    },
  },
  woocommerce: { getParams: () => global('woocommerce_params') ?? global('wc_add_to_cart_params') },
  laravel: {
    getCSRF: () =>
      attribute('meta[name=csrf-token]', 'content') ?? attribute('input[name=_token]', 'value') ?? cookie('XSRF-TOKEN'),
  },
  django: { getCSRF: () => attribute('input[name=csrfmiddlewaretoken]', 'value') ?? cookie('csrftoken') },
  drupal: { getSettings: () => global('drupalSettings') ?? global('Drupal.settings') },
};

export async function inspect(namespace: string, method: string): Promise<unknown> {
  const run = namespaces[namespace]?.[method];
  if (!run) throw new Error(`${namespace}.${method} is not implemented`);
  return boundedCopy(await run()) ?? null;
}
