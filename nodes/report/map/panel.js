// The panel: the facts of what is chosen, and where the tree has more. A fact without a value is left out.

function bytesOfFile(bytes) {
  return `${counted(bytes, "byte")} (${percent(bytes / file.size)})`;
}

function ifKnown(n) {
  return n === UNKNOWN ? undefined : number(n);
}

function ifAny(bytes) {
  return bytes > 0 ? counted(bytes, "byte") : undefined;
}

function chunkPath() {
  return `rowgroups/${place.group}/columns/${file.columns[place.column].folder}/`;
}

function fileFacts() {
  const bytes = file.bytes;
  const kinds = [
    ["Data pages", bytes.data_page],
    ["Dictionaries", bytes.dictionary_page],
    ["Index pages", bytes.index_page],
    ["Page headers", bytes.page_header],
    ["Unreadable", bytes.unreadable],
    ...otherParts().filter(part => part.level !== "frame").map(part => [part.name, part.bytes]),
  ];
  const facts = kinds.filter(([, n]) => n > 0).map(([name, n]) => [name, bytesOfFile(n)]);
  return {title: "The whole file", facts: Object.fromEntries(facts), path: "reports/columns.txt"};
}

function groupFacts() {
  const facts = {
    "Size": bytesOfFile(file.groupBytes[place.group]),
    "Rows": number(file.groupRows[place.group]),
    "First row": number(sum(file.groupRows.slice(0, place.group))),
  };
  return {title: `Row group ${place.group}`, facts, path: `rowgroups/${place.group}/`};
}

function columnFacts() {
  const column = file.columns[place.column];
  const facts = {
    "Type": column.type,
    "Size": bytesOfFile(column.bytes),
    "Uncompressed": counted(column.uncompressed, "byte"),
    "Page indexes": ifAny(sum(column.chunks.indexes ?? [])),
    "Bloom filters": ifAny(sum(column.chunks.bloom ?? [])),
    "In the footer": ifAny(column.footerBytes),
    "Codecs": column.codecs,
    "Encodings": column.encodings,
    "Data pages": number(dataPages(column)),
  };
  return {title: `Column ${column.name}`, facts, path: `columns/${column.folder}/`};
}

function chunkFacts() {
  const column = file.columns[place.column];
  const chunk = chunkOf(column, place.group);
  const facts = {
    "Error": chunk.error,
    "Type": column.type,
    "Size": bytesOfFile(chunk.bytes),
    "Unreadable": ifAny(chunk.unreadable),
    "Page indexes": ifAny(chunk.indexes),
    "Bloom filter": ifAny(chunk.bloom),
    "Codec": chunk.codec,
    "Data pages": number(dataPages(column, chunk.firstPage, chunk.pageCount)),
    "Nulls": ifKnown(chunk.nulls),
    "Minimum": chunk.min,
    "Maximum": chunk.max,
    "No bounds": chunk.unbounded,
  };
  return {title: `${column.name} in row group ${place.group}`, facts, path: chunkPath()};
}

function pageFacts() {
  const column = file.columns[place.column];
  const page = pageOf(column, place.group, place.page);
  const unreadable = {"Error": page.error, "Offset": number(page.offset), "Size": counted(page.bytes, "byte")};
  const facts = {
    "Type": page.type,
    "Encoding": page.encoding,
    "Offset": number(page.offset),
    "Header": counted(page.header, "byte"),
    "Compressed": counted(page.bytes - page.header, "byte"),
    "Uncompressed": counted(page.uncompressed, "byte"),
    "Values": number(page.values),
    "Nulls": ifKnown(page.nulls),
    "First row": ifKnown(page.firstRow),
    "Rows": ifKnown(page.rows),
  };
  const folder = page.isDictionary ? "dictionary/" : page.number === UNKNOWN ? "" : `pages/${page.number}/`;
  return {
    title: `${page.name} of ${column.name} in row group ${place.group}`,
    facts: page.error ? unreadable : facts,
    path: chunkPath() + folder,
  };
}

function partFacts() {
  const part = otherParts().find(other => other.level === place.level);
  const details = {
    indexes: {"Column indexes": ifAny(file.bytes.column_index), "Offset indexes": ifAny(file.bytes.offset_index)},
    unclaimed: {"Meaning": "No page, index or footer accounts for these bytes."},
    footer: {
      "Column chunks": ifAny(sum(file.columns.map(column => column.footerBytes))),
      "Schema": ifAny(file.schemaBytes),
      "Key-values": ifAny(file.keyValueBytes),
    },
  };
  const path = place.level === "footer" ? "metadata.json" : "reports/bytes.csv";
  return {title: part.name, facts: {"Size": bytesOfFile(part.bytes), ...details[place.level]}, path};
}

function showPanel() {
  const byLevel = {file: fileFacts, group: groupFacts, column: columnFacts, chunk: chunkFacts, page: pageFacts};
  const {title, facts, path} = (byLevel[place.level] ?? partFacts)();
  const rows = Object.entries(facts)
    .filter(([, value]) => value)
    .flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
  byId("panel").replaceChildren(element("h2", "", title), element("dl", "", ...rows), element("code", "", path));
}
