// The flat parallel-coordinates view: the density of a pattern's genes over an axis for each condition.
const FEWEST_FOR_DENSITY = 30, STEPS = 4, BINS = 40;

function parallelChart(number, room) {
  const pattern = patterns[number], every = [...pattern.own, ...pattern.others];
  const own = thinned(pattern.own, Math.max(style.nAxes / 2, style.nAxes - pattern.others.length));
  const axes = [...own, ...thinned(pattern.others, style.nAxes - own.length)];
  const lines = thinned(range(pattern.genes.length), 2000).map((place) => {
    const at = (condition) => values.at(pattern.genes[place], condition), z = standardiser(every.map(at));
    return axes.map((condition) => z(at(condition)) * (pattern.isDown(place) ? -1 : 1));
  });
  const chart = new Chart(`pattern_${number}_parallel`, titleOf(number), Math.min(room, 640));
  const [left, right, top, bottom] = [44, chart.width - 12, chart.y, chart.y + 200];
  const y = scaleOf([0.005, 0.995].map((share) => quantile(lines.flat(), share)), bottom, top);
  const spacing = (right - left) / Math.max(axes.length - 1, 1), x = (axis) => left + axis * spacing;
  const depths = lines.map((line) => line.map((z) => Math.min(bottom - 0.01, Math.max(top, y(z)))));
  const key = lines.length < FEWEST_FOR_DENSITY ? drawLines(chart, depths, x) : drawDensity(chart, depths, x, top, bottom);
  if (own.length < axes.length) chart.line(`M${x(own.length - 0.5)} ${top}V${bottom}`, style.light, { "stroke-width": 1.5 });
  chart.yAxis(y, "signed z-score", left, top, bottom);
  chart.y = bottom;
  chart.columnNames(axes.map((condition) => content.conditions[condition]), x, spacing);
  chart.key([key]);
  chart.paragraph(own.length < axes.length ? `The first ${own.length} axes are conditions of the pattern.` : "");
  return chart.finished();
}

function drawLines(chart, depths, x) {
  for (const line of depths) {
    const steps = line.map((depth, axis) => (Number.isNaN(depth) ? "" : `${line[axis - 1] >= 0 ? "L" : "M"}${x(axis)} ${depth}`));
    chart.line(steps.join(""), style.dark, { opacity: 0.5 });
  }
  return { name: "A line is a gene." };
}

function drawDensity(chart, depths, x, top, bottom) {
  const high = (bottom - top) / BINS;
  const shares = range((depths[0].length - 1) * STEPS).map((column) => {
    const axis = Math.floor(column / STEPS), along = ((column % STEPS) + 0.5) / STEPS, counts = new Float64Array(BINS);
    const passing = observed(depths.map((line) => line[axis] + along * (line[axis + 1] - line[axis])));
    for (const depth of passing) counts[Math.floor((depth - top) / high)] += 1 / passing.length;
    return range(BINS).map((bin) => ((counts[bin - 1] ?? 0) + 2 * counts[bin] + (counts[bin + 1] ?? 0)) / 4);
  });
  const most = quantile(shares.flat(), 1) || 1, paths = new Map(style.sequential.map((fill) => [fill, []]));
  shares.forEach((own, column) => own.forEach((share, bin) =>
    paths.get(shade(style.sequential, share / most)).push(box(x(column / STEPS), top + bin * high, x(1 / STEPS) - x(0), high))));
  for (const [fill, d] of paths) if (d.length) chart.add("path", { d: d.join(""), fill, "shape-rendering": "crispEdges" });
  return { name: "share of the genes", shades: style.sequential, ends: [0, Number(most.toPrecision(2))] };
}
