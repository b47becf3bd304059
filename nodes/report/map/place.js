// What is chosen. It is kept in the address, so Back works and a link can name a page.
//
// A place has a level, which says what the panel shows: file, group, chunk, page, column, or one of otherParts.
// It always has a row group, a column and a page too, which say what the map's bars are opened at.

let place;

// placeIn reads an address such as #page/0/3/2. What it lacks, or has wrong, gets a default.
function placeIn(hash) {
  const [level, ...numbers] = hash.slice(1).split("/");
  const below = (i, count, usual) => (/^\d+$/.test(numbers[i]) && numbers[i] < count ? Number(numbers[i]) : usual);
  const group = below(0, file.groupRows.length, 0);
  const column = below(1, file.columns.length, file.ranked[0]?.index);
  const pages = hasChunks() ? chunkOf(file.columns[column], group).pageCount : 0;

  const levels = otherParts().map(part => part.level);
  if (file.columns.length > 0) levels.push("column");
  if (hasChunks()) levels.push("group", "chunk");
  if (pages > 0) levels.push("page");
  return {level: levels.includes(level) ? level : "file", group, column, page: below(2, pages, 0)};
}

// go changes some of the place. A step sideways replaces the last entry of the history, so Back goes up.
function go(change) {
  const next = {...place, page: 0, ...change};
  const hash = `#${next.level}/${next.group}/${next.column}/${next.page}`;
  if (next.level === place.level) {
    history.replaceState(null, "", hash);
  } else {
    history.pushState(null, "", hash);
  }
  show();
}

function show() {
  place = placeIn(location.hash);
  showLanes();
  showPanel();
  showRanges();
  markChosenColumn();
}

function showHeader() {
  const counts = [
    `${size(file.size)} (${counted(file.size, "byte")})`,
    counted(sum(file.groupRows), "row"),
    counted(file.groupRows.length, "row group"),
    counted(file.columns.length, "column"),
  ];
  byId("summary").textContent = counts.join(", ") + (file.writer ? `. Written by ${file.writer}` : "");

  const failed = file.columns.flatMap(column =>
    (column.chunks.error ?? []).flatMap((error, group) => (error ? [{error, group, column: column.index}] : [])));
  if (failed.length > 0) {
    const {error, group, column} = failed[0];
    const link = button("link", () => go({level: "chunk", group, column}), error);
    byId("incomplete").append(`Incomplete: ${counted(failed.length, "chunk")} could not be measured. `, link);
    byId("incomplete").hidden = false;
  }
}

async function start() {
  await loadFile();
  showHeader();
  startColumns();
  showFindings();
  show();
  byId("lanes").addEventListener("keydown", moveByKey);
  addEventListener("popstate", show);
  addEventListener("resize", showLanes);
}
