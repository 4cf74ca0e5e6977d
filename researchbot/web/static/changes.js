import { get, live, route } from "./api.js";
import { fill, h } from "./dom.js";
import { badge, bare, command, empty, heading, outside, pageLink, pager, plural } from "./parts.js";
import { problems, tabs, when } from "./parts.js";

const MARKS = { same: "span", removed: "del", added: "ins" };
const UNCOMPARED = {
  changed: "No earlier version is stored to compare it with.",
  removed: "The site no longer has this page. Its stored versions stay.",
  dropped: "robots.txt or the crawl's options now leave this page out. Its stored versions stay.",
  moved: "The page now redirects elsewhere. Its stored versions stay.",
};

function passage(one, before) {
  const words = one.words.map(([kind, text]) => h(MARKS[kind], text));
  const link = (tag) => (url) => h("small", "Link: ", h(tag, url));
  const links = [one.links_removed.map(link("del")), one.links_added.map(link("ins"))];
  return [
    one.section && one.section !== before?.section && h("p.section", one.section),
    h(
      "p.passage",
      one.kind === "moved" && [badge("moved"), " "],
      words,
      one.kind === "edited" && links,
    ),
  ];
}

function noise(diff) {
  const line = (one) =>
    h(
      "li",
      `${one.reason}: `,
      one.before && h("del", one.before),
      " ",
      one.after && h("ins", one.after),
    );
  const title = h("summary", `${plural(diff.noise_count, "difference")} dismissed as noise`);
  return diff.noise_count > 0 && h("details", title, h("ul", diff.noise.map(line)));
}

/** The words that differ. They load after the view, `limit` passages at first. */
export function difference(path, query, limit) {
  const region = h("div.diff", h("p.muted", "Comparing…"));
  const passages = [];
  async function load(count) {
    try {
      const diff = await get(path, { ...query, offset: passages.length, limit: count });
      passages.push(...diff.items);
      const left = diff.total - passages.length;
      const none =
        diff.verdict === "changed" ? "The files differ, but have no text." : "No real change.";
      const more = h(
        "button.plain",
        { onclick: () => load(200) },
        `Show more (${plural(left, "passage")} left)`,
      );
      const shown = passages.map((one, at) => passage(one, passages[at - 1]));
      fill(region, shown.length ? shown : h("p.muted", none), left > 0 && more, noise(diff));
    } catch (error) {
      fill(region, h("p.notice.bad", error.message));
    }
  }
  load(limit);
  return region;
}

function words(change, limit) {
  if (change.kind === "site") {
    const link = h("a", { href: route("/changes", { show: "crawled" }) }, "See them.");
    return h("p.muted", "A refresh of the site found pages that changed. ", link);
  }
  if (!change.comparable) return h("p.muted", UNCOMPARED[change.kind]);
  if (change.issue) return difference(`/ui/changes/${encodeURIComponent(change.issue)}`, {}, limit);
  return difference("/ui/diff", { url: change.url }, limit);
}

export function changeEntry(change, limit = 8) {
  const title = h("h3", change.url ? pageLink(change.url, change.title) : change.title);
  const gone = ["removed", "moved", "dropped"].includes(change.kind) && badge(change.kind);
  const issue = change.github_url && outside(change.github_url, "Issue");
  const address = change.url && h("small", bare(change.url));
  const head = h("header", h("div", title, address), h("span.aside", gone, issue, when(change.at)));
  return h("article.change", head, words(change, limit));
}

export async function changes({ query, signal }) {
  const none = () =>
    query.show === "crawled"
      ? empty(
          "No crawl has found a change",
          "Crawl a site again to refresh it. Pages that changed or went appear here.",
          command("researchbot crawl URL"),
        )
      : empty(
          "No changes yet",
          "Run the monitor from cron. Each real change appears here, word by word.",
          command("researchbot run"),
        );
  const draw = (data) => [
    problems(data.problems),
    h("div.card", data.items.length ? data.items.map((change) => changeEntry(change)) : none()),
    pager("/changes", query, data, 10),
  ];
  return [
    heading("Changes", "What really changed, newest first."),
    h(
      "div.toolbar",
      tabs("/changes", query, { reported: "Reported by the monitor", crawled: "Found by crawls" }),
    ),
    await live(signal, () => get("/ui/changes", query), draw, 15_000),
  ];
}
