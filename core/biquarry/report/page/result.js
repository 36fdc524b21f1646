// A result's page follows its view: the query `q`, the open `pattern`, the column `by`, and `whole`.
const titleOf = (number) => `Pattern ${number}: ${shortened(hubs(number, 3), 60)}`;
const patternRows = chooser("patterns", content.columns, patterns.length, (pattern, isNewStep) => go({ pattern }, isNewStep));
let found, opened;
const shownGene = () => found.genes.find((gene) => patterns[opened].genes.includes(gene));

function titled(title, headings, rows, isMarked = () => false, ...controls) {
  const table = tableOf(headings, [...rows.filter(isMarked), ...rows.filter((row) => !isMarked(row))]);
  [...table.tBodies[0].rows].slice(0, rows.filter(isMarked).length).forEach((row) => row.classList.add("marked"));
  const body = rows.length ? element("div", { className: "scrolls short" }, table) : element("p", { className: "quiet" }, "There are none.");
  return element("div", {}, element("h3", {}, title, " ", ...controls), body);
}

function showHits(query) {
  found = { ...search(query), query };
  if (byId("search").value !== query) byId("search").value = query;
  byId("found").textContent = found.message;
  byId("table").hidden = !found.hits.length;
  for (const row of patternRows) row.hidden = true;
  for (const number of found.hits) patternRows[number].hidden = false;
  document.querySelector("#patterns [aria-sort]")?.removeAttribute("aria-sort");
  byId("patterns").tBodies[0].append(...found.hits.map((number) => patternRows[number]));
}

function showGene(gene) {
  const holders = found.hits.filter((number) => patterns[number].genes.includes(gene));
  const rows = holders.map((number) => {
    const { genes, weights, isDown } = patterns[number], place = genes.indexOf(gene);
    const link = element("a", { href: addressOf({ pattern: number }) }, titleOf(number));
    return [link, isDown(place) ? "down" : "up", weights[place], `${place + 1} of ${genes.length}`];
  });
  byId("gene-title").textContent = fullName(gene);
  byId("gene-patterns").replaceChildren(element("div", { className: "scrolls short" }, tableOf(["pattern", "sign", "weight", "rank"], rows)));
  const sorted = range(values.width).filter((each) => !Number.isNaN(values.at(gene, each))).sort((a, b) => values.at(gene, b) - values.at(gene, a));
  const count = Math.min(5, Math.ceil(sorted.length / 2));
  const named = (conditions) => conditions.map((each) => `${content.conditions[each]} (${values.text(gene, each)})`).join(", ");
  const among = values.width < content.nConditions ? `Of the ${values.width} conditions whose values are on this page, it` : "It";
  byId("gene-extremes").textContent = `${among} is highest in ${named(sorted.slice(0, count))}, and lowest in ${named(sorted.slice(-count).reverse())}.`;
}

function showPattern(number) {
  const pattern = patterns[number], hasSymbols = pattern.genes.some((gene) => content.symbols[gene]);
  byId("detail-title").textContent = titleOf(number);
  byId("sentence").textContent = pattern.sentence;
  document.querySelector('[data-genes="symbols"]').hidden = !hasSymbols;
  const headings = ["condition", ...(content.label ? [content.label] : []), "activity"];
  byId("extremes").replaceChildren(titled("Highest in", headings, pattern.highest), titled("Lowest in", headings, pattern.lowest));
  const isSought = (row) => found.text && row.some((value) => contains(value, found.text));
  const details = content.details.filter(({ rows }) => rows[number].length);
  const lacking = content.details.filter(({ rows }) => !rows[number].length).map(({ title }) => `${title}: none.`);
  byId("details").replaceChildren(
    ...details.map(({ title, columns, rows }) => titled(title, columns.map(({ name }) => name), rows[number], isSought)),
    element("p", { className: "quiet whole" }, lacking.join(" ")));
  const sought = new Set(found.genes.map((gene) => content.genes[gene]));
  byId("members").replaceChildren(...[false, true].flatMap((isDown) => {
    const places = range(pattern.genes.length).filter((place) => pattern.isDown(place) === isDown);
    const genes = places.map((place) => pattern.genes[place]);
    const rows = genes.map((gene, at) => [content.genes[gene], ...(hasSymbols ? [content.symbols[gene]] : []), pattern.weights[places[at]]]);
    const button = element("button", { className: "control", onclick: () => copy(rows.map(([id]) => id).join("\n"), button) }, "Copy");
    const title = `${isDown ? "Down" : "Up"} where the activity is high: ${asText(genes.length)}`;
    const isMarked = (row) => sought.has(row[0]) || isSought(row);
    return genes.length ? [titled(title, ["gene", ...(hasSymbols ? ["symbol"] : []), "weight"], rows, isMarked, button)] : [];
  }), ownConditions(number, isSought));
  byId("scores").replaceChildren(...content.columns.slice(1).map((column) => element("p", {},
    element("b", {}, column.name), `: ${asText(cellAt(column, number)) || "none"}. `, element("span", { className: "quiet" }, column.meaning))));
}

