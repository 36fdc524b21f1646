// Saving figures and copying text.
const DOTS_PER_PIXEL = 300 / 96, MOST_DOTS = 16000; // for print, within what a canvas can hold

async function save(figure, format) {
  const svg = figure.querySelector("svg");
  let href = svg
    ? `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`
    : figure.querySelector("img").src;
  if (format === "png") {
    const image = element("img", { src: href });
    await image.decode();
    const scale = Math.min(DOTS_PER_PIXEL, MOST_DOTS / Math.max(image.width, image.height));
    const canvas = element("canvas", { width: image.width * scale, height: image.height * scale });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  const file = URL.createObjectURL(new Blob([bytesOf(href)]));
  element("a", { href: file, download: `${svg?.dataset.name ?? figure.dataset.name}.${format}` }).click();
}

const decoded = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

function bytesOf(url) {
  const start = url.indexOf(",") + 1, body = url.slice(start);
  return url.slice(0, start).endsWith(";base64,") ? decoded(body) : decodeURIComponent(body);
}

// A page that is opened over plain HTTP has no clipboard, so the text is then offered for Ctrl-C.
async function copy(text, button) {
  try {
    await navigator.clipboard.writeText(text);
    button.classList.add("done");
    setTimeout(() => button.classList.remove("done"), 1500);
  } catch {
    prompt("Copy this with Ctrl-C:", text);
  }
}

addEventListener("click", ({ target }) => {
  if (target.dataset.save) save(target.closest("figure"), target.dataset.save);
  if (target.dataset.copy) copy(byId(target.dataset.copy).textContent, target);
});
