"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading) {
  const numeric = heading.classList.contains("number");
  const previous = heading.getAttribute("aria-sort");
  const descending = previous ? previous === "ascending" : numeric;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const compare = numeric
    ? (a, b) => (Number(a.dataset.value) || 0) - (Number(b.dataset.value) || 0)
    : (a, b) => collator.compare(a.textContent, b.textContent);
  const body = heading.closest("table").tBodies[0];
  const cells = [...body.rows].map((row) => row.cells[heading.cellIndex]);
  cells.sort((a, b) => (descending ? compare(b, a) : compare(a, b)));
  body.append(...cells.map((cell) => cell.parentNode));
}

for (const heading of document.querySelectorAll(".sortable thead th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
