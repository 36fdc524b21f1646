// A dot for each sample: a pattern's activity or a gene's values, against a column of the sheet.
const MOST_CLASSES = 40;

// The series has `name`, `title`, `unit`, `conditions`, and `at`, `text` and `isOwn` of a condition.
function dotChart(series, trait, room) {
  const chart = new Chart(series.name, series.title, Math.min(room, 640));
  const isKnown = (condition) => !Number.isNaN(series.at(condition)) && (!trait || trait.codes[condition] >= 0);
  const conditions = series.conditions.filter(isKnown), r = conditions.length > 500 ? 1.5 : 3;
  const dots = (shown, x, y) => {
    for (const isOwn of [false, true]) {
      for (const condition of shown.filter((each) => series.isOwn(each) === isOwn)) {
        const place = { cx: x(condition).toFixed(1), cy: y(condition).toFixed(1), r, fill: isOwn ? style.dark : style.light };
        chart.add("circle", { ...place, "fill-opacity": 0.8 }, () => `${series.text(condition)}\n${described(condition, [trait, label])}`);
      }
    }
  };
  const notes = [(trait && !trait.areNumbers ? byClass : byNumber)(chart, series, trait, conditions, dots)];
  if (!conditions.every(series.isOwn)) chart.key([{ name: "in the pattern", fill: style.dark }, { name: "other", fill: style.light }]);
  if (series.conditions.length < content.nConditions) notes.push(`${asText(series.conditions.length)} of the ${asText(content.nConditions)} conditions are drawn.`);
  if (conditions.length < series.conditions.length) notes.push(`${asText(series.conditions.length - conditions.length)} lack a value${trait ? ` or their ${trait.name}` : ""}.`);
  chart.paragraph(notes.join(" ").trim());
  return chart.finished();
}

function byClass(chart, series, trait, conditions, dots) {
  const every = trait.levels.map((name, code) => {
    const own = conditions.filter((condition) => trait.codes[condition] === code);
    return { name: `${shortened(name, chart.width < 450 ? 16 : 26)} (${own.length})`, own, median: quantile(own.map(series.at), 0.5) };
  }).filter(({ own }) => own.length);
  every.sort((a, b) => (every.length > 8 ? b.median - a.median : a.name.localeCompare(b.name, "en", { numeric: true })));
  const classes = every.length > MOST_CLASSES ? [...every.slice(0, MOST_CLASSES / 2), ...every.slice(-MOST_CLASSES / 2)] : every;
  const left = widthOf(classes.map(({ name }) => name)) + 26, high = Math.max(14, Math.min(44, 220 / classes.length));
  const x = scaleOf(conditions.map(series.at), left, chart.width - 12);
  chart.upright(shortened(trait.name, 30), 11, chart.y + (classes.length * high) / 2, "middle");
  for (const { name, own, median } of classes) {
    const middle = chart.y + high / 2, jitter = (condition) => (((condition * 0.618) % 1) - 0.5) * 0.6 * high;
    chart.text(name, left - 6, middle + 4, "end");
    chart.line(`M${left} ${middle}H${chart.width - 12}`, "#eee");
    dots(own, (condition) => x(series.at(condition)), (condition) => middle + jitter(condition));
    chart.line(`M${x(median)} ${middle - 0.45 * high}v${0.9 * high}`, "black", { "stroke-width": 2 });
    chart.y += high;
  }
  chart.xAxis(x, series.unit, left, chart.width - 12);
  return `A bar is the median.${classes.length < every.length ? ` The highest and lowest of ${every.length} classes are drawn.` : ""}`;
}

function byNumber(chart, series, trait, conditions, dots) {
  const [left, right, top, bottom] = [56, chart.width - 12, chart.y, chart.y + 220];
  const y = scaleOf(conditions.map(series.at), bottom, top), spacing = (right - left) / conditions.length;
  const places = new Map(conditions.map((condition, place) => [condition, left + (place + 0.5) * spacing]));
  const x = trait && scaleOf(conditions.map((condition) => cellAt(trait, condition)), left, right);
  dots(conditions, (condition) => (trait ? x(cellAt(trait, condition)) : places.get(condition)), (condition) => y(series.at(condition)));
  chart.yAxis(y, series.unit, left, top, bottom);
  chart.y = bottom;
  if (trait) return chart.xAxis(x, trait.name, left, right) ?? "";
  chart.line(`M${left} ${bottom}H${right}`);
  const step = chart.columnNames(conditions.map((each) => content.conditions[each]), (place) => places.get(conditions[place]), spacing);
  return step > 1 ? `One condition in ${step} is named.` : "";
}
