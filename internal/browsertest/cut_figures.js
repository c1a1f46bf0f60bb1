// Lists the figures that a narrow window does not show whole: broken over two lines, running out of their own box,
// or reaching past the edge of a part that scrolls or clips. Scripts and commands keep their lines, and are left out.
(() => {
  // Digits that go on from a letter, as in s1001 or sweep_12, are part of a name.
  const figure = /(?<![\p{L}\d_.,]|\p{L}-)\d+(?:[.,:]\d+)*/gu;
  const slack = 1;

  const blockOf = element => getComputedStyle(element).display === "inline" && element instanceof HTMLElement ? blockOf(element.parentElement) : element;

  // A figure may span several elements, so the text of each block is taken together.
  const blocks = new Map();
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const parent = walker.currentNode.parentElement;
    if (parent.checkVisibility() && !parent.closest("pre, code, textarea, .unseen")) {
      const block = blockOf(parent);
      blocks.set(block, [...(blocks.get(block) ?? []), walker.currentNode]);
    }
  }

  const rectsOf = (nodes, start, end) => nodes.flatMap(node => {
    const [from, to] = [Math.max(start, 0), Math.min(end, node.length)];
    start -= node.length;
    end -= node.length;
    if (from >= to) return [];
    const range = new Range();
    range.setStart(node, from);
    range.setEnd(node, to);
    return [...range.getClientRects()].filter(rect => rect.width > 0);
  });

  const leaves = (rects, element) => {
    const box = element.getBoundingClientRect();
    return rects.some(rect => rect.left < box.left - slack || rect.right > box.right + slack);
  };

  const faultOf = (block, rects) => {
    if (rects.some(rect => rect.top >= rects[0].top + rects[0].height / 2 && rect.left < rects[0].right - slack)) return "is broken over two lines";
    if (block instanceof HTMLElement && getComputedStyle(block).textOverflow === "ellipsis") return ""; // A name that is cut short says so.
    if (leaves(rects, block)) return "runs out of its box";
    for (let outer = block; outer; outer = outer.parentElement) {
      const clips = getComputedStyle(outer).overflowX !== "visible" || outer === document.documentElement;
      if (clips && leaves(rects, outer)) return "is cut off";
    }
    return "";
  };

  // With other data, a table that still scrolls would cut one.
  const scrolling = [...document.querySelectorAll(".scroll")].filter(part => part.scrollWidth > part.clientWidth + slack);

  return scrolling.map(part => `the table “${part.ariaLabel}” scrolls sideways`).concat([...blocks].flatMap(([block, nodes]) => {
    const text = nodes.map(node => node.data).join("");
    return [...text.matchAll(figure)].flatMap(match => {
      const fault = faultOf(block, rectsOf(nodes, match.index, match.index + match[0].length));
      return fault ? [`the figure ${match[0]} ${fault}, in <${block.localName}> ${text.trim().slice(0, 60)}`] : [];
    });
  }));
})()
