async (check, timeout) => {
  const deadline = Date.now() + timeout;
  while (!(await check())) {
    if (Date.now() > deadline) throw new Error('The expression did not become true.');
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
};
