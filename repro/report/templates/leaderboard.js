const board = dataOf("leaderboard-data");
const filters = Object.fromEntries(["setting", "noise", "snr", "vad"].map((id) => [id, byId(id)]));
const chosen = (name) => JSON.parse(filters[name].value);
let sorting = null;

// Options are [value, label] pairs. The choice survives if it is still on offer.
function offer(name, options, hidden = options.length < 2) {
  const select = filters[name];
  const before = select.value;
  select.replaceChildren(...options.map(([value, label]) => new Option(label, JSON.stringify(value))));
  if ([...select.options].some((option) => option.value === before)) select.value = before;
  select.parentElement.hidden = hidden;
}

function offerFilters() {
  const { conditions, systems } = board.settings[chosen("setting")];
  const vads = [...new Set(systems.map((system) => system.vad))];
  offer("noise", [...new Map(conditions.map(({ noise }) => [noise, noise ?? "All"]))]);
  offer("snr", [...new Map(conditions.map(({ snr, snrText }) => [snr, snrText ?? "All"]))]);
  offer("vad", [[null, "All"], ...vads.map((vad) => [vad, vad])], vads.length < 2);
}

// `first` is the direction of a column's first sort: 1 is ascending.
const columns = [
  { heading: "Method", align: "l", first: 1 },
  { heading: "VAD", align: "l", first: 1 },
  ...board.metrics.map(({ heading, sign }) => ({ heading, align: "r", first: -sign })),
  { heading: "n", align: "r", first: -1 },
  { heading: "Failed", align: "r", first: -1 },
];

function boardRows() {
  const { conditions, systems } = board.settings[chosen("setting")];
  const condition = conditions.find(({ noise, snr }) => noise === chosen("noise") && snr === chosen("snr"));
  if (!condition) return [];
  const plain = (value, style = "") => ({ value, text: String(value), style });
  return systems
    .map((system, at) => [
      plain(system.name, system.control ? "control" : ""),
      plain(system.vad),
      ...condition.columns.map(({ value, text, best }) => ({ value: value[at], text: text[at], style: best[at] ? "best" : "" })),
      plain(condition.n),
      plain(condition.failed[at]),
    ])
    .filter(([, vad]) => chosen("vad") === null || [chosen("vad"), "none"].includes(vad.value));
}

// Missing values go last in either direction.
function compare(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  return direction * (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
}

function drawBoard() {
  const rows = boardRows();
  const isControl = ([method]) => method.style === "control";
  if (sorting) {
    rows.sort((a, b) => compare(a[sorting.column].value, b[sorting.column].value, sorting.direction));
  } else if (board.metrics.length) {
    rows.sort((a, b) => isControl(a) - isControl(b) || (isControl(a) ? 0 : compare(a[2].value, b[2].value, columns[2].first)));
  }
  const cell = ({ text, style }, at) => element("td", { className: `${columns[at].align} ${style}` }, text);
  const empty = element("tr", {}, element("td", { colSpan: columns.length }, "No mixture has this noise and SNR."));
  byId("board").tBodies[0].replaceChildren(...(rows.length ? rows.map((row) => element("tr", {}, ...row.map(cell))) : [empty]));
  headings.forEach((heading, at) => {
    heading.ariaSort = sorting?.column === at ? (sorting.direction > 0 ? "ascending" : "descending") : null;
  });
}

const headings = columns.map(({ heading, align, first }, column) => {
  const onclick = () => {
    sorting = { column, direction: sorting?.column === column ? -sorting.direction : first };
    drawBoard();
  };
  return element("th", { className: align, onclick }, element("button", {}, heading));
});
byId("board").tHead.append(element("tr", {}, ...headings));
offer("setting", board.settings.map(({ name }, at) => [at, name]), !board.settings.some(({ name }) => name));
offerFilters();
drawBoard();
for (const select of Object.values(filters)) {
  select.onchange = () => {
    offerFilters();
    drawBoard();
  };
}
