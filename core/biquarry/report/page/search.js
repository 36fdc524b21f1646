// Which patterns a query finds. It gives `hits`, best first, the `genes` that it names, and a `message`.
const SUFFIX = /#\d+$|^(ENS\w+)\.\d+$/; // of a repeated id, or Ensembl's version

// For each of these names, the genes that have it as their id or symbol, whatever the case.
function genesNamed(names) {
  const found = new Map(names.map((name) => [name.toLowerCase(), []]));
  content.genes.forEach((id, gene) => {
    for (const name of [id, content.symbols[gene], id.replace(SUFFIX, "$1")]) found.get(name.toLowerCase())?.push(gene);
  });
  return (name) => found.get(name.toLowerCase());
}

// Words match whatever their case and whatever stands between them, as in "heat shock" and "Heat.Shock".
const plain = (text) => text.toLowerCase().replace(/[\s._-]+/g, " ");
const contains = (value, typed) => typeof value === "string" && plain(value).includes(plain(typed));
const countOf = (hits) => `${hits.length} of ${patterns.length} patterns`;

function search(query) {
  const typed = query.trim(), every = range(patterns.length);
  if (!typed) return { hits: every, genes: [], message: "" };
  const parts = typed.split(/[\s,;]+/).filter(Boolean), genesOf = genesNamed([typed, ...parts]);
  const words = genesOf(typed).length ? [typed] : parts, unknown = words.filter((word) => !genesOf(word).length);
  // A phrase such as "heat shock" may hold a gene's name, so a list must be genes throughout or match no text.
  const byText = unknown.length ? searchText(typed) : null;
  if (byText && (byText.hits.length || unknown.length === words.length)) return byText;
  return searchGenes([...new Set(words.flatMap(genesOf))], unknown);
}

// The patterns with the most of these genes come first, and then those in which they rank highest.
function searchGenes(genes, unknown) {
  const found = patterns.map(({ genes: own }, number) => {
    const places = genes.map((gene) => own.indexOf(gene)).filter((place) => place >= 0);
    return { number, count: places.length, depth: Math.min(...places) / own.length };
  }).filter(({ count }) => count);
  const hits = found.sort((a, b) => b.count - a.count || a.depth - b.depth).map(({ number }) => number);
  const lists = [
    [`In ${countOf(hits)}`, genes.filter((gene) => gene < values.height).map(fullName)],
    ["In the data, but in no pattern on this page", genes.filter((gene) => gene >= values.height && gene < content.nMined).map(fullName)],
    ["Left out by the preparation, and so not mined", genes.filter((gene) => gene >= content.nMined).map(fullName)],
    [content.namesAll ? "Not in the data" : "In no pattern on this page", unknown],
  ];
  const message = lists.filter(([, names]) => names.length).map(([what, names]) => `${what}: ${names.join(", ")}.`).join(" ");
  return { hits, genes: genes.filter((gene) => gene < values.height), message };
}

// Terms, traits and parts of names; and the patterns that hold in the conditions or the class that the text names.
function searchText(typed) {
  const namesOf = (condition) => [content.conditions[condition], ...content.sheet.map((column) => String(cellAt(column, condition) ?? ""))];
  const matching = (matches) => range(activity.width).filter((condition) => namesOf(condition).some(matches));
  const exact = matching((name) => plain(name) === plain(typed)); // "treated" is not "untreated"
  const conditions = exact.length ? exact : /[a-z]/i.test(typed) ? matching((name) => contains(name, typed)) : [];
  const genes = new Set(range(values.height).filter((gene) => contains(fullName(gene), typed)));
  const hasText = (number) =>
    content.columns.some((column) => contains(cellAt(column, number), typed)) ||
    content.details.some(({ rows }) => rows[number].some((row) => row.some((value) => contains(value, typed)))) ||
    patterns[number].genes.some((gene) => genes.has(gene));
  const share = (number) => conditions.filter(patterns[number].isInside).length / (conditions.length || 1);
  const excess = patterns.map(({ nInside }, number) => share(number) - nInside / content.nConditions);
  const hits = range(patterns.length).filter((number) => hasText(number) || (share(number) >= 0.5 && excess[number] > 0));
  if (conditions.length) hits.sort((a, b) => excess[b] - excess[a]);
  const isWhole = activity.width === content.nConditions && content.namesAll;
  const message = conditions.length
    ? `“${typed}” names ${asText(conditions.length)} of the conditions on this page. ${countOf(hits)} hold in most of those, or mention it.`
    : hits.length ? `${countOf(hits)} mention “${typed}”.`
    : `No gene ${isWhole ? "in the data" : "on this page"} is called “${typed}”, and no term, condition or class${isWhole ? "" : " here"} matches it.`;
  return { hits, genes: [], text: typed, message };
}
