// The heatmap of one pattern, and that of all patterns' activities.
const ROW = 12, MOST_ROWS = 1000;

// Columns that fill the room, with a gap before the column `split`.
function columnsIn(room, left, count, split, least) {
  const gap = split < count ? 8 : 0, wide = Math.min(30, Math.max(least, (room - left - gap - 6) / count));
  const x = (column) => left + column * wide + (column >= split ? gap : 0);
  const at = (place) => range(count).findLast((column) => x(column) <= place) ?? 0;
  return { count, left, wide, x, at, right: x(count - 1) + wide };
}

// Named rows of cells. A row has `name`, `fill(column)` and `tip(column)`, and may be marked or open on a click.
function drawRows(chart, columns, rows, kind) {
  const top = chart.y, paths = new Map();
  rows.forEach((row, place) => {
    for (let column = 0; column < columns.count; column++) {
      const fill = row.fill(column);
      if (!paths.has(fill)) paths.set(fill, []);
      paths.get(fill).push(box(columns.x(column), top + place * ROW, columns.wide, ROW));
    }
    const look = row.isMarked ? { "font-weight": "bold", class: "marked" } : {};
    chart.text(row.name, columns.left - 5, top + place * ROW + 9.5, "end", { "font-size": 10, ...look });
  });
  for (const [fill, d] of paths) chart.add("path", { d: d.join(""), fill, class: kind, "shape-rendering": "crispEdges" });
  const marks = rows.map((row, place) => (row.isMarked ? box(1, top + place * ROW, columns.right, ROW) : "")).join("");
  if (marks) chart.line(marks, "black", { "stroke-width": 1.5 });
  const rowAt = (y) => rows[Math.min(rows.length - 1, Math.max(0, Math.floor((y - top) / ROW)))];
  const area = { x: columns.left, y: top, width: columns.right - columns.left, height: rows.length * ROW, opacity: 0 };
  const cover = chart.add("rect", { ...area, class: `${kind}-area` }, (x, y) => rowAt(y).tip(columns.at(x)));
  cover.addEventListener("click", ({ clientX, clientY }) => rowAt(pointIn(cover, clientX, clientY)[1]).open?.());
  chart.y += rows.length * ROW + 4;
}

// A column of the sample sheet as a row, with its key.
function stripOf(trait, conditions, most) {
  const { name, levels, codes, areNumbers } = trait, ends = areNumbers ? [quantile(levels, 0), quantile(levels, 1)] : [];
  const colour = (code) =>
    areNumbers ? shade(style.sequential, (levels[code] - ends[0]) / (ends[1] - ends[0] || 1)) : style.classes[code % style.classes.length];
  const classes = levels.length > style.classes.length
    ? [{ name: `${levels.length} classes, so colours repeat` }]
    : levels.map((level, code) => ({ name: level, fill: colour(code) }));
  return {
    name: shortened(name, most),
    fill: (column) => (codes[conditions[column]] < 0 ? "white" : colour(codes[conditions[column]])),
    tip: (column) => described(conditions[column], [trait]),
    key: areNumbers ? [{ name, shades: style.sequential, ends: ends.map(asText) }] : [{ name: `${name}:` }, ...classes],
  };
}

const diverging = (value, limit) => (Number.isNaN(value) ? style.missing : shade(style.diverging, (value / limit + 1) / 2));

function nameColumns(chart, columns, conditions) {
  const names = conditions.map((condition) => content.conditions[condition]);
  const step = chart.columnNames(names, (column) => columns.x(column) + columns.wide / 2, columns.wide);
  const some = conditions.length < content.nConditions ? `${conditions.length} of the ${asText(content.nConditions)} conditions are drawn. ` : "";
  return some + (step > 1 ? `One column in ${step} is named.` : "");
}

