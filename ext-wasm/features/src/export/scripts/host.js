(_element, pattern) => {
  const source = pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*');
  // A blank frame has its parent's origin, and no host of its own.
  const host = location.hostname || URL.parse(self.origin)?.hostname;
  if (host && new RegExp(`^${source}$`, 'i').test(host)) return true;
  throw new Error(`The page is on ${host ?? 'no host'}, not on ${pattern}, so nothing was done.`);
};
