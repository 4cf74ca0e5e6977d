// The router. A view is a function of {id, query, signal} that gives its content.

import { showOffline } from "./api.js";
import { changes } from "./changes.js";
import { crawl, crawls } from "./crawls.js";
import { fill, h } from "./dom.js";
import { episode } from "./episode.js";
import { episodes, newEpisode } from "./episodes.js";
import { overview } from "./overview.js";
import { page, search } from "./pages.js";
import { button, empty, heading, sentence } from "./parts.js";
import { newSource, source, sources } from "./sources.js";

const VIEWS = new Map(
  Object.entries({
    "/": overview,
    "/sources": sources,
    "/sources/new": newSource,
    "/sources/ID": source,
    "/changes": changes,
    "/crawls": crawls,
    "/crawls/ID": crawl,
    "/search": search,
    "/page": page,
    "/episodes": episodes,
    "/episodes/new": newEpisode,
    "/episodes/ID": episode,
  }),
);
const THEMES = ["system", "light", "dark"];
const main = document.getElementById("main");
let leaving;

function failure(message) {
  const way = button("Go to the overview", "#/");
  return [heading("This can't be shown"), h("div.card", empty(sentence(message), "", way))];
}

async function show() {
  const first = !leaving;
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const [, path, parameters] = location.hash.match(/^#?([^?]*)(.*)$/);
  const [, section = "", id] = path.match(/^\/(\w+)(?:\/([\w-]+))?$/) ?? [];
  const view = VIEWS.get(path || "/") ?? (id && VIEWS.get(`/${section}/ID`));
  const query = Object.fromEntries(new URLSearchParams(parameters));
  for (const link of document.querySelectorAll(".side nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  }
  main.ariaBusy = "true";
  let content;
  try {
    content = view ? await view({ id, query, signal }) : failure("there is no such view");
  } catch (error) {
    content = failure(error.message);
  }
  if (signal.aborted) return;
  const focused = main.querySelector(":focus")?.id;
  fill(main, content).ariaBusy = null;
  showOffline(false);
  document.title = `${main.querySelector("h1").textContent} · researchbot`;
  const next = document.getElementById(focused) ?? main.querySelector("[data-focus]");
  if (next || !first) (next ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("theme", theme);
  document.getElementById("theme").textContent = `Theme: ${theme}`;
}

setTheme(document.documentElement.dataset.theme);
document.getElementById("theme").addEventListener("click", () => {
  setTheme(THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length]);
});
document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey) return;
  if (event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  if (location.hash.startsWith("#/search")) document.getElementById("q").focus();
  else location.hash = "#/search";
});
addEventListener("hashchange", show);
show();
