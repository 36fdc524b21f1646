"use strict";
// Sorting and searching for every table, and saving for every figure.
const byId = (id) => document.getElementById(id);

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const way = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    const key = "value" in cell.dataset ? parseFloat(cell.dataset.value) : cell.textContent;
    return { row, key, isGap: key === "" || Number.isNaN(key) };
  });
  const order = (a, b) =>
    typeof a === "number" ? a - b : a.localeCompare(b, undefined, { numeric: true });
  keyed.sort((a, b) => a.isGap - b.isGap || (a.isGap ? 0 : way * order(a.key, b.key)));
  body.append(...keyed.map(({ row }) => row));
}

// A row with a set of `names` is found by any whole name that is typed, or else by part of its text.
function search(input) {
  const rows = [...byId(input.dataset.table).tBodies[0].rows];
  const typed = input.value.trim().toLowerCase();
  const words = [typed, ...typed.split(/[\s,;]+/)].filter(Boolean);
  const isNamed = (row) => words.some((word) => row.names?.has(word));
  const hasText = (row) => (row.text ?? row.textContent.toLowerCase()).includes(typed);
  const isFound = rows.some(isNamed) ? isNamed : hasText;
  for (const row of rows) row.hidden = !isFound(row);
  const count = rows.filter((row) => !row.hidden).length;
  byId(`${input.dataset.table}-count`).textContent = typed ? `${count} of ${rows.length}.` : "";
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".sortable th, .sortable th button")) sortBy(target.closest("th"));
  if (target.matches(".save")) target.href = target.closest("figure").querySelector("img").src;
});
byId("search")?.addEventListener("input", ({ target }) => search(target));
