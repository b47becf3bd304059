// The map: a bar, or lane, for the file, for one of its row groups, and for one of that one's chunks.
//
// A lane shows a series: {name, count, current, blockOf(from, to)}. If the series has more items than fit, the lane
// has a block for each ten or hundred of them, and the current block is opened in another lane below.

const NARROWEST_BLOCK = 13; // pixels on average, with the gap

// lanesOf returns the lanes of a series. Extra blocks end the first.
function lanesOf(series, extra = []) {
  const most = Math.max(byId("lanes").clientWidth / NARROWEST_BLOCK - extra.length, 10);
  let step = 1;
  while (series.count / step > most) {
    step *= 10;
  }
  const lanes = [];
  let from = 0;
  let to = series.count;
  for (; step >= 1; step /= 10) {
    const blocks = range(from, to, step).map(first => {
      const end = Math.min(first + step, to);
      return {...series.blockOf(first, end), isCurrent: first <= series.current && series.current < end};
    });
    lanes.push(lane(`${series.name} ${step}`, series.name, lanes.length === 0 ? blocks.concat(extra) : blocks));
    from = series.current - (series.current % step);
    to = Math.min(from + step, series.count);
  }
  return lanes;
}

function lane(id, name, blocks) {
  const total = Math.max(sum(blocks.map(b => b.bytes)), 1);
  const current = blocks.findLast(b => b.isCurrent);
  const made = element("div", "lane", ...blocks.map(b => block(b, total, b === current)));
  made.dataset.lane = id;
  made.role = "toolbar";
  made.ariaLabel = name;
  (made.querySelector("[aria-current]") ?? made.firstChild)?.setAttribute("tabindex", 0);
  return made;
}

function block({title, label, detail, bytes, background, look = "", target}, total, isCurrent) {
  const texts = [label, detail ?? size(bytes)].map(text => element("span", "cut", text));
  const made = button(`block ${look}`, () => go(target), ...texts);
  made.title = made.ariaLabel = `${title}: ${size(bytes)}`;
  made.tabIndex = -1;
  made.style.flexGrow = (1000 * bytes) / total;
  made.style.background = background;
  if (isCurrent) made.ariaCurrent = "true";
  return made;
}

function span(first, last) {
  return first === last ? `${first}` : `${first}–${last}`;
}

// stripes draws some pieces side by side, each {bytes, colour}.
function stripes(pieces) {
  const total = Math.max(sum(pieces.map(piece => piece.bytes)), 1);
  const stops = [];
  let done = 0;
  pieces.forEach(({bytes, colour}, i) => {
    done += bytes;
    if (colour !== pieces[i + 1]?.colour) stops.push(`${colour} 0 ${(100 * done) / total}%`);
  });
  return stops.length > 0 ? `linear-gradient(to right, ${stops.join(", ")})` : "none";
}

// underline puts a gradient below a block's label.
function underline(gradient) {
  return `${gradient} bottom / 100% 12px no-repeat, var(--card)`;
}

function isFaded(column) {
  return place.level === "column" && column.index !== place.column;
}

// piecesOf is what a column has in some row groups, for stripes.
function piecesOf(column, from, to) {
  const bytes = sum(column.chunks.bytes.slice(from, to));
  const unreadable = sum(column.chunks.unreadable.slice(from, to));
  const sound = {bytes: bytes - unreadable, colour: isFaded(column) ? "var(--line)" : column.colour};
  return unreadable > 0 ? [sound, {bytes: unreadable, colour: "var(--unclaimed)"}] : [sound];
}

function groupsBlock(from, to) {
  const name = `${to - from > 1 ? "Row groups" : "Row group"} ${span(from, to - 1)}`;
  const pieces = file.columns.flatMap(column => piecesOf(column, from, to));
  const bytes = sum(file.groupBytes.slice(from, to));
  const isRoomy = (bytes / file.size) * byId("lanes").clientWidth > 9 * name.length;
  return {
    title: name,
    label: isRoomy ? name : span(from, to - 1),
    bytes,
    background: underline(stripes(pieces)),
    look: "striped",
    target: {level: "group", group: from},
  };
}

function chunksBlock(from, to) {
  const columns = file.columns.slice(from, to);
  const pieces = columns.flatMap(column => piecesOf(column, place.group, place.group + 1));
  const name = columns.length > 1 ? `${columns[0].name} to ${columns.at(-1).name}` : columns[0].name;
  const isUnreadable = columns.length === 1 && columns[0].chunks.unreadable[place.group] > 0;
  const isPlain = columns.length === 1 && !isUnreadable;
  return {
    title: name + (isUnreadable ? ", partly unreadable" : ""),
    label: name,
    bytes: sum(pieces.map(piece => piece.bytes)),
    background: isPlain ? columns[0].colour : underline(stripes(pieces)),
    look: !isPlain ? "striped" : isFaded(columns[0]) ? "faded" : "",
    target: {level: "chunk", column: from},
  };
}

