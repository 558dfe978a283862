// The page is complete without this. It adds the filter, and keeps the reader's place.
// An address ends in #TARGET?FILTER. Each step of the history also holds the view that was left.
"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const form = document.getElementById("filter");
const fields = all("#filter :is(input, select)");
const claims = all("#claims article");
const places = claims.map((claim) => claim.parentNode);
const folds = all("details");
const links = all("a[href^='#']");
const zooms = all(".zoom input");
const WORST_FIRST = ["refuted", "vacuous", "inconclusive", "supported", "conditional", "proved"];
const IMPACTS = ["substantive", "corner", "misprint", ""];
const nameOf = (claim) => claim.querySelector("summary b").textContent;
const ORDERS = {
  name: (a, b) => nameOf(a).localeCompare(nameOf(b), "en", { numeric: true }),
  worst: ({ dataset: a }, { dataset: b }) =>
    WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict) ||
    IMPACTS.indexOf(a.impact) - IMPACTS.indexOf(b.impact) ||
    Boolean(a.repaired) - Boolean(b.repaired),
};
document.documentElement.classList.add("scripted");

function hasWords(text, query) {
  const lower = text.toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => lower.includes(word));
}

// The filter

// The evidence is left out: nearly any number occurs somewhere in it.
const words = claims.map((claim) => {
  const prose = all("summary, .body > p:not(.on-screen), .reading > p, .body > dl", claim);
  return [claim.dataset.words, ...prose.map((part) => part.textContent)].join(" ");
});
const chosen = () => fields.filter((field) => field.value);

function narrow() {
  if (!form) return;
  const { words: query, order, ...wanted } = Object.fromEntries(new FormData(form));
  claims.forEach((claim, index) => {
    const fits = Object.entries(wanted).every(([key, value]) => !value || claim.dataset[key] === value);
    claim.hidden = !fits || !hasWords(words[index], query);
    if (!order) places[index].append(claim);
  });
  if (order) document.getElementById("sorted").append(...[...claims].sort(ORDERS[order]));
  for (const group of all("#claims .group")) group.hidden = !group.querySelector("article:not([hidden])");
  const shown = claims.filter((claim) => !claim.hidden);
  const among = (key) => new Set(shown.map((claim) => claim.dataset[key]).filter(Boolean));
  for (const { classList, dataset } of all("#settings .entry")) {
    classList.toggle("unused", !among("topic").has(dataset.topic));
  }
  const isNarrowed = shown.length < claims.length;
  const choices = chosen().map((field) => `${field.labels[0].firstChild.data.trim()}: ${field.value}.`);
  const papers = [...among("paper")].map((title) => `“${title}”`).join(" and ");
  document.body.classList.toggle("narrowed", isNarrowed);
  document.getElementById("count").textContent = isNarrowed
    ? [`Showing ${shown.length} of ${claims.length} claims${papers && `, from ${papers}`}.`, ...choices].join(" ")
    : "";
}

function setFilter(query) {
  const wanted = new URLSearchParams(query);
  for (const field of fields) field.value = wanted.get(field.name) ?? "";
  narrow();
}

function addressOf(id) {
  const query = String(new URLSearchParams(chosen().map((field) => [field.name, field.value])));
  return `#${id}${query && `?${query}`}`;
}

function filterChanged() {
  narrow();
  history.replaceState(view(), "", addressOf("claims"));
}

if (form) {
  form.addEventListener("input", filterChanged);
  form.addEventListener("reset", () => setTimeout(filterChanged));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.elements.unfold.addEventListener("click", ({ target: button }) => {
    const open = button.textContent === "Open all";
    for (const details of all("#claims details")) details.open = open;
    button.textContent = open ? "Close all" : "Open all";
  });
}

// The reader's place

const view = () => ({
  y: scrollY,
  open: folds.map((fold) => fold.open),
  link: links.indexOf(document.activeElement),
  zoom: zooms.findIndex((zoom) => zoom.checked),
});
const remember = () => history.replaceState(view(), "");

