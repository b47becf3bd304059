// Making elements and spelling numbers. Text from the file reaches the page only as a text node or an attribute.

function byId(id) {
  return document.getElementById(id);
}

// element makes an HTML element. A child that is a string becomes text.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

function swatch(background) {
  const made = element("span", "swatch");
  made.style.background = background;
  return made;
}

function number(n) {
  return n.toLocaleString("en-US");
}

function counted(n, noun) {
  return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

// size is short, for labels.
function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  const scaled = bytes / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 10 ? 1 : 0)} ${units[power]}`;
}

function percent(share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

function sum(numbers) {
  return numbers.reduce((total, n) => total + n, 0);
}

// range returns the integers from one up to another.
function range(from, to, step = 1) {
  return Array.from({length: Math.ceil((to - from) / step)}, (_, i) => from + i * step);
}
