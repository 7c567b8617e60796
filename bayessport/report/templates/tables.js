"use strict";
// Sorting, searching and folding, for every table on the page.

const collator = new Intl.Collator(undefined, { numeric: true });
const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function compareCells(first, second, direction) {
  const [a, b] = [first.dataset.key, second.dataset.key];
  if (a === undefined) return direction * collator.compare(first.textContent, second.textContent);
  // Empty cells come last, whichever way the column is sorted.
  return a === "" || b === "" ? (a === "") - (b === "") : direction * (a - b);
}

for (const box of document.querySelectorAll(".sortable")) {
  const body = box.querySelector("tbody");
  const headings = [...box.querySelectorAll("th")];
  const [search, more] = [box.querySelector("input"), box.querySelector(".more")];
  let fold = Number(box.dataset.fold);

  const show = () => {
    const wanted = searchable(search?.value.trim() ?? "");
    let found = 0;
    for (const row of body.rows) {
      const texts = [...row.querySelectorAll(".text")];
      const matches = !wanted || texts.some((cell) => searchable(cell.textContent).includes(wanted));
      row.hidden = !matches || ++found > fold;
    }
    if (more) {
      more.hidden = found <= fold;
      more.textContent = `Show all ${found.toLocaleString("en")}`;
    }
  };

  const sortBy = (heading) => {
    const column = heading.cellIndex;
    const readsUpward = column === 0 || heading.classList.contains("text");
    const ascending = heading.ariaSort ? heading.ariaSort !== "ascending" : readsUpward;
    for (const each of headings) each.ariaSort = null;
    heading.ariaSort = ascending ? "ascending" : "descending";
    const compare = (a, b) => compareCells(a.cells[column], b.cells[column], ascending ? 1 : -1);
    body.append(...[...body.rows].sort(compare));
    show();
  };

  for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
  search?.addEventListener("input", show);
  more?.addEventListener("click", () => {
    fold = Infinity;
    show();
  });
  show();
}
