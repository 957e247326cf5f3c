const FILTER_FROM_ROWS = 9;
const collator = new Intl.Collator("en", { numeric: true });
const tables = [...document.querySelectorAll("table")];
const panels = [...document.querySelectorAll("details")];
const headingsOf = (table) => [...table.tHead.rows[0].cells];

function sortBy(table, heading, order) {
  const sign = order === "ascending" ? 1 : -1;
  for (const other of headingsOf(table)) other.ariaSort = null;
  heading.ariaSort = order;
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

// What is shown and what is typed are both brought to one spelling before they are compared.
function spelling(text) {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replaceAll("\u2212", "-")
    .replaceAll("\u2013", "-")
    .replaceAll("\u2020", "")
    .replace(/(\d),(?=\d{3}\b)/g, "$1")
    .replace(/\s+/g, " ")
    .replace(/ ?= ?/g, "=")
    .trim();
}

const asKey = (heading) => heading.replace(/[ =]/g, "_");

// A row's values by column name, and by the names in labels such as "fGn, H=0.8".
function describe(row, headings) {
  const cells = [...row.cells].map((cell) => spelling(cell.textContent));
  const pairs = cells.map((text, at) => [asKey(headings[at]), text]);
  for (const text of cells) {
    for (const [, key, value] of text.matchAll(/([\p{L}\d_]+)=([^\s,;)]+)/gu)) pairs.push([key, value]);
  }
  return { row, text: cells.join("\n"), pairs };
}

const isNumber = (text) => text !== "" && !Number.isNaN(Number(text));

// The whole value, or its name without what follows: DFA finds DFA::m=8, but P3 finds no CP3 or P30.
function matches(value, typed) {
  if (isNumber(typed)) return isNumber(value.split(" ")[0]) && +value.split(" ")[0] === +typed;
  return value === typed || (value.startsWith(typed) && /^(::| |\()/.test(value.slice(typed.length)));
}

function testFor(term, described) {
  const [, key, typed] = term.match(/^([^=]+)=(.*)$/) ?? [];
  if (!described.some(({ pairs }) => pairs.some(([name]) => name === key))) {
    // A name that no column or label has may still be in an estimator's, but not inside a word.
    return ({ text }) => (key ? text.split(/\n|, /).includes(term) : text.includes(term));
  }
  const wanted = ["clean", "raw", "uncorrected"].includes(typed) ? [typed, "none"] : [typed];
  return ({ pairs }) =>
    pairs.some(([name, value]) => name === key && (!typed || wanted.some((each) => matches(value, each))));
}

function addFilter(table) {
  const input = Object.assign(document.createElement("input"), {
    type: "search",
    placeholder: "Filter: words, or column=value",
    ariaLabel: `Filter ${table.ariaLabel}`,
  });
  const tally = document.createElement("small");
  const headings = headingsOf(table).map((cell) => spelling(cell.textContent));
  let described;
  input.addEventListener("input", () => {
    described ??= [...table.tBodies[0].rows].map((row) => describe(row, headings));
    const longestFirst = [...headings].sort((a, b) => b.length - a.length);
    const typed = longestFirst.reduce(
      (text, heading) => text.replaceAll(`${heading}=`, () => `${asKey(heading)}=`),
      spelling(input.value),
    );
    const terms = typed.split(/,? /).filter(Boolean);
    const tests = terms.map((term) => testFor(term.replace(/,$/, ""), described));
    for (const each of described) each.row.hidden = !tests.every((test) => test(each));
    const shown = described.filter(({ row }) => !row.hidden).length;
    tally.textContent = terms.length ? `${shown} of ${described.length} rows` : "";
  });
  table.parentElement.before(input, tally);
}

// A phone has room to pin one column, so the first one takes on the other labels of its row.
function gatherLabels(table) {
  const count = Number(table.dataset.labels);
  if (count < 2) return;
  const names = headingsOf(table).map((cell) => cell.textContent);
  for (const row of table.rows) {
    const rest = [...row.cells].slice(1, count);
    const words = rest.filter((cell) => cell.textContent).map((cell) =>
      cell.dataset.v ? `${names[cell.cellIndex]}=${cell.textContent}` : cell.textContent,
    );
    row.cells[0].dataset.rest = words.map((word) => `, ${word}`).join("");
    for (const cell of rest) cell.classList.add("gathered");
  }
}

function openPanel(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

const filterOf = (table) => table.closest(".table").querySelector("input");

function saveView() {
  const view = {
    filters: tables.map((table) => filterOf(table)?.value),
    orders: tables.map((table) => headingsOf(table).map((heading) => heading.ariaSort)),
    open: panels.map((panel) => panel.open),
  };
  sessionStorage.setItem(location.pathname, JSON.stringify(view));
}

function restoreView() {
  const view = JSON.parse(sessionStorage.getItem(location.pathname));
  if (!view) return;
  panels.forEach((panel, at) => (panel.open = view.open[at]));
  tables.forEach((table, at) => {
    view.orders[at].forEach((order, column) => {
      if (order) sortBy(table, headingsOf(table)[column], order);
    });
    if (view.filters[at]) {
      filterOf(table).value = view.filters[at];
      filterOf(table).dispatchEvent(new Event("input"));
    }
  });
}

for (const table of tables) {
  for (const heading of headingsOf(table)) {
    heading.addEventListener("click", () =>
      sortBy(table, heading, heading.ariaSort === "ascending" ? "descending" : "ascending"),
    );
    // Not a real button, whose text a browser leaves out of a heading repeated in print.
    heading.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      heading.click();
    });
  }
  if (table.tBodies[0].rows.length >= FILTER_FROM_ROWS) addFilter(table);
  gatherLabels(table);
}

// A link to the address that is already current fires no hashchange.
addEventListener("click", (event) => openPanel(event.target.closest("a")?.hash ?? ""));
addEventListener("hashchange", () => openPanel(location.hash));
openPanel(location.hash);

let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint = panels.filter((panel) => !panel.open);
  for (const panel of openedToPrint) panel.open = true;
});
addEventListener("afterprint", () => {
  for (const panel of openedToPrint) panel.open = false;
});

// Last, since a browser that blocks storage throws here.
addEventListener("pagehide", saveView);
if (performance.getEntriesByType("navigation")[0].type === "back_forward") restoreView();
