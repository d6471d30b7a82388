// Runs axe-core, which the core has loaded into this world as a file of its own.

import type Axe from 'axe-core';
import type { AxeRun, JsonText } from '../../generated/page-types';
import { toJson } from '../common/json';

declare const axe: typeof Axe;

import type { Collector } from '../collector/main';

declare const tabroost: Collector;

const MOST_ELEMENTS = 25;
/** What only a whole page needs. */
const PAGE_RULES = ['document-title', 'html-has-lang', 'bypass', 'meta-viewport'];

/** An element with the id `axe` makes a global of that name too. */
export const isLoaded = () => typeof axe === 'object' && typeof axe.run === 'function';

async function check(scope: number | null, tags: string[]): Promise<JsonText<AxeRun | null>> {
  const rules = window === top ? {} : Object.fromEntries(PAGE_RULES.map((id) => [id, { enabled: false }]));
  const context = typeof scope === 'number' ? tabroost.element(scope) : document;
  if (!context) return 'null';
  // Each frame has a run of its own, and `preload` would make requests.
  const options = { runOnly: tags, rules, iframes: false, preload: false, elementRef: true };
  const { violations, incomplete, passes } = await axe.run(context, { ...options, resultTypes: ['violations'] });
  const describe = ({ element, target, html, failureSummary }: Axe.NodeResult) => ({
    ordinal: element && tabroost.ordinal(element),
    selector: target.flat().join(' >>> '),
    html_snippet: html.replace(/(<input\b(?:[^>"]|"[^"]*")*?) value="[^"]*"/g, '$1').slice(0, 300),
    fix: failureSummary,
  });
  return toJson({
    version: axe.version,
    passed: passes.map(({ id }) => id),
    undecided: incomplete.map(({ id }) => id),
    violations: violations.map(({ id, impact, description, helpUrl, nodes }) => ({
      rule_id: id,
      impact,
      description,
      help_url: helpUrl,
      element_count: nodes.length,
      elements: nodes.slice(0, MOST_ELEMENTS).map(describe),
    })),
  });
}

/** axe-core refuses a run while another is under way. */
export function run(scope: number | null, tags: string[]): Promise<JsonText<AxeRun | null>> {
  const next = () => check(scope, tags);
  const turn = Promise.resolve(Reflect.get(axe, 'turn')).then(next, next);
  Reflect.set(axe, 'turn', turn);
  return turn;
}
