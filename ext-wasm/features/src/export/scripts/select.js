(selector, name, labels) => {
  const within = (root) =>
    [...root.querySelectorAll('*')].flatMap((element) => (element.shadowRoot ? within(element.shadowRoot) : [element]));
  const isNamed = (select) => [...select.labels].some((label) => label.innerText.trim().startsWith(name));
  const fits = (select) => (selector ? select.matches(selector) : select.ariaLabel === name || isNamed(select));
  const select = within(document).find((element) => element.localName === 'select' && fits(element));
  const options = [...(select?.options ?? [])];
  const chosen = labels.map((label) => options.find((option) => option.label === label || option.value === label));
  if (!select || chosen.includes(undefined)) return false;
  for (const option of options) option.selected = chosen.includes(option);
  for (const type of ['input', 'change']) select.dispatchEvent(new Event(type, { bubbles: true }));
  return true;
};
