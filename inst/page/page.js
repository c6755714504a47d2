// Tabs, filters and the call graph of reportPage(). The page reads from top to bottom without them.
"use strict";

const sections = [...document.querySelectorAll("main > section")];
const functions = JSON.parse(document.getElementById("graph")?.textContent ?? "[]");

function make(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  for (const child of children.flat()) element.append(child);
  return element;
}

// Gives a function that clears the filter.
function setUpFilter(section) {
  const [search, button, output] = ["input", "button", "output"].map((name) => section.querySelector(`.filter ${name}`));
  if (!output) return () => {};
  const menus = [...section.querySelectorAll(".filter select")];
  const cards = [...section.querySelectorAll("details.card")];
  const texts = cards.map((card) =>
    [...card.querySelectorAll(":scope > summary, figure, table, .links code")]
      .map((part) => part.textContent).join(" ").toLowerCase());
  const apply = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    cards.forEach((card, index) => {
      card.hidden = !words.every((word) => texts[index].includes(word)) ||
        menus.some((menu) => menu.value && card.dataset[menu.name] !== menu.value);
    });
    output.value = `${cards.filter((card) => !card.hidden).length} of ${cards.length}`;
  };
  for (const control of [search, ...menus]) control.addEventListener("input", apply);
  let expanded = cards.every((card) => card.open);
  const nameButton = () => (button.textContent = expanded ? "Collapse all" : "Expand all");
  button.addEventListener("click", () => {
    expanded = !expanded;
    for (const card of cards) card.open = expanded;
    nameButton();
  });
  nameButton();
  apply();
  return () => {
    for (const control of [search, ...menus]) control.value = "";
    apply();
  };
}

function nodeLink(fn) {
  const className = `node${fn.entry ? " entry" : ""}${fn.findings ? " faulty" : ""}`;
  return make("a", { className, href: `#calls-${fn.number}`, title: fn.place }, fn.name);
}

function showNeighbours(fn) {
  const side = (className, heading, neighbours) => make("div", { className },
    make("h3", {}, `${heading} (${neighbours.length})`),
    make("ul", {}, neighbours.map((other) => make("li", {}, nodeLink(other)))));
  const facts = [
    fn.place,
    fn.findings && `Findings: ${fn.findings}`,
    fn.indirect && `Calls through pointers: ${fn.indirect}`,
  ].filter(Boolean).map((text) => make("p", { className: "aside" }, text));
  const others = make("p", { className: "aside others" }, "Outside the package: ", make("code", {}, fn.others.join(", ")));
  document.getElementById("neighbours").replaceChildren(
    side("callers", "Called by", fn.callers),
    make("div", { className: "focus" }, make("h3", {}, "Function"), nodeLink(fn), facts),
    side("callees", "Calls", fn.callees),
    fn.others.length ? others : "");
}

function setUpGraph() {
  functions.forEach((fn, index) => Object.assign(fn, { number: index + 1, callers: [] }));
  for (const fn of functions) {
    fn.callees = fn.callees.map((number) => functions[number - 1]);
    for (const callee of fn.callees) callee.callers.push(fn);
  }
  // Static functions and overloads share names.
  const byLabel = new Map(functions.map((fn) => [`${fn.name} ${fn.place}`.trim(), fn]));
  for (const value of [...byLabel.keys()].sort()) document.getElementById("functions").append(make("option", { value }));
  const search = document.querySelector("#calls input");
  search.addEventListener("change", () => {
    const fn = byLabel.get(search.value) ?? functions.find(({ name }) => name === search.value);
    if (!fn) return;
    location.hash = `calls-${fn.number}`;
    search.value = "";
  });
  const interest = (fn) => 1000 * fn.findings + fn.callees.length + fn.callers.length;
  showNeighbours(functions.reduce((best, fn) => (interest(fn) > interest(best) ? fn : best)));
}

// The address says what is shown, so that links and the browser's Back button work.
function followAddress() {
  const fn = functions[location.hash.match(/^#calls-(\d+)$/)?.[1] - 1];
  const target = document.getElementById(fn ? "neighbours" : location.hash.slice(1));
  const current = target?.closest("section") ?? sections[0];
  for (const section of sections) {
    section.classList.toggle("current", section === current);
    document.querySelector(`nav a[href="#${section.id}"]`).ariaCurrent = section === current ? "page" : null;
  }
  if (fn) showNeighbours(fn);
  if (!target || target === current) return scrollTo(0, 0);
  if (target.hidden) clearFilter.get(current)();
  if (target.matches("details")) target.open = true;
  target.scrollIntoView({ block: "nearest" });
}

const clearFilter = new Map(sections.map((section) => [section, setUpFilter(section)]));
if (functions.length) setUpGraph();
document.body.classList.add("scripted");
addEventListener("hashchange", followAddress);
followAddress();
