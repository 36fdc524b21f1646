// The parts of a chart. Each chart is one SVG with its title and keys, so that it can be saved as it is.
const ruler = element("canvas").getContext("2d");
const box = (x, y, width, height) => `M${+x.toFixed(2)} ${y}h${+width.toFixed(2)}v${height}h${-width.toFixed(2)}z`;
const shortened = (text, most) => {
  const letters = [...String(text)];
  return letters.length > most ? `${letters.slice(0, most / 2 - 1).join("")}…${letters.slice(-most / 2).join("")}` : String(text);
};
const shade = (shades, share) => shades[Math.round(Math.min(1, Math.max(0, share)) * (shades.length - 1))];

function widthOf(texts, size = 11) {
  ruler.font = `${size}px sans-serif`;
  return texts.reduce((most, text) => Math.max(most, ruler.measureText(text).width), 0);
}

// A linear scale with round ticks, which covers these numbers.
function scaleOf(numbers, start, end) {
  let [low, high] = [quantile(numbers, 0) || 0, quantile(numbers, 1) || 0];
  const margin = (high - low || 1) * 0.04;
  [low, high] = [low - margin, high + margin];
  const rough = (high - low) / Math.max(3, Math.abs(end - start) / 45), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough), first = Math.ceil(low / step);
  const ticks = range(Math.floor(high / step) - first + 1).map((place) => Number(((first + place) * step).toPrecision(12)));
  return Object.assign((number) => start + ((number - low) / (high - low)) * (end - start), { ticks });
}

// `y` is the depth down to which the chart has been drawn.
class Chart {
  constructor(name, title, width) {
    this.svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    const attributes = { "font-family": "sans-serif", "font-size": 11, role: "img", "aria-label": title, "data-name": name };
    for (const [key, value] of Object.entries(attributes)) this.svg.setAttribute(key, value);
    Object.assign(this, { width, y: 2 });
    this.add("rect", { width: "100%", height: "100%", fill: "white" });
    this.paragraph(title, { "font-weight": "bold", "font-size": 12 });
    this.y += 6;
  }

  add(name, attributes, tipAt) {
    const node = document.createElementNS(this.svg.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
    return this.svg.appendChild(Object.assign(node, { tipAt }));
  }

  text(words, x, y, anchor = "start", attributes = {}) {
    this.add("text", { x, y, "text-anchor": anchor, ...attributes }).textContent = words;
  }

  upright(words, x, y, anchor, attributes = {}) {
    this.text(words, 0, 0, anchor, { transform: `translate(${x} ${y}) rotate(-90)`, ...attributes });
  }

  line(d, stroke = style.dark, attributes = {}) {
    this.add("path", { d, stroke, fill: "none", "pointer-events": "none", ...attributes });
  }

  paragraph(words, attributes = {}) {
    const lines = [""];
    for (const word of words.split(" ")) {
      if (lines.at(-1) && widthOf([lines.at(-1) + word], attributes["font-weight"] ? 14 : 11) > this.width - 8) lines.push("");
      lines[lines.length - 1] += `${word} `;
    }
    for (const line of lines) this.text(line.trim(), 4, (this.y += 14), "start", attributes);
  }

  xAxis(scale, name, left, right) {
    this.line(`M${left} ${this.y}H${right}${scale.ticks.map((tick) => `M${scale(tick)} ${this.y}v4`).join("")}`);
    for (const tick of scale.ticks) this.text(tick, scale(tick), this.y + 15, "middle");
    this.text(shortened(name, 60), (left + right) / 2, (this.y += 30), "middle");
  }

  yAxis(scale, name, left, top, bottom) {
    this.line(`M${left} ${top}V${bottom}${scale.ticks.map((tick) => `M${left} ${scale(tick)}h-4`).join("")}`);
    for (const tick of scale.ticks) this.text(tick, left - 6, scale(tick) + 4, "end");
    this.upright(name, 12, (top + bottom) / 2, "middle");
  }

  // Names under columns, as many as there is room for. `x` gives a column's middle.
  columnNames(names, x, spacing) {
    const step = Math.ceil(9 / spacing), shown = range(names.length).filter((place) => place % step === 0);
    const texts = shown.map((place) => shortened(names[place], 36));
    this.line(shown.map((place) => `M${x(place)} ${this.y}v3`).join(""));
    shown.forEach((place, at) => this.upright(texts[at], x(place) + 3, this.y + 5, "end", { "font-size": 9 }));
    this.y += widthOf(texts, 9) + 8;
    return step;
  }

  // A row of entries that wraps. An entry is a name with one colour, or with shades between two ends.
  key(entries) {
    let x = 4;
    this.y += 16;
    for (const { name, fill, shades, ends, size = 10 } of entries) {
      const swatch = shades ? widthOf([ends[0]]) + 74 + widthOf([ends[1]]) : fill ? 10 : -4;
      const words = shortened(name, 44), needed = swatch + 16 + widthOf([words]);
      if (x > 4 && x + needed > this.width) [x, this.y] = [4, this.y + 15];
      if (fill) this.add("path", { d: box(x + 5 - size / 2, this.y - 4 - size / 2, size, size), fill });
      this.text(words, x + (shades ? 0 : swatch + 4), this.y);
      if (shades) {
        const start = x + widthOf([words]) + 10 + widthOf([ends[0]]);
        range(16).forEach((at) => this.add("path", { d: box(start + 4 * at, this.y - 9, 4.2, 10), fill: shade(shades, at / 15) }));
        this.text(ends[0], start - 3, this.y, "end");
        this.text(ends[1], start + 67, this.y);
      }
      x += needed + (shades ? 10 : 0);
    }
  }

  finished() {
    const size = { width: this.width, height: Math.ceil(this.y + 8) };
    for (const [key, value] of Object.entries({ ...size, viewBox: `0 0 ${size.width} ${size.height}` })) this.svg.setAttribute(key, value);
    return this.svg;
  }
}
