// A pattern as one SVG: the samples' classes, the heatmap, the profiles and the key.
const MISSING = content.shades.length - 1;
const ERROR = 128;
const SMALLEST_LABEL = 9;

function shape(parent, name, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  if (text !== undefined) node.textContent = text;
  parent?.append(node);
  return node;
}

const shortened = (text, most) =>
  text.length > most ? `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}` : text;
const geneName = (gene) => `${content.genes[gene]} ${content.symbols[gene]}`.trim();
const rounded = (value) => String(Number(value.toPrecision(2)));
const box = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;

function layOut(pattern, room) {
  const rows = pattern.down.length, columns = pattern.across.length;
  const high = Math.min(16, Math.max(2, Math.floor(560 / rows)));
  const longest = Math.max(...pattern.down.map((gene) => Math.min(geneName(gene).length, 24)));
  const left = high >= SMALLEST_LABEL ? Math.max(50, 14 + 6.4 * longest) : 50;
  const gap = pattern.inside < columns ? 10 : 0;
  const wide = Math.min(28, Math.max(1, Math.floor((room - left - gap - 4) / columns)));
  const x = (column) => left + column * wide + (column >= pattern.inside ? gap : 0);
  const bytes = Uint8Array.from(atob(pattern.cells), (letter) => letter.charCodeAt(0));
  const code = (row, column) => bytes[row * columns + column];
  return { rows, columns, high, wide, left, x, right: x(columns - 1) + wide, code };
}

function drawHeadings(svg, pattern, grid) {
  const heading = (x, text, anchor) => shape(svg, "text", { x, y: 12, "text-anchor": anchor }, text);
  heading(grid.left, "in the pattern", "start").setAttribute("font-weight", "bold");
  if (pattern.inside < grid.columns) {
    heading(Math.max(grid.right, grid.left + 200), "other conditions", "end");
  }
  if (!content.classes.length) return 18;
  pattern.across.forEach((condition, column) => {
    const label = content.labels[condition];
    if (label < 0) return;
    const fill = content.colours[label % content.colours.length];
    const strip = shape(svg, "path", { d: box(grid.x(column), 18, grid.wide, 9), fill });
    shape(strip, "title", {}, content.classes[label]);
  });
  return 30;
}

function drawHeatmap(svg, pattern, grid, top) {
  const paths = content.shades.map(() => []), dots = [];
  const dot = Math.max(1, Math.min(grid.wide, grid.high) / 2.5);
  pattern.down.forEach((gene, row) => {
    const y = top + row * grid.high;
    for (let column = 0; column < grid.columns; column++) {
      const code = grid.code(row, column), x = grid.x(column);
      paths[code % ERROR].push(box(x, y, grid.wide, grid.high));
      if (code >= ERROR) dots.push(box(x + (grid.wide - dot) / 2, y + (grid.high - dot) / 2, dot, dot));
    }
    if (grid.high >= SMALLEST_LABEL) {
      const place = { x: grid.left - 5, y: y + grid.high / 2 + 3.5, "text-anchor": "end" };
      shape(svg, "text", { ...place, "font-size": Math.min(10, grid.high) }, shortened(geneName(gene), 24));
    }
  });
  const map = shape(svg, "g", { "shape-rendering": "crispEdges", class: "heatmap" });
  paths.forEach((d, code) => d.length && shape(map, "path", { d: d.join(""), fill: content.shades[code] }));
  if (dots.length) shape(map, "path", { d: dots.join(""), class: "errors" });
  const tip = shape(map, "title", {});
  map.addEventListener("pointermove", ({ offsetX, offsetY }) => {
    const gene = pattern.down[Math.floor((offsetY - top) / grid.high)];
    const condition = pattern.across.findLast((_, column) => grid.x(column) <= offsetX);
    tip.textContent = `${geneName(gene)}\n${content.conditions[condition]}`;
  });
  return top + grid.rows * grid.high;
}

