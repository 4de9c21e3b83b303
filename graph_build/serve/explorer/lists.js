// The left-hand column: hits, entities or topics. Each view resolves to the node that the panel shows first.

import { address, chain, el, fill, get, hint, load, nodeLink, passage, pathOf, request } from "./page.js";
import { count, named, say } from "./words.js";

const HITS = 5;
const LISTED = 100;
const EXAMPLES = 6;
const TYPING_MILLISECONDS = 200;
const DOCUMENT = { faq: "Document", api: "Api", skills: "Skill" };
const BROWSED = { ...DOCUMENT, faq: "Entity" };

/** The box is made once, so that focus and a half-composed Hangul syllable outlive each new list. */
function searchBox(list, text, label, { live }) {
  if (!list.firstChild) {
    const input = el("input", { type: "search", placeholder: label, "aria-label": label, autocomplete: "off" });
    const target = () => address({ q: input.value.trim(), node: null });
    let timer;
    function typed() {
      clearTimeout(timer);
      timer = setTimeout(() => input.isConnected && location.replace(target()), TYPING_MILLISECONDS);
    }
    function submit(event) {
      event.preventDefault();
      location.hash = target();
    }
    if (live) input.addEventListener("input", typed);
    input.value = text;
    fill(list, el("form", { class: "field", role: "search", onsubmit: submit }, input, !live && el("button", {}, say.search)),
      el("div", { class: "results" }));
    if (document.activeElement === document.body) input.focus();
  }
  const input = list.querySelector("input");
  if (input.value.trim() !== text && !(live && document.activeElement === input)) input.value = text;
  return list.lastChild;
}

async function listing(results, make) {
  await load(results, make);
  return results.querySelector("[data-node]")?.dataset.node;
}

function nodeList(nodes, ifNone) {
  if (!nodes.length) return hint(ifNone);
  return el("ul", { class: "nodes card" }, nodes.map((node) => el("li", {}, nodeLink(node.id, [
    el("span", { class: `dot ${node.kind}`, title: named(node.kind) }),
    el("span", { class: "name" }, node.label),
    el("span", { class: "caption" }, say.links(count(node.degree))),
  ]))));
}

function stages(hit) {
  let before;
  return Object.entries(hit.stages ?? {}).map(([stage, { score, rank }]) => {
    const moved = before === undefined || before === rank ? "" : (rank ?? Infinity) < (before ?? Infinity) ? "up" : "down";
    before = rank;
    return el("li", {}, el("span", { class: `stage ${moved}` },
      `${named(stage)} `, el("b", {}, score.toFixed(2)), ` ${rank ? `#${rank}` : "–"}`));
  });
}

/** A path holds nodes and edges in turn, and ends at the hit. An edge that was walked against its arrow begins with ←. */
function steps(path) {
  return path.map((step, at) => {
    const kind = step.replace(/[-←→]/g, "");
    const words = named(kind === "MENTIONS" ? `←${kind}` : kind);
    if (at % 2) return el("span", { class: "edge" }, step.startsWith("←") ? `← ${words}` : `${words} →`);
    return at === path.length - 1 ? el("span", { class: "chip last" }, say.thisHit) : nodeLink(step, step, { class: "chip" });
  });
}

function hitCard(hit, rank, kind) {
  const name = `${DOCUMENT[kind].toLowerCase()}:${hit.id}`;
  const row = (caption, ...content) => el("div", { class: "row" }, el("span", { class: "caption" }, caption), content);
  return el("li", { class: "hit card" },
    el("h2", {}, el("span", { class: "rank" }, rank), nodeLink(name, hit.title || hit.id),
      kind === "faq" && hit.title && el("span", { class: "caption id", title: hit.id }, hit.id)),
    kind !== "faq" && hit.title && hit.title !== hit.id && el("code", {}, hit.id),
    hit.text !== hit.title && passage(hit.text),
    chain(hit.prerequisites, hit.id),
    row(say.scores, el("ol", { class: "chain" }, stages(hit))),
    hit.path?.length > 0 && row(say.path, el("div", { class: "path" }, steps(hit.path))));
}

export async function showAsk(list, collection, question) {
  const results = searchBox(list, question, collection.kind === "faq" ? say.askFaq : say.askTask, { live: false });
  return listing(results, async () => {
    if (!question) {
      const examples = await get(collection, "find", { kind: BROWSED[collection.kind], limit: EXAMPLES });
      return [el("p", { class: "caption summary" }, say.tryOne), nodeList(examples, say.nothing)];
    }
    const found = await (await request(pathOf(collection, "/search"), { question, k: HITS, explain: true })).json();
    const notices = [...found.degraded, ...(found.answerable || !found.hits.length ? [] : [say.unsure])];
    return [
      el("p", { class: "caption summary", role: "status" },
        found.hits.length ? say.summary(found.hits.length, found.confidence.toFixed(2)) : say.nothing),
      notices.map((notice) => el("p", { class: "notice" }, notice)),
      el("ol", { class: "hits" }, found.hits.map((hit, at) => hitCard(hit, at + 1, collection.kind))),
    ];
  });
}

export function showEntities(list, collection, text) {
  const wanted = { limit: LISTED, ...(text ? { text } : { kind: BROWSED[collection.kind] }) };
  return listing(searchBox(list, text, say.findByName, { live: true }),
    async () => nodeList(await get(collection, "find", wanted), say.nothing));
}

export function showTopics(list, collection, text) {
  return listing(searchBox(list, text, say.findByName, { live: true }),
    async () => nodeList(await get(collection, "find", { text, kind: "Topic", limit: LISTED }), text ? say.nothing : say.noTopics));
}
