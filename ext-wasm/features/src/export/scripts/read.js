(element, asTable) => {
  const isSeen = (inner) => {
    const style = getComputedStyle(inner);
    if (style.display === 'contents') return true;
    const box = inner.getBoundingClientRect();
    const isClipped = style.overflow !== 'visible' && Math.min(box.width, box.height) <= 1;
    const isAway = style.position !== 'static' && box.right <= 0 && Number.parseFloat(style.left) < -900;
    return inner.checkVisibility({ opacityProperty: true }) && !isClipped && !isAway;
  };
  const isLegible = (holder) => {
    const { color, fontSize, visibility } = getComputedStyle(holder);
    let backdrop = 'rgb(255, 255, 255)';
    for (let at = holder; at; at = at.parentElement) {
      const { backgroundColor, backgroundImage, position } = getComputedStyle(at);
      const isClear = backgroundColor === 'rgba(0, 0, 0, 0)';
      if (isClear && backgroundImage === 'none' && position === 'static') continue;
      backdrop = isClear || backgroundImage !== 'none' ? '' : backgroundColor;
      break;
    }
    return visibility === 'visible' && Number.parseFloat(fontSize) >= 2 && color !== backdrop;
  };
  const textOf = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return isLegible(node.parentElement) ? node.data.replace(/\s+/g, ' ') : '';
    if (node.nodeType !== Node.ELEMENT_NODE || !isSeen(node)) return '';
    const text = [...node.childNodes].map(textOf).join('');
    return node.localName !== 'br' && /^(inline|contents)/.test(getComputedStyle(node).display) ? text : `\n${text}\n`;
  };
  const lines = (node) =>
    textOf(node)
      .split('\n')
      .map((line) => line.replace(/ +/g, ' ').trim())
      .filter(Boolean);
  if (!asTable) return lines(element).join('\n');

  const ROW = 'tr,[role=row]';
  const isOwn = (row) => !element.contains(row.parentElement.closest(ROW));
  const rows = [...element.querySelectorAll(ROW)].filter((row) => isOwn(row) && isSeen(row) && !row.closest('tfoot'));
  const grid = rows.map(() => []);
  rows.forEach((row, top) => {
    let left = 0;
    for (const cell of [...row.children].filter(isSeen)) {
      while (grid[top][left]) left += 1;
      const end = left + (cell.colSpan ?? 1);
      for (const covered of grid.slice(top, top + ((cell.rowSpan ?? 1) || grid.length)))
        for (let place = left; place < end; place++) covered[place] = cell;
    }
  });
  const isHead = (cells) => cells.every((cell) => cell.matches('thead *,th:not([scope=row]),[role=columnheader]'));
  const firstOfBody = grid.findIndex((cells) => !isHead(cells));
  const heads = grid.splice(0, firstOfBody < 0 ? grid.length : firstOfBody);
  const name = (place) => [...new Set(heads.flatMap((cells) => cells[place] ?? []))].flatMap(lines).join(' ');
  return grid.map((cells) => {
    const record = new Map();
    cells.forEach((cell, place) => {
      record.set(name(place) && !record.has(name(place)) ? name(place) : `column_${place + 1}`, lines(cell).join(' '));
    });
    return Object.fromEntries(record);
  });
};
