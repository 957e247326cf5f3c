const FILTER_FROM_ROWS = 9;
const collator = new Intl.Collator("en", { numeric: true });

function sortBy(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = table.tBodies[0];
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    // Blank cells go last, whichever the direction.
    if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent;
    if (a.dataset.v && b.dataset.v) return sign * (a.dataset.v - b.dataset.v);
    return sign * collator.compare(a.textContent, b.textContent);
  });
  body.append(...rows);
}

function addFilter(table) {
  const input = Object.assign(document.createElement("input"), {
    type: "search",
    placeholder: "Filter: words, or column=value",
    ariaLabel: `Filter ${table.ariaLabel}`,
  });
  const tally = document.createElement("small");
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.toLowerCase());
  input.addEventListener("input", () => {
    const terms = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const rows = [...table.tBodies[0].rows];
    for (const row of rows) {
      const cells = [...row.cells].map((cell) => cell.textContent.toLowerCase());
      row.hidden = !terms.every((term) =>
        cells.some((text, at) => text.includes(term) || term === `${headings[at]}=${text}`),
      );
    }
    const shown = rows.filter((row) => !row.hidden).length;
    tally.textContent = terms.length ? `${shown} of ${rows.length} rows` : "";
  });
  table.parentElement.before(input, tally);
}

function openTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.tHead.rows[0].cells) {
    heading.addEventListener("click", () => sortBy(table, heading));
  }
  if (table.tBodies[0].rows.length >= FILTER_FROM_ROWS) addFilter(table);
}
addEventListener("hashchange", openTarget);
openTarget();
