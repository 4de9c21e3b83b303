// The right-hand panel: one node, its neighbourhood as a picture, and the same edges as a list with their sentences.

import { chain, el, fill, get, hint, load, nodeLink, passage } from "./page.js";
import { draw, isOutgoing, labelBeside, otherEnd } from "./picture.js";
import { count, named, say } from "./words.js";

const PER_KIND = 20;
const FIRST_ROWS = 6;
const MOST_ROWS = 200;
// Statements come before statistics.
const LAST_KINDS = ["CO_OCCURS", "SEMANTIC", "MENTIONS", "HAS_INPUT", "HAS_OUTPUT", "IN_TOPIC", "IN_CATEGORY"];
const UNWEIGHTED = ["HAS_INPUT", "HAS_OUTPUT", "IN_CATEGORY"];

const facts = (properties) => Object.entries(properties).filter(([, value]) => value !== null && value !== "");

function table(entries) {
  const shown = (value) => [value].flat().map((one) => (typeof one === "object" ? JSON.stringify(one) : one)).join(", ");
  return el("dl", {}, entries.map(([name, value]) => [el("dt", {}, name), el("dd", {}, shown(value))]));
}

function marked(sentence, nodes) {
  const names = nodes.flatMap((node) => [node.label, ...(node.properties.aliases ?? [])]).sort((a, b) => b.length - a.length);
  const pattern = new RegExp(`(${names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  return sentence.split(pattern).map((part, at) => (at % 2 ? el("mark", {}, part) : part));
}

async function reasons(collection, edge, centre, other) {
  if (collection.kind !== "faq") return table(facts(edge.properties));
  const quotations = await get(collection, "sentences", { source: edge.source, target: edge.target });
  const entities = [centre, other].filter((node) => node.kind === "Entity");
  if (!quotations.length) return hint(say.noSentence);
  return quotations.map(({ sentence, document, title }) =>
    el("blockquote", {}, el("p", {}, marked(sentence, entities)), nodeLink(document, title, { class: "caption" })));
}

function edgeRow(collection, edge, centre, other) {
  const explained = collection.kind === "faq" ? !/^IN_|REFERS_TO/.test(edge.kind) : facts(edge.properties).length > 0;
  const why = el("div", { class: "why", hidden: "" });
  function toggle() {
    why.hidden = !why.hidden;
    button.setAttribute("aria-expanded", !why.hidden);
    if (!why.hidden) load(why, () => reasons(collection, edge, centre, other));
  }
  const button = el("button", { class: "plain", "aria-expanded": "false", "aria-label": `${say.why}: ${other.label}`, onclick: toggle }, say.why);
  return el("li", {},
    el("span", { class: `dot ${other.kind}` }),
    nodeLink(other.id, labelBeside(other, centre), { title: other.label }),
    !UNWEIGHTED.includes(edge.kind) &&
      [el("meter", { value: edge.weight, "aria-label": say.weight }), el("span", { class: "caption" }, edge.weight.toFixed(2))],
    explained && [button, why]);
}

/** The edges of one kind and direction. `rows` learns where each is listed, for a click in the picture. */
function edgeGroup(collection, around, { kind, leaves, total }, rows) {
  const { centre } = around;
  const list = el("ul", { class: "edges" });
  const more = total > FIRST_ROWS && el("button", { class: "plain", onclick: showMore }, say.showMore);
  function listed({ nodes, edges }, visible) {
    const byId = new Map(nodes.map((node) => [node.id, node]));
    return edges.filter((edge) => edge.kind === kind && isOutgoing(edge, centre) === leaves).map((edge, at) => {
      const row = edgeRow(collection, edge, centre, byId.get(otherEnd(edge, centre)));
      row.hidden = at >= visible;
      rows.set(keyOf(edge), row);
      return row;
    });
  }
  async function showMore() {
    await load(list, async () => listed(await get(collection, "neighbours", { name: centre.id, kind, limit: MOST_ROWS }), Infinity));
    list.children[FIRST_ROWS]?.querySelector("a").focus();
    more.replaceWith(total > MOST_ROWS ? hint(say.strongest(MOST_ROWS)) : "");
  }
  return el("section", {},
    el("h3", {}, el("span", {}, named(leaves ? kind : `←${kind}`)), el("span", { class: "caption" }, count(total))),
    fill(list, listed(around, FIRST_ROWS)), more);
}

const keyOf = (edge) => JSON.stringify([edge.source, edge.kind, edge.target]);

async function describe(collection, name) {
  const [node, around] = await Promise.all([get(collection, "entity", { name }), get(collection, "neighbours", { name, limit: PER_KIND })]);
  const usable = ["Api", "Skill"].includes(node.kind);
  const { prerequisites } = usable ? await get(collection, "prerequisites", { name: node.id }) : {};
  const { aliases = [], type, category } = node.properties;
  const groups = [around.outgoing, around.incoming]
    .flatMap((totals) => Object.entries(totals).map(([kind, total]) => ({ kind, total, leaves: totals === around.outgoing })))
    .sort((a, b) => LAST_KINDS.indexOf(a.kind) - LAST_KINDS.indexOf(b.kind) || a.kind.localeCompare(b.kind));
  const rows = new Map();
  function explain(edge) {
    const row = rows.get(keyOf(edge));
    row.hidden = false;
    row.querySelector('[aria-expanded="false"]')?.click();
    row.querySelector("button, a").focus({ preventScroll: true });
    row.scrollIntoView({ block: "center" });
  }
  const legend = [...new Set([node, ...around.nodes].map((one) => one.kind))]
    .map((kind) => el("span", {}, el("span", { class: `dot ${kind}` }), named(kind)));
  const traits = [named(node.kind), node.kind === "Entity" ? named(type) : type, category, node.hub && say.hub];
  return [
    el("p", { class: "caption" }, traits.filter(Boolean).join(" · ")),
    el("h2", { tabindex: "-1" }, node.label),
    aliases.length > 0 && el("div", { class: "row aliases" }, el("span", { class: "caption" }, say.aliases),
      el("div", { class: "path" }, aliases.map((alias) => el("span", { class: "chip" }, alias)))),
    node.text && passage(node.text),
    node.kind === "Parameter" && table(facts(node.properties)),
    chain(prerequisites, node.label),
    groups.length === 0 ? hint(say.noEdges) : [
      el("figure", {}, draw(around, groups, explain), el("figcaption", { class: "caption" }, legend, el("span", {}, say.pictureHelp))),
      groups.map((group) => edgeGroup(collection, around, group, rows)),
    ],
  ];
}

export async function showNode(panel, collection, name, { focus }) {
  panel.hidden = !name;
  if (!(await load(panel, async () => (name ? describe(collection, name) : [])))) return;
  panel.scrollTop = 0;
  if (focus) panel.querySelector("h2")?.focus();
}
