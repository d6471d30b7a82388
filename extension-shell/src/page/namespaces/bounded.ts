const MOST_VALUES = 200_000;
const DEEPEST = 40;

/** A copy that JSON can hold. Unlike `plain`, it drops functions, and bounds the count of values as a whole. */
export function boundedCopy(root: unknown): unknown {
  const ancestors = new Set<object>();
  let left = MOST_VALUES;
  const copy = (value: unknown): unknown => {
    if (typeof value === 'function' || typeof value === 'symbol') return undefined;
    if (typeof value === 'bigint') return String(value);
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof Date) return value.toJSON();
    if (value instanceof Node || value === window) return '[DOM]';
    if (ancestors.has(value)) return '[Circular]';
    if (ancestors.size >= DEEPEST || --left < 0) return '[Truncated]';
    ancestors.add(value);
    const entries = () => (value instanceof Map ? [...value] : Object.entries(value));
    const copied =
      Array.isArray(value) || value instanceof Set
        ? [...value].map(copy)
        : Object.fromEntries(entries().map(([key, item]) => [key, copy(item)]));
    ancestors.delete(value);
    return copied;
  };
  return copy(root);
}
