// The file's facts, as map_data.go packs them, and what follows from them.

const UNKNOWN = -1;
const COLOURS = 10; // --rank-0 and so on, in style.css

let file;

async function loadFile() {
  const packed = Uint8Array.from(atob(byId("data").textContent), letter => letter.charCodeAt(0));
  const json = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  file = await new Response(json).json();

  file.ranked = file.columns.toSorted((a, b) => b.bytes - a.bytes);
  file.ranked.forEach((column, rank) => {
    column.colour = rank < COLOURS ? `var(--rank-${rank})` : "var(--other)";
  });
  file.columns.forEach((column, index) => {
    column.index = index;
    column.pages.offset = offsetsOf(column.pages);
  });
  file.groupBytes = file.groupRows.map((_, group) => sum(file.columns.map(column => column.chunks.bytes[group])));
}

function offsetsOf(pages) {
  let end = 0;
  return (pages.gap ?? []).map((gap, i) => {
    const offset = end + gap;
    end = offset + pages.bytes[i];
    return offset;
  });
}

// rowOf gathers one row of a table that has a list for each field.
function rowOf(table, i) {
  return Object.fromEntries(Object.entries(table).map(([field, list]) => [field, list[i]]));
}

function chunkOf(column, group) {
  const chunk = rowOf(column.chunks, group);
  chunk.pageCount = (column.chunks.firstPage[group + 1] ?? column.pages.offset.length) - chunk.firstPage;
  return chunk;
}

// pageOf counts a chunk's pages from its first, which may be the dictionary.
function pageOf(column, group, position) {
  const page = rowOf(column.pages, column.chunks.firstPage[group] + position);
  page.isDictionary = page.type === "DICTIONARY_PAGE";
  page.name = page.isDictionary ? "Dictionary" : page.number === UNKNOWN ? "Index page" : `Page ${page.number}`;
  return page;
}

// dataPages counts those among some of a column's pages, or among all.
function dataPages(column, first = 0, count = Infinity) {
  return (column.pages.number ?? []).slice(first, first + count).filter(n => n !== UNKNOWN).length;
}

function hasChunks() {
  return file.columns.length > 0 && file.groupRows.length > 0;
}

// otherParts are the kinds of bytes that are in no row group, as far as the file has any.
function otherParts() {
  const bytes = file.bytes;
  return [
    {level: "indexes", name: "Page indexes", bytes: bytes.column_index + bytes.offset_index},
    {level: "bloom", name: "Bloom filters", bytes: bytes.bloom_filter},
    {level: "unclaimed", name: "Unclaimed", bytes: bytes.unclaimed},
    {level: "footer", name: "Footer", bytes: bytes.footer},
    {level: "frame", name: "Magic and footer length", bytes: bytes.magic + bytes.footer_length},
  ].filter(part => part.bytes > 0);
}
