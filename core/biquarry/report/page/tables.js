// Tables that sort, filter and open their rows.
const cellAt = ({ levels, codes }, row) => levels[codes[row]];

function tableOf(headings, rows) {
  const table = element("table"), body = table.createTBody();
  if (headings) table.createTHead().insertRow().append(...headings.map((name) => element("th", {}, name)));
  for (const values of rows) {
    const row = body.appendChild(element("tr"));
    for (const value of values) {
      const cell = row.appendChild(element("td", {}, value instanceof Node ? value : asText(value)));
      if (typeof value === "number") Object.assign(cell, { className: "number" }).dataset.value = value;
    }
  }
  return table;
}

// A table whose rows open. It is one stop for Tab, within which the arrow keys move.
function chooser(id, columns, count, open) {
  const buttons = columns.map(({ name, meaning }, place) =>
    element("button", { title: meaning ?? "", tabIndex: place ? -1 : 0 }, name));
  const table = tableOf(buttons, range(count).map((row) => columns.map((column) => cellAt(column, row))));
  const rows = [...table.tBodies[0].rows];
  rows.forEach((row) => (row.tabIndex = -1));
  table.tHead.addEventListener("keydown", ({ key, target }) =>
    buttons[buttons.indexOf(target) + { ArrowRight: 1, ArrowLeft: -1 }[key]]?.focus());
  table.tBodies[0].addEventListener("click", ({ target }) => open(rows.indexOf(target.closest("tr")), true));
  table.tBodies[0].addEventListener("keydown", (event) => {
    const shown = [...table.tBodies[0].rows].filter((row) => !row.hidden), at = shown.indexOf(event.target);
    const next = shown[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: shown.length - 1, Enter: at }[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
    open(rows.indexOf(next), event.key === "Enter");
    if (event.key === "Enter") showDetail();
  });
  byId("table").append(Object.assign(table, { id, className: "sortable chooser" }));
  return rows;
}

function markOpen(rows, number) {
  const stop = rows[number] ?? rows.find((row) => !row.hidden), frame = byId("table");
  for (const row of rows) {
    row.classList.toggle("open", row === rows[number]);
    row.tabIndex = row === stop ? 0 : -1;
  }
  if (!stop) return;
  const depth = stop.offsetTop - frame.scrollTop;
  if (depth < 0 || depth > frame.clientHeight - 20) frame.scrollTop = stop.offsetTop - frame.clientHeight / 2;
}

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

function filter({ value, dataset }) {
  const rows = [...byId(dataset.table).tBodies[0].rows], typed = value.trim().toLowerCase();
  for (const row of rows) row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(typed));
  const count = rows.filter((row) => !row.hidden).length;
  byId(`${dataset.table}-count`).textContent = typed ? `${count} of the ${rows.length} rows on this page.` : "";
}

addEventListener("click", ({ target }) => target.matches(".sortable th, .sortable th button") && sortBy(target.closest("th")));
addEventListener("input", ({ target }) => target.dataset.table && filter(target));
