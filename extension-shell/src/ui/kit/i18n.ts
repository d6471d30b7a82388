// Texts for people, through chrome.i18n.

/** `english` must be a literal, as the build moves it into the messages file. `$1`, `$2` and so on stand for `values`. */
export const t = (english: string, ...values: (string | number)[]): string =>
  chrome.i18n.getMessage(
    english,
    values.map((value) => (typeof value === 'number' ? value.toLocaleString() : value)),
  );
