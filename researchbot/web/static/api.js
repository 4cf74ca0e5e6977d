// Talking to the server, and addresses within the dashboard.

import { fill, h } from "./dom.js";

export class Offline extends Error {}

export function withQuery(path, values = {}) {
  const given = Object.entries(values).filter(([, value]) => value);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const route = (path, values) => `#${withQuery(path, values)}`;

export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Offline("The server isn't answering. Is it still running?");
  });
  if (response.status === 401 && !options?.headers?.Authorization) location.reload();
  const body = await response.json().catch(() => null);
  if (!response.ok) throw new Error(body?.detail ?? `The server answered ${response.status}.`);
  return body;
}

export const get = (path, values) => request(withQuery(`/api${path}`, values));

export function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return request(`/api${path}`, { method: "POST", headers, body: JSON.stringify(body) });
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function showOffline(offline) {
  document.getElementById("offline").hidden = !offline;
}

const FOCUSABLE = "a, button, summary, [tabindex]";

/** Redraw a region, keeping the keyboard's place in it. */
export function redraw(region, content) {
  const place = [...region.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  fill(region, content).querySelectorAll(FOCUSABLE)[place]?.focus({ preventScroll: true });
}

/** A region that is drawn again when its data changes, until `signal` says the view is left. */
export async function live(signal, load, draw, ms = 5000) {
  const first = await load();
  const region = h("div.stack", draw(first));
  let shown = JSON.stringify(first);
  async function refresh() {
    const data = await load();
    if (JSON.stringify(data) !== shown) redraw(region, draw(data));
    shown = JSON.stringify(data);
  }
  (async () => {
    for (await pause(ms); !signal.aborted; await pause(ms)) {
      if (document.hidden) continue;
      await refresh().then(
        () => showOffline(false),
        (error) => showOffline(error instanceof Offline),
      );
    }
  })();
  return region;
}