// The kinds of page that look different from an ordinary one, in a chunk of some colour.
const PAGE_KINDS = {
  dictionary: {name: "Dictionary", paint: colour => `color-mix(in srgb, ${colour} 55%, black)`},
  data: {name: "Data page", paint: colour => colour},
  fallback: {name: "Data page that gave up the dictionary", paint: colour => `color-mix(in srgb, ${colour} 45%, white)`},
  unreadable: {name: "Unreadable", paint: () => "var(--unreadable)"},
};

function kindOf(page, hasDictionary) {
  if (page.error) return "unreadable";
  if (page.isDictionary) return "dictionary";
  return hasDictionary && !page.encoding.endsWith("DICTIONARY") ? "fallback" : "data";
}

function pagesBlock(pages, colour, from) {
  const [first, last] = [pages[0], pages.at(-1)];
  const kind = pages.find(page => page.kind === "unreadable")?.kind ?? last.kind;
  const isAlone = pages.length === 1;
  return {
    title: isAlone ? first.name : `${first.name} to ${last.name.toLowerCase()}`,
    label: isAlone && first.isDictionary ? first.name : span(Math.max(first.number, 0), last.number),
    detail: isAlone && !first.isDictionary ? (first.error ? "unreadable" : first.encoding) : undefined,
    bytes: sum(pages.map(page => page.bytes)),
    background: PAGE_KINDS[kind].paint(colour),
    look: kind === "fallback" ? "pale" : "",
    target: {level: "page", page: from},
  };
}

function caption(name, target, detail) {
  return element("div", "caption", button("link cut", () => go(target), name), element("div", "quiet cut", detail));
}

function fileLanes() {
  const parts = otherParts().map(part => ({
    title: part.name,
    label: part.name,
    bytes: part.bytes,
    background: underline(`linear-gradient(var(--${part.level}) 0 0)`),
    look: "striped",
    target: {level: part.level},
    isCurrent: place.level === part.level,
  }));
  const key = parts.map(part =>
    button("link", () => go(part.target), swatch(`var(--${part.target.level})`), `${part.title} ${size(part.bytes)}`));
  const series = {name: "Row groups", count: hasChunks() ? file.groupRows.length : 0, current: place.group, blockOf: groupsBlock};
  return [
    caption("File", {level: "file"}, `${counted(file.groupRows.length, "row group")}, striped by column`),
    ...lanesOf(series, parts),
    element("div", "key", ...key),
  ];
}

function groupLanes() {
  const detail = `${counted(file.groupRows[place.group], "row")} in ${counted(file.columns.length, "column chunk")}`;
  return [
    caption(`Row group ${place.group}`, {level: "group"}, detail),
    ...lanesOf({name: "Chunks", count: file.columns.length, current: place.column, blockOf: chunksBlock}),
  ];
}

function chunkLanes() {
  const column = file.columns[place.column];
  const chunk = chunkOf(column, place.group);
  const detail = `${counted(dataPages(column, chunk.firstPage, chunk.pageCount), "data page")} in row group ${place.group}`;
  const pages = range(0, chunk.pageCount).map(i => pageOf(column, place.group, i));
  for (const page of pages) {
    page.kind = kindOf(page, pages[0].isDictionary);
  }
  const blockOf = (from, to) => pagesBlock(pages.slice(from, to), column.colour, from);
  const key = [...new Set(pages.map(page => page.kind))].map(kind =>
    element("span", "quiet", swatch(PAGE_KINDS[kind].paint(column.colour)), PAGE_KINDS[kind].name));
  return [
    caption(column.name, {level: "chunk"}, detail),
    ...lanesOf({name: "Pages", count: pages.length, current: place.page, blockOf}),
    element("div", "key", ...key),
  ];
}

// showLanes makes the map anew, and keeps the keyboard's focus in the same lane.
function showLanes() {
  const lanes = byId("lanes");
  const hadFocus = lanes.contains(document.activeElement);
  const focused = document.activeElement.closest(".lane")?.dataset.lane;
  lanes.replaceChildren(...fileLanes(), ...(hasChunks() ? [...groupLanes(), ...chunkLanes()] : []));
  if (hadFocus) {
    const same = lanes.querySelector(`[data-lane="${focused}"]`) ?? lanes;
    same.querySelector('[tabindex="0"]')?.focus({preventScroll: true});
  }
}

function moveByKey(event) {
  const from = event.target.closest(".block");
  if (!from || event.altKey || event.ctrlKey || event.metaKey) return;
  const lanes = [...byId("lanes").querySelectorAll(".lane")];
  const inLane = step => lanes[lanes.indexOf(from.parentNode) + step]?.querySelector('[tabindex="0"]');
  const moves = {
    ArrowLeft: from.previousSibling,
    ArrowRight: from.nextSibling,
    Home: from.parentNode.firstChild,
    End: from.parentNode.lastChild,
    ArrowUp: inLane(-1),
    ArrowDown: inLane(1),
  };
  if (event.key in moves) {
    event.preventDefault();
    moves[event.key]?.focus();
    moves[event.key]?.click();
  }
}
