// What every page has: elements, a view that is kept in the address, and tooltips.
const byId = (id) => document.getElementById(id);
const range = (count) => Array.from({ length: count }, (_, place) => place);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function asText(value) {
  if (typeof value !== "number") return value ?? "";
  if (Number.isNaN(value)) return "";
  if (Math.abs(value) >= 100 && Math.abs(value) < 1e15) return Math.round(value).toLocaleString("en");
  return value && Math.abs(value) < 1e-3 ? value.toExponential(1) : String(Number(value.toPrecision(3)));
}

// The view is in the address, so that reloading, sending the link and going back all keep it.
const view = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressOf = (changes) =>
  `#${new URLSearchParams(Object.entries({ ...view(), ...changes }).filter(([, value]) => value !== ""))}`;

function go(changes, isNewStep = true) {
  const address = addressOf(changes);
  if (address === location.hash) return;
  history[isNewStep ? "pushState" : "replaceState"](null, "", address);
  dispatchEvent(new Event("popstate"));
}

function showDetail() {
  byId("detail").scrollIntoView();
  byId("detail-title").focus({ preventScroll: true });
}

// A shape says what to show through its function `tipAt`, which gets a point in the chart.
function showTip({ target, clientX, clientY, pageX, pageY }) {
  const tip = byId("tip"), text = target.tipAt?.(...pointIn(target, clientX, clientY));
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = "0";
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  Object.assign(tip.style, { left: `${Math.max(0, Math.min(pageX + 12, room))}px`, top: `${pageY + 16}px` });
}

function pointIn(shape, x, y) {
  const point = new DOMPoint(x, y).matrixTransform(shape.ownerSVGElement.getScreenCTM().inverse());
  return [point.x, point.y];
}

addEventListener("pointermove", showTip);
addEventListener("pointerdown", showTip);
addEventListener("click", (event) => {
  if (!event.target.matches("[data-jump]")) return;
  event.preventDefault();
  byId(event.target.hash.slice(1)).scrollIntoView();
});
