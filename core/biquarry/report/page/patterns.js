// The table of patterns, and the one that is open.
function asText(value) {
  if (typeof value !== "number") return value ?? "";
  if (Math.abs(value) >= 100 && Math.abs(value) < 1e15) return Math.round(value).toLocaleString("en");
  return value && Math.abs(value) < 1e-3 ? value.toExponential(1) : String(Number(value.toPrecision(3)));
}

function addRow(body, values) {
  const row = body.insertRow();
  for (const value of values) {
    const cell = row.insertCell();
    cell.textContent = cell.title = asText(value);
    if (typeof value === "number") Object.assign(cell, { className: "number" }).dataset.value = value;
  }
  return row;
}

// The heading and the table that an evaluator adds to one pattern.
function detailOf({ title, columns, rows }, number) {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const heading = element("h3", { textContent: title });
  if (!rows[number].length) return [heading, element("p", { className: "quiet", textContent: "There are none." })];
  const table = element("table"), frame = element("div", { className: "scrolls" });
  table.createTHead().insertRow().append(...columns.map((textContent) => element("th", { textContent })));
  const body = table.createTBody();
  for (const row of rows[number]) addRow(body, row);
  frame.append(table);
  return [heading, frame];
}

function openPattern(number) {
  const pattern = content.patterns[number], [, genes, conditions] = pattern.row;
  document.querySelector("#patterns .open")?.classList.remove("open");
  patternRows[number].classList.add("open");
  byId("detail-title").textContent = `Pattern ${number}: ${asText(genes)} genes in ${asText(conditions)} conditions`;
  const isThinned = pattern.down.length < genes || pattern.across.length < content.n_conditions;
  byId("detail-note").textContent =
    "A row of the heatmap, and a line below it, is a gene. Values past the scale are drawn at its end." +
    (isThinned ? ` An even sample of ${pattern.down.length} genes and ${pattern.across.length} conditions is drawn.` : "");
  byId("picture").replaceChildren(picture(pattern, byId("picture").clientWidth));
  byId("gene-list").value = pattern.genes.map((gene) => content.genes[gene]).join("\n");
  const more = conditions - pattern.conditions.length;
  byId("condition-list").value =
    pattern.conditions.map((c) => content.conditions[c]).join("\n") + (more ? `\n(and ${more} more)` : "");
  byId("details").replaceChildren(...content.details.flatMap((detail) => detailOf(detail, number)));
  byId("save-pattern").download = `pattern_${number}.svg`;
  byId("copy").textContent = "Copy";
}

for (const name of [...content.columns, "first genes"]) {
  const heading = byId("patterns").tHead.rows[0].appendChild(document.createElement("th"));
  heading.appendChild(document.createElement("button")).textContent = name;
}
const patternRows = content.patterns.map((pattern, number) => {
  const first = pattern.genes.slice(0, 4).map((gene) => content.symbols[gene] || content.genes[gene]);
  const row = addRow(byId("patterns").tBodies[0], [...pattern.row, first.join(", ")]);
  const names = pattern.genes.flatMap((gene) => [content.genes[gene], content.symbols[gene]]);
  row.names = new Set(names.map((name) => name.toLowerCase()));
  const words = content.details.flatMap(({ rows }) => rows[number].flat()).filter((value) => typeof value === "string");
  row.text = [...names, ...words, row.textContent].join("\n").toLowerCase();
  row.tabIndex = 0;
  row.addEventListener("click", () => openPattern(number));
  row.addEventListener("keydown", ({ key }) => key === "Enter" && openPattern(number));
  return row;
});
byId("copy").addEventListener("click", ({ target }) => {
  byId("gene-list").select();
  navigator.clipboard?.writeText(byId("gene-list").value).then(
    () => (target.textContent = "Copied"),
    () => (target.textContent = "Press Ctrl-C"),
  );
});
byId("save-pattern").addEventListener("click", ({ target }) => {
  const svg = new XMLSerializer().serializeToString(byId("picture").firstChild);
  target.href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
});
openPattern(0);
