// The pieces that views are made of.

import { route } from "./api.js";
import { h } from "./dom.js";

export const number = (value) => value.toLocaleString("en");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const bare = (url) => url.replace(/^https?:\/\/(?:([^/]+)\/$)?/, "$1");
export const spaced = (name) => name.toLowerCase().replaceAll("_", " ");
export const sentence = (text) =>
  text.replace(/^[a-z](?=[a-z]*(?:\s|$))/, (first) => first.toUpperCase());
export const named = (names) => Object.fromEntries(names.map((name) => [name, name]));

export function date(moment) {
  return new Date(moment).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

const UNITS = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en");

function fromNow(moment) {
  const seconds = (new Date(moment) - Date.now()) / 1000;
  const unit = Object.keys(UNITS).find((name) => Math.abs(seconds) >= UNITS[name]);
  if (!unit) return seconds > 5 ? "in under a minute" : "just now";
  return relative.format(Math.round(seconds / UNITS[unit]), unit);
}

export const when = (moment) =>
  h("time", { datetime: moment, title: date(moment) }, fromNow(moment));

setInterval(() => {
  for (const time of document.querySelectorAll("time")) time.textContent = fromNow(time.dateTime);
}, 20_000);

const TONES = {
  good: "ok completed finished unchanged acquired",
  warn: "failing overdue waiting paused changed reordered reverted flapping interrupted moved",
  bad: "degraded failed killed removed",
  busy: "running crawling",
};

export function badge(state, label = state) {
  const tone = Object.keys(TONES).find((name) => TONES[name].split(" ").includes(state));
  return h(`span.badge.${tone ?? "idle"}`, label);
}

export const pageLink = (url, text = bare(url)) => h("a", { href: route("/page", { url }) }, text);

/** A link off the dashboard. Anything but a web address stays text. */
export function outside(url, text) {
  if (!/^https?:\/\//i.test(url)) return h("span", text);
  return h("a.outside", { href: url, rel: "noreferrer", target: "_blank" }, text);
}

export const button = (text, href, kind = "") => h(`a.button${kind}`, { href }, text);

export function heading(title, subtitle, ...actions) {
  const words = h("div", h("h1", title), subtitle && h("p.muted", subtitle));
  return h("header.heading", words, h("div.actions", actions));
}

export function card(title, content, aside) {
  const head = h("header", h("h2", title), aside);
  return h("section.card", { "aria-label": title }, head, content);
}

export function empty(title, advice, ...ways) {
  return h("div.empty", h("strong", title), h("p", advice), ways);
}

export const command = (text) => h("code.command", text);
export const twoLines = (first, second) => [h("div", first), second && h("small", second)];

export function problems(messages) {
  const more = messages.length > 5 && h("li", `and ${number(messages.length - 5)} more`);
  const list = h(
    "ul",
    messages.slice(0, 5).map((message) => h("li", message)),
    more,
  );
  const title = h("strong", `${plural(messages.length, "file")} can't be read`);
  return messages.length > 0 && h("div.notice.bad", title, list);
}

export function figure(value, label, href, tone = "") {
  return h(`a.figure${tone}`, { href }, h("strong", number(value)), h("span", label));
}

/** `columns` maps each heading to a function of the row. A heading after "#" is of numbers. */
export function table(columns, rows) {
  const cells = Object.entries(columns).map(([name, cell]) => {
    return { label: name.replace(/^#/, ""), kind: name.startsWith("#") ? ".number" : "", cell };
  });
  const head = cells.map(({ label, kind }) => h(`th${kind}`, { scope: "col" }, label));
  const line = (row) =>
    h(
      "tr",
      cells.map(({ label, kind, cell }) =>
        h(`td${kind}`, { "data-label": label }, h("div", cell(row))),
      ),
    );
  return h("table.list", h("thead", h("tr", head)), h("tbody", rows.map(line)));
}

export function tabs(path, query, options) {
  const current = query.show ?? Object.keys(options)[0];
  const tab = ([show, label]) => {
    const href = route(path, { ...query, show, offset: 0 });
    return h("a", { href, id: `tab-${show}`, "aria-current": show === current && "true" }, label);
  };
  return h("nav.tabs", { "aria-label": "Show" }, Object.entries(options).map(tab));
}

export function filter(path, query, label, ...more) {
  const attributes = { type: "search", id: "q", placeholder: label, "aria-label": label };
  const input = h("input", { ...attributes, value: query.q });
  function onsubmit(event) {
    event.preventDefault();
    location.hash = route(path, { ...query, q: input.value.trim(), offset: 0 });
  }
  return h("form.filter", { role: "search", onsubmit }, input, more);
}

/** Links to the pages before and after. A list with no `total` says whether it has `more`. */
export function pager(path, query, { items, total, more }, size = 50) {
  const offset = Number(query.offset ?? 0);
  const end = offset + items.length;
  const step = (text, to) =>
    h("a.button", { href: route(path, { ...query, offset: to }), id: `to-${text}` }, text);
  const steps = [
    offset > 0 && step("Previous", Math.max(offset - size, 0)),
    (more ?? end < total) && step("Next", end),
  ];
  const range = `${number(offset + 1)}–${number(end)}${total ? ` of ${number(total)}` : ""}`;
  const count = h("span.muted", items.length > 0 && range);
  return steps.some(Boolean) && h("nav.pager", { "aria-label": "Pages" }, count, steps);
}

export function meter(share, label, tone = "") {
  const attributes = {
    role: "meter",
    "aria-label": label,
    "aria-valuenow": Math.round(share * 100),
  };
  return h(`span.meter${tone}`, attributes, h("span", { style: { width: percent(share) } }));
}
