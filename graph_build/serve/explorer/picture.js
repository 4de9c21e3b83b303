// A neighbourhood, drawn by Cytoscape: the node in the middle, and a fan of neighbours on either side.
// Each neighbour has a line of its own, so that no two labels overlap, as they do in a force layout.

import { address, el } from "./page.js";
import cytoscape from "./vendor/cytoscape-3.35.1.esm.min.js";
import { named, say } from "./words.js";

const MOST_NODES = 20;
const LINE_HEIGHT = 36;
const MARGIN = 26;
// In a narrower picture, a line is shorter than its word. The list below still names each kind.
const WORDED_WIDTH = 440;
// These say that two things go together, not how. Their lines are faint and bear no word.
const PLAIN = ["CO_OCCURS", "MENTIONS", "IN_TOPIC", "IN_CATEGORY", "SEMANTIC", "HAS_INPUT", "HAS_OUTPUT"];
const UNDIRECTED = ["CO_OCCURS", "SEMANTIC", "ALTERNATIVE"];

export const otherEnd = (edge, centre) => (edge.source === centre.id ? edge.target : edge.source);
export const isOutgoing = (edge, centre) => edge.source === centre.id || edge.kind === "CO_OCCURS";
/** A parameter's label begins with its API's, which need not be said again beside that API. */
export const labelBeside = (node, centre) => (node.properties.api === centre.label ? node.properties.path : node.label);

/** Pixels, roughly: a Hangul syllable is about twice as wide as a letter. */
const lengthOf = (text) => 7 * text.replace(/[^ -~]/g, "..").length;

