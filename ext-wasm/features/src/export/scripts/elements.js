(selector, isXPath, { count = 1, operator = '>=', visible = true, properties = {}, attributes = {} }) => {
  const found = isXPath && document.evaluate(selector, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const all = found
    ? Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at))
    : [...document.querySelectorAll(selector)];
  const has = (own, wanted) =>
    wanted && typeof wanted === 'object'
      ? Object.entries(wanted).every(([name, value]) => has(own?.[name], value))
      : own === wanted;
  const fits = (element) =>
    has(element, properties) &&
    Object.entries(attributes).every(([name, value]) => element.getAttribute(name) === value);
  const isCounted = { '==': all.length === count, '>=': all.length >= count, '<=': all.length <= count }[operator];
  return (isCounted && all.every(fits)) === visible;
};