function drawProfiles(svg, pattern, grid, top) {
  const height = 130, y = (code) => top + height * (1 - code / (MISSING - 1));
  for (const side of [-1, 0, 1]) {
    const at = top + (height * (1 - side)) / 2;
    shape(svg, "path", { d: `M${grid.left} ${at}H${grid.right}`, stroke: "#ccc" });
    shape(svg, "text", { x: grid.left - 5, y: at + 4, "text-anchor": "end" }, rounded(side * pattern.limit));
  }
  const opacity = Math.min(0.8, Math.max(0.12, 5 / grid.rows));
  for (let row = 0; row < grid.rows; row++) {
    let d = "", isJoined = false;
    for (let column = 0; column < grid.columns; column++) {
      const code = grid.code(row, column) % ERROR;
      const step = isJoined && column !== pattern.inside ? "L" : "M";
      isJoined = code !== MISSING;
      if (isJoined) d += `${step}${grid.x(column) + grid.wide / 2} ${y(code).toFixed(1)}h0`;
    }
    const stroke = content.colours[Number(row >= grid.rows - pattern.opposite)];
    shape(svg, "path", { d, stroke, opacity, fill: "none", "stroke-linecap": "round" });
  }
  return top + height;
}

function drawConditions(svg, pattern, grid, top) {
  if (grid.wide < SMALLEST_LABEL) return top;
  const names = pattern.across.map((condition) => shortened(content.conditions[condition], 24));
  names.forEach((name, column) => {
    const transform = `translate(${grid.x(column) + grid.wide / 2 + 3} ${top}) rotate(-90)`;
    shape(svg, "text", { transform, "text-anchor": "end", "font-size": Math.min(10, grid.wide) }, name);
  });
  return top + 6.2 * Math.max(...names.map((name) => name.length));
}

function drawKey(svg, pattern, left, right, top) {
  let x = left, y = top;
  const entry = (width, text, draw) => {
    const needed = width + 22 + 6.2 * text.length;
    if (x > left && x + needed > right) [x, y] = [left, y + 18];
    draw();
    shape(svg, "text", { x: x + width + 5, y: y + 9 }, text);
    x += needed;
  };
  const swatch = (text, fill, size = 10) =>
    entry(10, text, () => shape(svg, "path", { d: box(x + 5 - size / 2, y + 5 - size / 2, size, size), fill }));
  const limit = rounded(pattern.limit);
  entry(64, `−${limit} to ${limit}: ${content.unit}`, () => {
    for (let step = 0; step < 16; step++) {
      const fill = content.shades[Math.round((step * (MISSING - 1)) / 15)];
      shape(svg, "path", { d: box(x + 4 * step, y, 4, 10), fill });
    }
  });
  swatch("missing", content.shades[MISSING]);
  if (svg.querySelector(".errors")) swatch("tolerated error", "black", 4);
  if (pattern.opposite) {
    const line = () => shape(svg, "path", { d: box(x, y + 4, 14, 2), fill: content.colours[1] });
    entry(14, "gene that runs opposite", line);
  }
  if (content.classes.length > content.colours.length) entry(0, "Point at the strip for a sample's class.", () => {});
  else content.classes.forEach((name, label) => swatch(shortened(name, 30), content.colours[label]));
  return y + 16;
}

function picture(pattern, room) {
  const svg = shape(null, "svg", { "font-family": "sans-serif", "font-size": 11, role: "img" });
  const grid = layOut(pattern, room);
  const width = Math.max(grid.right + 4, Math.min(room, 620), 340);
  let y = drawHeatmap(svg, pattern, grid, drawHeadings(svg, pattern, grid));
  y = drawConditions(svg, pattern, grid, drawProfiles(svg, pattern, grid, y + 14) + 8);
  svg.setAttribute("height", drawKey(svg, pattern, room < 600 ? 4 : grid.left, width, y + 10));
  svg.setAttribute("width", width);
  return svg;
}
