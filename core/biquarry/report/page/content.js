// The content that the page carries, unpacked. Genes and conditions are numbers.
const { patterns, style } = content;
const isSet = (bytes, place) => Boolean((bytes[place >> 3] >> (place & 7)) & 1);

// A function of a row and a column, from a byte for each value.
function unpacked({ low, steps, codes }) {
  const bytes = atob(codes), width = bytes.length / low.length;
  const at = (row, column) => {
    const code = bytes.charCodeAt(row * width + column);
    return code === 255 ? NaN : low[row] + code * steps[row];
  };
  // A value has only as many decimals as its byte can vouch for.
  const text = (row, column) => {
    const value = at(row, column), decimals = Math.min(6, Math.max(0, Math.floor(-Math.log10(steps[row] || 1e-3))));
    return Number.isNaN(value) ? "missing" : String(Number(value.toFixed(decimals)));
  };
  return { at, text, width, height: low.length };
}

const values = unpacked(content.values), activity = unpacked(content.activity);
const inFileOrder = (conditions) => conditions.sort((a, b) => content.positions[a] - content.positions[b]);
const isEven = decoded(content.isEven);
const evenSample = inFileOrder(range(activity.width).filter((condition) => isSet(isEven, condition)));
const geneName = (gene) => content.symbols[gene] || content.genes[gene];
const fullName = (gene) => [...new Set([geneName(gene), content.genes[gene]])].join(" ");
const hubs = (number, count) =>
  patterns[number].genes.slice(0, count).map((gene, place) => geneName(gene) + (patterns[number].isDown(place) ? "↓" : "")).join(", ");

for (const pattern of patterns) {
  for (const key of ["isDown", "isInside", "errors"]) {
    const bytes = decoded(pattern[key]);
    pattern[key] = (place) => isSet(bytes, place);
  }
}
for (const column of content.sheet) column.areNumbers = typeof column.levels[0] === "number";
const traits = content.sheet.filter((column) => !column.areIds);
const label = traits.find((column) => column.name === content.label);

// For each of the evaluators' tables, the rows of each pattern.
for (const detail of content.details) {
  detail.rows = patterns.map(() => []);
  detail.owners.forEach((owner, row) => detail.rows[owner].push(detail.columns.map((column) => cellAt(column, row))));
}

function described(condition, columns = [label]) {
  const known = [...new Set(columns)].filter((column) => column && cellAt(column, condition) !== undefined);
  return [content.conditions[condition], ...known.map((column) => `${column.name}: ${asText(cellAt(column, condition))}`)].join("\n");
}

const observed = (numbers) => numbers.filter((number) => !Number.isNaN(number));
const quantile = (numbers, share) => {
  const sorted = Float64Array.from(observed(numbers)).sort(), place = (sorted.length - 1) * share;
  return sorted[Math.floor(place)] + (place % 1) * (sorted[Math.ceil(place)] - sorted[Math.floor(place)]);
};
const thinned = (items, most) =>
  items.length <= most ? items : range(most).map((place) => items[Math.round((place * (items.length - 1)) / (most - 1 || 1))]);

// The function that gives a z-score among these numbers.
function standardiser(numbers) {
  const known = observed(numbers), mean = known.reduce((sum, number) => sum + number, 0) / known.length;
  const spread = Math.sqrt(known.reduce((sum, number) => sum + (number - mean) ** 2, 0) / known.length);
  return (number) => (number - mean) / (spread || Infinity);
}
