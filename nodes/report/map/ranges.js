// What can be skipped: a bar for each row group, from its minimum to its maximum on one scale of values.

const SCALE = 1000; // of a chunk's from and to

// rangesChart has a line for each row group. Those without bounds are pale from end to end, as they are always read.
function rangesChart(column, thinnest, ...behind) {
  const groups = file.groupRows.length;
  const height = groups > 40 ? Math.max(groups / 100, 1) : 0.72;
  const bar = (group, from, to) => `M${from} ${group + (1 - height) / 2}h${to - from + thinnest}v${height}H${from}z`;
  const bounded = [];
  const unbounded = [];
  column.chunks.from.forEach((from, group) => {
    if (from === UNKNOWN) {
      unbounded.push(bar(group, 0, SCALE));
    } else {
      bounded.push(bar(group, from, column.chunks.to[group]));
    }
  });
  const frame = {"viewBox": `0 0 ${SCALE + thinnest} ${groups}`, "preserveAspectRatio": "none", "aria-hidden": true};
  const bars = [
    shape("path", {d: unbounded.join(""), class: "unbounded"}),
    shape("path", {d: bounded.join(""), fill: column.colour}),
  ];
  return shape("svg", frame, ...behind, ...bars);
}

function lookupShare(column) {
  return column.lookup < 0.005 ? "<1%" : `${Math.round(100 * column.lookup)}%`;
}

function verdict(column) {
  const groups = file.groupRows.length;
  const unbounded = column.chunks.from.filter(from => from === UNKNOWN).length;
  if (unbounded === groups) {
    return `No row group has usable bounds: ${column.chunks.unbounded[0] || "one is missing"}.`;
  }
  if (groups === 1) {
    return "The file has one row group, so only a value outside its range skips anything.";
  }
  const order = column.order ? ` The row groups are ${column.order}.` : "";
  const pale = unbounded > 0 ? " Pale bars have no usable bounds." : "";
  return `A search for one value reads ${lookupShare(column)} of the ${number(groups)} row groups, on average.${order}${pale}`;
}

function showRanges() {
  byId("skipping").hidden = !hasChunks();
  if (!hasChunks()) return;
  const column = file.columns[place.column];
  const groups = file.groupRows.length;

  const chosen = shape("rect", {y: place.group, width: "100%", height: Math.max(groups / 100, 1), class: "chosen-range"});
  const chart = rangesChart(column, 6, chosen);
  chart.style.height = `${Math.min(16 * groups, 192)}px`;
  chart.addEventListener("click", event => {
    const box = chart.getBoundingClientRect();
    go({level: "chunk", group: Math.min(Math.floor(((event.clientY - box.top) / box.height) * groups), groups - 1)});
  });
  const numbered = groups <= 12 ? range(0, groups) : [0, groups - 1];
  const numbers = element("div", "range-numbers number quiet", ...numbered.map(n => element("span", "", n)));
  const axis = element("div", "axis quiet", element("span", "cut", column.least), element("span", "cut", column.greatest));

  byId("ranges").replaceChildren(
    element("p", "", swatch(column.colour), element("b", "", column.name), ". ", verdict(column)),
    element("div", "range-rows", numbers, chart, element("span", ""), axis),
    element("p", "quiet", "A bar for each row group, from its minimum to its maximum. A reader skips those that miss its value."),
  );
}