function ownConditions(number, isSought) {
  const { isInside, nInside } = patterns[number], own = range(activity.width).filter(isInside);
  const shown = own.sort((a, b) => activity.at(number, b) - activity.at(number, a)).slice(0, 500);
  const rows = shown.map((each) => [content.conditions[each], ...(label ? [cellAt(label, each)] : []), Number(activity.text(number, each))]);
  const title = `Its conditions: ${shown.length < nInside ? `${shown.length} of ` : ""}${asText(nInside)}`;
  return titled(title, ["condition", ...(label ? [label.name] : []), "activity"], rows, isSought);
}

function draw(id, chartFor) {
  const frame = byId(id), room = frame.clientWidth;
  if (room) frame.replaceChildren(chartFor(room));
}

function drawCharts() {
  if (opened === undefined) return;
  const { by, whole } = view(), number = opened, pattern = patterns[number], gene = shownGene();
  const named = (name) => traits.find((trait) => trait.name === name);
  const trait = by === undefined ? named(pattern.trait) ?? label : named(by);
  byId("by").selectedIndex = traits.indexOf(trait) + 1;
  byId("whole").checked = Boolean(whole);
  const row = (table, place) => ({ at: (each) => table.at(place, each), text: (each) => table.text(place, each) });
  const own = { name: `pattern_${number}_activity`, title: titleOf(number), unit: "activity", isOwn: pattern.isInside };
  draw("activity", (room) => dotChart({ ...own, conditions: evenSample, ...row(activity, number) }, trait, room));
  draw("heatmap", (room) => patternHeatmap(number, room, new Set(found.genes), whole));
  draw("parallel", (room) => parallelChart(number, room));
  if (gene === undefined) return;
  const its = { name: "gene", title: fullName(gene), unit: content.unit, isOwn: () => true };
  draw("gene-values", (room) => dotChart({ ...its, conditions: range(values.width), ...row(values, gene) }, by === undefined ? label : trait, room));
}

function drawOverview() {
  draw("activities", (room) => activityHeatmap(room, (pattern) => {
    go({ pattern, q: "" });
    showDetail();
  }));
}

function show() {
  const { q = "", pattern } = view();
  if (q !== found?.query) showHits(q);
  opened = found.hits.includes(Number(pattern)) ? Number(pattern) : found.hits[0];
  byId("gene").hidden = !found.genes.length;
  byId("detail").hidden = opened === undefined;
  markOpen(patternRows, opened);
  if (found.genes.length) showGene(shownGene());
  if (opened !== undefined) showPattern(opened);
  drawCharts();
}

for (const row of byId("patterns").rows) {
  content.columns.forEach(({ name, isFirst }, place) => {
    row.cells[place].dataset.name = name;
    row.cells[place].classList.toggle("further", !isFirst);
  });
}
byId("by").append(element("option", {}, "the samples"), ...traits.map(({ name }) => element("option", {}, name)));
byId("by").addEventListener("change", ({ target }) => go({ by: traits[target.selectedIndex - 1]?.name ?? " " }, false));
byId("whole").addEventListener("change", ({ target }) => go({ whole: target.checked ? "1" : "" }, false));
byId("search").addEventListener("input", ({ target }) => {
  go({ q: target.value, pattern: "" }, !view().q);
  byId("to-patterns").scrollIntoView();
});
byId("search").addEventListener("keydown", (event) => {
  if (opened === undefined || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Enter") showDetail();
  else patternRows[opened].focus();
});
for (const button of document.querySelectorAll("[data-genes]")) {
  const name = button.dataset.genes === "ids" ? (gene) => content.genes[gene] : geneName;
  button.addEventListener("click", () => copy(patterns[opened].genes.map(name).join("\n"), button));
}
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (drawnWidth === (drawnWidth = innerWidth)) return;
  drawOverview();
  drawCharts();
});
addEventListener("popstate", show);
drawOverview();
show();
if (view().pattern) addEventListener("load", showDetail);
else if (view().q) addEventListener("load", () => byId("to-patterns").scrollIntoView());
