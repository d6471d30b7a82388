export const asValue = (value) => (typeof value === 'object' ? value : String(value));

/** A field is named without regard to case and punctuation, and a list's `count` is its length. */
export function lookUp(params, name) {
  const fold = (text) => text.toUpperCase().replace(/[^\p{L}\p{N}]/gu, '');
  const step = (within, field) => {
    if (Array.isArray(within) && field === 'count') return within.length;
    const found = within[field] ?? Object.entries(within).find(([other]) => fold(other) === fold(field))?.[1];
    if (found == null) throw new Error(`${name} has no value.`);
    return found;
  };
  return name.split('.').reduce(step, params);
}

export function itemsIn(list) {
  if (Array.isArray(list)) return list;
  return /^\s*\[/.test(list) ? JSON.parse(list) : (list.match(/\S(.*\S)?/g) ?? []);
}

/** What the steps read becomes a list, to which each item adds. The tabs that they open are closed after them. */
export async function forEach(items, { params, outputs, tabs }, steps) {
  const [outer, gathered, open] = [{ ...outputs }, {}, tabs.length];
  for (const item of items) {
    for (const name of Object.keys(outputs)) delete outputs[name];
    await steps(item);
    for (const [name, value] of Object.entries(outputs)) gathered[name] = (gathered[name] ?? []).concat(value);
    await Promise.all(tabs.splice(open).map((tab) => tab.close()));
  }
  Object.assign(outputs, outer, gathered);
  Object.assign(params, gathered);
}

export function partOf(text, pattern) {
  const found = text.match(new RegExp(pattern));
  if (!found) throw new Error(`"${text}" does not fit the pattern ${pattern}`);
  return found[1] ?? found[0];
}

export function textBetween(text, before, after) {
  const parts = before ? text.split(before) : ['', text];
  const isThere = parts.length === 2 && parts[1].includes(after);
  const found = isThere && (after ? parts[1].split(after)[0] : parts[1]).trim();
  if (!found) throw new Error(`There is no one text to copy between "${before}" and "${after}"`);
  return found;
}

const collapsed = (text) => text.replace(/\s+/g, ' ').trim();
export const equals = (text, whole) => collapsed(text) === collapsed(whole);
export const contains = (text, part) => collapsed(text).includes(collapsed(part));
