// What a reader would find wrong on a narrow screen, measured number by number.
async () => {
  const faults = [];
  const settle = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const numbersIn = (root) => {
    const found = [];
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const node = texts.currentNode;
      if (node.parentElement.closest("svg, script, nav, .hash")) continue;
      for (const match of node.data.matchAll(/(?<![\p{L}\d])−?\d+(?:[,.\u00a0\u202f]\d+)*(?![\p{L}\d])|--[a-z-]+/gu)) {
        const range = new Range();
        range.setStart(node, match.index);
        range.setEnd(node, match.index + match[0].length);
        if (range.getClientRects().length) found.push({ range, text: match[0], cell: node.parentElement.closest("th, td") });
      }
    }
    return found;
  };

  await document.fonts.ready;
  await settle();
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth) faults.push("the page scrolls");
  for (const { range, text, cell } of numbersIn(document.body)) {
    if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) faults.push(`broken: ${text}`);
    if (cell && range.getBoundingClientRect().right > cell.getBoundingClientRect().right + 1) faults.push(`spills: ${text}`);
  }
  for (const name of document.querySelectorAll(".bars th")) {
    for (const word of name.firstChild.data.matchAll(/\p{L}+/gu)) {
      const range = new Range();
      range.setStart(name.firstChild, word.index);
      range.setEnd(name.firstChild, word.index + word[0].length);
      if (range.getClientRects().length > 1) faults.push(`broken: ${word[0]}`);
    }
  }
  for (const drawing of document.querySelectorAll(".drawing")) {
    if (drawing.scrollWidth > drawing.clientWidth) faults.push("a figure is cut");
  }

  for (const frame of document.querySelectorAll(".table")) {
    const hidden = frame.scrollWidth - frame.clientWidth;
    const caption = frame.querySelector("caption");
    const hint = caption ? getComputedStyle(caption, "::after").content : "";
    if (hint.includes("Deslice") !== hidden > 0) faults.push(`wrong hint: ${frame.ariaLabel}`);
    if (!hidden) continue;
    const numbers = numbersIn(frame.querySelector("tbody"));
    const unread = new Set(numbers);
    for (let wanted = 0; wanted < hidden + 45; wanted += 45) {
      frame.scrollLeft = wanted;
      await settle();
      const view = frame.getBoundingClientRect();
      const first = frame.querySelector("tbody tr > *").getBoundingClientRect();
      if (Math.abs(first.left - view.left) > 1) faults.push(`first column lost: ${frame.ariaLabel}`);
      for (const number of numbers) {
        const box = number.range.getBoundingClientRect();
        const left = number.cell.cellIndex ? first.right : view.left;
        const isWhole = box.left >= left - 1 && box.right <= view.right + 1;
        const isOut = box.right <= left + 1 || box.left >= view.right - 1;
        const isSharp = getComputedStyle(number.cell).filter === "none";
        if (isSharp && isWhole) unread.delete(number);
        if (isSharp && !isWhole && !isOut) faults.push(`cut: ${number.text}`);
      }
    }
    for (const { text } of unread) faults.push(`never in view: ${text}`);
    frame.scrollLeft = 0;
  }
  return faults;
}
