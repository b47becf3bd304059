// The table of columns, which is also the key to the map's colours.

const FIRST_COLUMNS = 15;
const MORE_COLUMNS = 100;

let columnsShown = FIRST_COLUMNS;

function columnRow(column) {
  const bar = element("span", "");
  bar.style.width = `${(100 * column.bytes) / Math.max(file.ranked[0].bytes, 1)}%`;
  bar.style.background = column.colour;
  const name = element("button", "", swatch(column.colour), element("span", "cut", column.name));
  name.title = column.name;
  const row = element(
    "tr",
    "",
    element("td", "", name),
    element("td", "number", size(column.bytes)),
    element("td", "", element("div", "share", element("span", "number", percent(column.bytes / file.size)), bar)),
    element("td", "number optional", column.compressed > 0 ? (column.uncompressed / column.compressed).toFixed(2) : "-"),
    element("td", "optional", hasChunks() ? rangesChart(column, 20) : ""),
    element("td", "number", hasChunks() ? lookupShare(column) : "-"),
  );
  row.dataset.column = column.index;
  row.addEventListener("click", () => go({level: "column", column: column.index}));
  return row;
}

function showColumns() {
  const wanted = byId("filter").value.trim();
  const has = text => text.toLowerCase().includes(wanted.toLowerCase());
  const found = file.ranked.filter(column => has(column.name) || has(column.folder));
  const rest = found.slice(columnsShown);
  byId("column-rows").replaceChildren(...found.slice(0, columnsShown).map(columnRow));
  byId("no-columns").textContent = found.length === 0 && wanted ? `No column's name contains “${wanted}”.` : "";
  byId("more-columns").hidden = rest.length === 0;
  byId("more-columns").textContent = `Show more: ${counted(rest.length, "column")}, ${size(sum(rest.map(c => c.bytes)))}`;
}

function markChosenColumn() {
  for (const row of byId("column-rows").children) {
    row.classList.toggle("chosen", Number(row.dataset.column) === place.column);
  }
}

function startColumns() {
  const showUpTo = count => {
    columnsShown = count;
    showColumns();
    markChosenColumn();
  };
  byId("filter").addEventListener("input", () => showUpTo(FIRST_COLUMNS));
  byId("more-columns").addEventListener("click", () => showUpTo(columnsShown + MORE_COLUMNS));
  showColumns();
}