// A target that the filter hides is shown without it.
function reveal(id) {
  const target = document.getElementById(id);
  if (!target) return;
  if (target.closest("[hidden]")) setFilter("");
  const fold = target.closest(".entry")?.querySelector("details");
  if (fold) fold.open = true;
  target.scrollIntoView();
  const start = fold?.contains(target) ? target : (fold?.firstElementChild ?? target);
  if (start.tabIndex < 0) start.tabIndex = -1;
  start.focus({ preventScroll: true });
}

function arrive() {
  const [id, query] = location.hash.slice(1).split("?");
  const left = history.state;
  const enlarged = zooms.find((zoom) => zoom.checked);
  setFilter(query);
  enlarge(zooms[left?.zoom]);
  if (left?.open.length !== folds.length) return reveal(id);
  folds.forEach((fold, index) => (fold.open = left.open[index]));
  measure();
  scrollTo(0, left.y);
  if (left.zoom < 0) (enlarged ?? links[left.link])?.focus({ preventScroll: true });
}

history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
addEventListener("pageshow", ({ persisted }) => persisted || arrive());
addEventListener("beforeunload", remember);
let pending;
for (const change of ["scroll", "toggle"]) {
  // Browsers limit how often the history is written.
  addEventListener(change, () => (clearTimeout(pending), (pending = setTimeout(remember, 100))), true);
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  remember();
  history.pushState(null, "");
  reveal(link.hash.slice(1));
  history.replaceState(view(), "", addressOf(link.hash.slice(1)));
});

// An enlarged figure is a step of the history, and holds the keyboard until it is closed.

function enlarge(wanted) {
  for (const zoom of zooms) {
    const frame = zoom.nextElementSibling;
    zoom.checked = zoom === wanted;
    frame.role = zoom.checked ? "dialog" : null;
    frame.ariaModal = zoom.checked ? "true" : null;
    frame.ariaLabel = zoom.checked ? "The enlarged figure. Escape closes it." : null;
  }
  wanted?.nextElementSibling.focus({ preventScroll: true });
}

for (const zoom of zooms) {
  zoom.addEventListener("change", () => {
    // The click has moved the figure already, so it is put back to note the place.
    zoom.checked = !zoom.checked;
    if (zoom.checked) return history.back();
    remember();
    enlarge(zoom);
    history.pushState(view(), "");
  });
}

addEventListener("keydown", (event) => {
  if (!zooms.some((zoom) => zoom.checked) || !["Tab", "Escape", "Enter", " "].includes(event.key)) return;
  event.preventDefault();
  if (event.key !== "Tab" && !event.repeat) history.back();
});

// The graph

const finder = document.getElementById("find-box");
finder?.addEventListener("input", () => {
  const isAsked = finder.value.trim() !== "";
  for (const box of all(".box")) {
    const found = hasWords(`${box.textContent} ${box.title} ${box.hash}`, finder.value);
    box.classList.toggle("found", found && isAsked);
    box.classList.toggle("dimmed", !found);
  }
  const found = all(".found");
  document.getElementById("matches").textContent = isAsked ? `${found.length || "None"} found` : "";
  found[0]?.scrollIntoView({ block: "center", inline: "center" });
});
finder?.addEventListener("keydown", ({ key }) => key === "Enter" && setTimeout(() => all(".found")[0]?.focus()));

// Wide parts, and printing

function measure() {
  // To measure what is folded away, the browser would lay it all out, which takes seconds.
  const parts = all(".scroll").filter((part) => !part.closest("details:not([open]) > :not(summary)"));
  const tooWide = parts.map((part) => part.scrollWidth > part.clientWidth + 2);
  parts.forEach((part, index) => part.previousElementSibling.classList.toggle("applies", tooWide[index]));
}
const widths = new ResizeObserver(() => requestAnimationFrame(measure));
for (const part of all(".scroll")) widths.observe(part);

let closedBeforePrinting = [];
addEventListener("beforeprint", () => {
  closedBeforePrinting = all("details:not([open])");
  for (const details of closedBeforePrinting) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of closedBeforePrinting) details.open = false;
});
