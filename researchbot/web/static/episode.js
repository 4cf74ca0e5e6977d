// One episode, live. Decisions and messages come by the stream; each event also asks for the state.

import { Offline, get, pause, post, redraw, showOffline } from "./api.js";
import { fill, form, h } from "./dom.js";
import { planSteps } from "./episodes.js";
import {
  badge,
  bare,
  button,
  card,
  heading,
  number,
  outside,
  percent,
  plural,
  when,
} from "./parts.js";
import { confidences, question } from "./review.js";
import { feed, message, strategyChart, thought, timeline } from "./widgets.js";

const PAGE = 50;
const TIMELINE_PAGE = 1000;
const UNASKED = "This episode asks no questions. To override values, start one that asks.";
const ENDED = ["completed", "failed", "cancelled"];

function top(state) {
  const { pages, failed, queued } = state.progress;
  const facts = [
    plural(pages, "page"),
    failed && `${number(failed)} failed`,
    queued && `${number(queued)} to read`,
    plural(state.total, "record"),
  ];
  const subtitle = [
    badge(state.status),
    " ",
    facts.filter(Boolean).join(" · "),
    " · ",
    when(state.created_at),
    " · ",
    h("code", state.episode_id),
  ];
  const cancel = () => post("/agents/override", { episode_id: state.episode_id, action: "cancel" });
  return [
    heading(
      bare(state.title),
      subtitle,
      !ENDED.includes(state.status) && form([], h("button", "Cancel episode"), cancel),
    ),
    state.error && h("p.notice.bad", { role: "alert" }, state.error),
    state.status === "queued" && h("p.notice", "The episode starts as soon as a place is free."),
  ];
}

function recordTable(records) {
  const names = [...new Set(records.flatMap(Object.keys))].filter((name) => !name.startsWith("_"));
  function cell(record, name) {
    const [value, sure] = [record[name], record._confidence?.[name]];
    if (value == null) return h("td.muted", "–");
    const doubt = sure < 0.7 && [" ", badge("waiting", `${percent(sure)} sure`)];
    const title = sure != null && `${percent(sure)} sure: ${record._evidence?.[name]}`;
    return h("td", { title }, String(value), doubt);
  }
  const row = (record) =>
    h(
      "tr",
      names.map((name) => cell(record, name)),
      h("td", outside(record._url, bare(record._url))),
    );
  const head = h(
    "tr",
    [...names, "Page"].map((name) => h("th", { scope: "col" }, name)),
  );
  return h(
    "div.scroll",
    { tabindex: "0" },
    h("table.records", h("thead", head), h("tbody", records.map(row))),
  );
}

function records(state, offset, turnTo) {
  const none = ENDED.includes(state.status)
    ? "This episode has no records."
    : "Records appear here as they are verified.";
  const dropped =
    state.progress.records > 0 && "Only recent episodes keep their records and trace.";
  if (!state.total) return card("Records", h("p.muted", dropped || none));
  const step = (text, to) => h("button", { onclick: () => turnTo(to) }, text);
  const range = `${number(offset + 1)}–${number(offset + state.records.length)} of ${number(state.total)}`;
  const steps = [
    offset > 0 && step("Previous", offset - PAGE),
    state.next_offset && step("Next", state.next_offset),
  ];
  const pages = state.total > PAGE && h("div.pager", h("span.muted", range), steps);
  const download = button("Download CSV", `/api/ui/episodes/${state.episode_id}/records.csv`);
  return card("Records", [recordTable(state.records), pages], download);
}

/** A region that is redrawn only when its data differs, which spares what is typed or opened. */
function region(name = "div") {
  const element = h(name);
  let shown;
  function show(data, draw) {
    if (shown !== (shown = JSON.stringify(data ?? null))) redraw(element, draw(data));
  }
  return { element, show };
}

export async function episode({ id, signal }) {
  const choices = await get("/ui/choices");
  const [thoughts, messages] = [feed("Decisions", thought), feed("Messages", message)];
  const [head, asked, sure, lanes, chart, table, plan] = ["div.stack", ...Array(6).fill("div")].map(
    region,
  );
  const [fields, spans] = [new Map(), []];
  let [offset, stale, strategies, status] = [0, true];

  async function refresh() {
    const state = await get(`/agents/state/${id}`, { offset, limit: PAGE });
    for (let more = true; more && !signal.aborted;) {
      const found = await get(`/ui/episodes/${id}/timeline`, {
        after: spans.at(-1)?.last_event,
        limit: TIMELINE_PAGE,
      });
      spans.push(...found);
      more = found.reduce((sum, span) => sum + span.actions, 0) === TIMELINE_PAGE;
    }
    // Memory may be in Redis. Without it, the rest is still worth seeing.
    if (status !== state.status)
      strategies = await get("/ui/strategies").catch((error) => error.message);
    status = state.status;
    if (state.mode === "single")
      fill(messages.note, "One policy does all the work, so there are no messages.");
    head.show({ ...state, records: null }, top);
    const idle = state.intervention === "off" ? UNASKED : "Nothing is waiting for your answer.";
    asked.show(state.pending, (pending) =>
      pending ? question(id, pending, choices) : h("small", idle),
    );
    sure.show([...fields], () => confidences(fields));
    lanes.show(spans.length, () => timeline(spans));
    chart.show([strategies, state.plan?.strategy], ([rows, current]) =>
      Array.isArray(rows) ? strategyChart(rows, current) : h("p.notice.bad", rows),
    );
    table.show([state.records, state.total, status], () => records(state, offset, turnTo));
    plan.show([state.plan, state.summary], () => {
      const summary = state.summary.length > 0 && h("pre.summary", state.summary.join("\n"));
      return state.plan && card("Plan and outcome", h("div.stack", planSteps(state.plan), summary));
    });
  }

  function turnTo(to) {
    [offset, stale] = [to, true];
  }

  function onDecision(decision) {
    thoughts.push(decision);
    if (decision.action === "EXTRACT_FIELD") fields.set(decision.target, decision);
  }

  async function follow() {
    // EventSource reconnects by itself, and says which event it saw last.
    const stream = new EventSource(`/api/agents/stream/${id}`);
    const handlers = { decision: onDecision, message: messages.push, end: () => stream.close() };
    for (const kind of ["decision", "message", "record", "status", "progress", "end"]) {
      stream.addEventListener(kind, (event) => {
        handlers[kind]?.(JSON.parse(event.data));
        stale = true;
      });
    }
    stream.addEventListener("error", () => (stale = true));
    signal.addEventListener("abort", () => stream.close());
    for (await pause(50); !signal.aborted; await pause(200)) {
      thoughts.flush();
      messages.flush();
      if (!stale) continue;
      stale = false;
      try {
        await refresh();
        showOffline(false);
      } catch (error) {
        showOffline(error instanceof Offline);
        stale = true;
        await pause(1000);
      }
    }
  }

  await refresh();
  if (!signal.aborted) follow();
  asked.element.ariaLive = "polite";
  return [
    head.element,
    h(
      "div.widgets",
      card("Confidence and override", h("div.stack", sure.element, asked.element)),
      card("Thought stream", thoughts.content, thoughts.count),
    ),
    table.element,
    h(
      "div.widgets",
      h(
        "div.stack",
        card("Role timeline", lanes.element),
        card("Strategy performance", chart.element),
      ),
      card("Message feed", messages.content, messages.count),
    ),
    plan.element,
  ];
}