function patternHeatmap(number, room, marked, isWhole) {
  const pattern = patterns[number], conditions = [...pattern.own, ...pattern.others], most = room < 600 ? 12 : 26;
  const nStrongest = Math.min(isWhole ? MOST_ROWS : style.nGenes, pattern.genes.length);
  const places = range(pattern.genes.length).filter((place) => place < nStrongest || marked.has(pattern.genes[place]));
  const cells = places.flatMap((place) => conditions.map((condition) => values.at(pattern.genes[place], condition)));
  const limit = quantile(cells.map(Math.abs), 0.98) || quantile(cells.map(Math.abs), 1) || 1;
  const rowOf = (place, gene = pattern.genes[place]) => ({
    place,
    name: shortened(geneName(gene), most),
    isMarked: marked.has(gene),
    fill: (column) => diverging(values.at(gene, conditions[column]), limit),
    tip: (column) => `${fullName(gene)}: ${values.text(gene, conditions[column])}\n${described(conditions[column])}`,
  });
  const sides = [false, true].map((isDown) => places.filter((place) => pattern.isDown(place) === isDown).map((place) => rowOf(place)));
  const strips = label ? [stripOf(label, conditions, most)] : [];
  const left = widthOf([...sides.flat(), ...strips].map((row) => row.name), 11) + 24;
  const columns = columnsIn(room, left, conditions.length, pattern.own.length, isWhole ? 9 : 0.5);
  const chart = new Chart(`pattern_${number}`, titleOf(number), Math.max(Math.ceil(columns.right) + 4, Math.min(room, 560)));
  chart.text("its conditions", left, (chart.y += 10));
  if (pattern.others.length) chart.text("the others", Math.max(columns.right, left + 140), chart.y, "end");
  chart.y += 4;
  if (label) drawRows(chart, columns, strips, "strip");
  const dots = [], dot = Math.min(4, columns.wide / 2);
  sides.forEach((rows, isDown) => {
    if (!rows.length) return;
    if (sides[1].length) chart.upright(isDown ? "down" : "up", 11, chart.y + (rows.length * ROW) / 2, "middle");
    rows.forEach(({ place }, row) => pattern.own.forEach((_, column) => {
      if (!pattern.errors(place * pattern.own.length + column)) return;
      dots.push(box(columns.x(column) + (columns.wide - dot) / 2, chart.y + (row + 0.5) * ROW - dot / 2, dot, dot));
    }));
    drawRows(chart, columns, rows, "cells");
  });
  if (dots.length) chart.add("path", { d: dots.join(""), class: "errors", "pointer-events": "none" });
  const across = nameColumns(chart, columns, conditions), end = Number(limit.toPrecision(2));
  chart.key([
    { name: content.unit, shades: style.diverging, ends: [-end, end] },
    ...(cells.some(Number.isNaN) ? [{ name: "missing", fill: style.missing }] : []),
    ...(dots.length ? [{ name: "tolerated error", fill: "black", size: 4 }] : []),
  ]);
  for (const strip of strips) chart.key(strip.key);
  const sought = places.length > nStrongest ? ", and those searched for" : "";
  const down = nStrongest < pattern.genes.length ? `The ${nStrongest} strongest of its ${asText(pattern.genes.length)} genes are drawn${sought}. ` : "";
  chart.paragraph(down + across);
  return chart.finished();
}

function activityHeatmap(room, open) {
  const conditions = content.overview, most = room < 600 ? 12 : 30;
  const rows = range(Math.min(patterns.length, style.nPatterns)).map((number) => {
    const z = standardiser(conditions.map((condition) => activity.at(number, condition)));
    return {
      name: shortened(`${number}: ${hubs(number, room < 600 ? 1 : 2)}`, most),
      fill: (column) => diverging(z(activity.at(number, conditions[column])), 3),
      tip: (column) => `Pattern ${number}: ${activity.text(number, conditions[column])}\n${described(conditions[column])}`,
      open: () => open(number),
    };
  });
  const strips = traits.map((trait) => stripOf(trait, conditions, most));
  const columns = columnsIn(room, widthOf([...rows, ...strips].map((row) => row.name), 10) + 10, conditions.length, Infinity, 0.3);
  const which = rows.length < patterns.length ? `the first ${rows.length} patterns` : "the patterns";
  const chart = new Chart("activities", `The activity of ${which}`, Math.max(Math.ceil(columns.right) + 4, Math.min(room, 560)));
  drawRows(chart, columns, rows, "cells");
  if (strips.length) drawRows(chart, columns, strips, "strip");
  const note = nameColumns(chart, columns, conditions), [numbers, classes] = [1, 0].map((is) => strips.filter((_, at) => traits[at].areNumbers == is));
  chart.key([{ name: "activity, as a z-score", shades: style.diverging, ends: [-3, 3] }, ...numbers.flatMap((strip) => strip.key)]);
  for (const strip of classes) chart.key(strip.key);
  chart.paragraph(note + (rows.some((row) => row.name.includes("↓")) ? " A gene with ↓ is low where the activity is high." : ""));
  return chart.finished();
}