/** At most two lines, which may break at a space, at punctuation or between the words of an identifier. */
function fitted(label, room) {
  const lines = [""];
  for (const piece of label.split(/(?<=[ \-._])|(?=[/(])|(?<=[a-z])(?=[A-Z])/).flatMap((word) => (lengthOf(word.trim()) > room ? [...word] : word))) {
    if (lengthOf((lines.at(-1) + piece).trim()) > room) lines.push("");
    if (lines.length > 2) return `${lines[0].trim()}\n${lines[1].trim()}…`;
    lines[lines.length - 1] += piece;
  }
  return lines.map((line) => line.trim()).join("\n");
}

/** The groups take turns, so that the largest cannot fill the picture. A neighbour's most telling edge is drawn. */
function choose({ centre, edges }, groups) {
  const place = (edge) => groups.findIndex(({ kind, leaves }) => kind === edge.kind && leaves === isOutgoing(edge, centre));
  const queues = groups.map((_, at) => edges.filter((edge) => place(edge) === at));
  const others = new Set();
  for (let turn = 0; turn < edges.length; turn++) {
    for (const queue of queues) if (queue[turn] && others.size < MOST_NODES) others.add(otherEnd(queue[turn], centre));
  }
  return queues.flat().map((edge) => [otherEnd(edge, centre), edge]).filter(([other]) => others.delete(other));
}

function styles(container) {
  const look = getComputedStyle(container);
  const colour = (name) => look.getPropertyValue(`--${name}`).trim() || look.color;
  const backed = { "text-background-color": colour("card"), "text-background-opacity": 1, "text-background-padding": 2 };
  const text = { "font-family": look.fontFamily.replaceAll('"', ""), color: colour("ink") };
  return Object.entries({
    node: {
      ...text, label: "data(lines)", "font-size": 12.5, "text-valign": "center", "text-wrap": "wrap",
      "line-height": 1.1, "text-events": "yes", width: 12, height: 12, "overlay-opacity": 0,
      "background-color": (node) => colour(node.data("kind")),
    },
    "node.left": { "text-halign": "left", "text-margin-x": -7 },
    "node.right": { "text-halign": "right", "text-margin-x": 7 },
    "node.centre": {
      shape: "round-rectangle", width: "data(width)", height: "data(height)", color: colour("card"), "font-weight": "bold",
      "border-width": 6, "border-color": colour("card"), "border-position": "outside",
    },
    edge: {
      ...text, width: "mapData(weight, 0, 1, 1, 2.5)", "curve-style": "straight", "line-color": colour("faint"),
      "target-arrow-color": colour("faint"), "arrow-scale": 0.8, "target-distance-from-node": 2, "overlay-opacity": 0,
    },
    "edge.directed": { "target-arrow-shape": "triangle" },
    "edge.stated": {
      ...backed, "font-size": 11, color: colour("muted"), "line-color": colour("muted"), "target-arrow-color": colour("muted"),
      "source-text-offset": 50, "target-text-offset": 50, "source-text-rotation": "autorotate", "target-text-rotation": "autorotate",
    },
    // Words go at the outer end, where the lines are farthest apart.
    "edge.stated.leaves": { "target-label": "data(word)" },
    "edge.stated.arrives": { "source-label": "data(word)" },
    "edge.pointed": { "line-color": colour("accent"), "target-arrow-color": colour("accent"), width: 3 },
    "node.pointed": { color: colour("accent") },
  }).map(([selector, style]) => ({ selector, style }));
}

function elements(around, chosen, width, height) {
  const nodes = new Map(around.nodes.map((node) => [node.id, node]));
  const half = Math.ceil(chosen.length / 2);
  // Lines need length only to carry words. Otherwise the labels get the room.
  const worded = width >= WORDED_WIDTH;
  const reach = !worded || chosen.every(([, edge]) => PLAIN.includes(edge.kind)) ? 0.2 : 0.25;
  const lines = fitted(around.centre.label, width * 0.16);
  const lengths = lines.split("\n").map(lengthOf);
  const centre = { data: { ...around.centre, lines, width: 1.1 * Math.max(...lengths) + 16, height: 14 + 14 * lengths.length },
    position: { x: width / 2, y: height / 2 }, classes: "centre" };
  return [centre, ...chosen.flatMap(([id, edge], at) => {
    const [side, line, all] = at < half ? [-1, at, half] : [1, at - half, chosen.length - half];
    const y = (line - (all - 1) / 2) * LINE_HEIGHT;
    const x = width * reach * Math.sqrt(1 - 0.45 * (y / (height / 2)) ** 2);
    return [
      { data: { ...nodes.get(id), lines: fitted(labelBeside(nodes.get(id), around.centre), width / 2 - x - (worded ? 26 : 20)) },
        position: { x: width / 2 + side * x, y: height / 2 + y }, classes: side < 0 ? "left" : "right" },
      { data: { ...edge, label: named(edge.kind), word: worded ? named(edge.kind) : "" },
        classes: [!UNDIRECTED.includes(edge.kind) && "directed", !PLAIN.includes(edge.kind) && "stated",
          edge.target === id ? "leaves" : "arrives"].filter(Boolean) },
    ];
  })];
}

/** Returns the picture's element. It draws itself once it is in the page, and again when its width changes. */
export function draw(around, groups, explain) {
  const chosen = choose(around, groups);
  const height = Math.max(2, Math.ceil(chosen.length / 2) - 1) * LINE_HEIGHT + 2 * MARGIN;
  const container = el("div", { class: "picture", role: "img", "aria-label": say.picture(around.centre.label) });
  container.style.height = `${height}px`;
  let picture;
  const observer = new ResizeObserver(() => {
    picture?.destroy();
    if (!container.isConnected) return observer.disconnect();
    picture = cytoscape({
      container, elements: elements(around, chosen, container.clientWidth, height), style: styles(container),
      pixelRatio: Math.max(2, devicePixelRatio),
      // The wheel scrolls the panel, as it does everywhere else on the page.
      layout: { name: "preset", fit: false }, userZoomingEnabled: false, boxSelectionEnabled: false, autounselectify: true,
    });
    picture.on("tap", "node", ({ target }) => (location.hash = address({ node: target.id() })));
    picture.on("tap", "edge", ({ target }) => explain(target.data()));
    picture.on("mouseover mouseout", "node.left, node.right, edge", ({ target, type }) => {
      const over = type === "mouseover";
      (target.isNode() ? target.connectedEdges().add(target) : target).toggleClass("pointed", over);
      container.title = over ? target.data("label") : "";
      container.style.cursor = over ? "pointer" : "";
    });
  });
  observer.observe(container);
  return container;
}
