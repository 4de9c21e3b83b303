// The frame of the page. All state is in the address, so that every view can be linked to, and Back works.

import { showBuilds } from "./builds.js";
import { showAsk, showEntities, showTopics } from "./lists.js";
import { showNode } from "./node.js";
import { address, el, fill, hint, load, request, state } from "./page.js";
import { language, say, switchLanguage, when } from "./words.js";

const LISTS = { ask: showAsk, entities: showEntities, topics: showTopics };
const [header, main] = [document.querySelector("header"), document.querySelector("main")];
let shown = {};

function showHeader(collections = [], collection = null, view = null) {
  const focused = header.contains(document.activeElement) && document.activeElement.id;
  const views = ["ask", "entities", ...(collection?.kind === "faq" ? ["topics"] : []), "builds"];
  const go = (changes) => address({ q: null, node: null, ...changes });
  const pick = (event) => (location.hash = go({ collection: event.target.value, view: view === "topics" ? null : view }));
  fill(header,
    el("h1", {}, el("img", { src: "explorer/icon.svg", alt: "" }), "graph-build"),
    collection && [
      el("select", { id: "collection", "aria-label": say.collection, onchange: pick },
        collections.map((one) => el("option", { selected: one === collection }, one.collection))),
      el("nav", {}, views.map((name) =>
        el("a", { id: name, href: go({ view: name }), "aria-current": name === view && "page" },
          say[name === "entities" && collection.kind !== "faq" ? collection.kind : name]))),
      collection.build && el("span", { class: "caption fresh" },
        `${say.liveBuild(collection.build)} · ${when(collection.last_good_at)}`),
    ],
    el("button", { id: "language", class: "plain", onclick: switchLanguage }, say.otherLanguage));
  if (focused) document.getElementById(focused)?.focus();
}

function askForToken() {
  const input = el("input", { type: "password", id: "token", required: "", pattern: " *[!-~]+ *", autocomplete: "off" });
  function submit(event) {
    event.preventDefault();
    sessionStorage.setItem("token", input.value.trim());
    route();
  }
  fill(main, el("form", { class: "token card", onsubmit: submit },
    el("label", { for: "token" }, say.token), el("div", { class: "field" }, input, el("button", {}, say.open)),
    sessionStorage.getItem("token") && el("p", { class: "notice bad", role: "alert" }, say.wrongToken)));
  input.focus();
}

async function route() {
  const at = location.hash;
  let collections;
  try {
    collections = await (await request("api/collections")).json();
  } catch (error) {
    shown = {};
    showHeader();
    return error.status === 401 ? askForToken() : load(main, () => Promise.reject(error));
  }
  if (at !== location.hash) return;
  if (!collections.length) {
    showHeader();
    return fill(main, hint(say.noCollections));
  }
  const { q = "", node, ...wanted } = state();
  const collection = collections.find((one) => one.collection === (wanted.collection ?? collections[0].collection));
  if (!collection) return location.replace("#");
  history.replaceState(null, "", address({ collection: collection.collection }));
  const view = wanted.view === "builds" || !collection.build ? "builds" : Object.hasOwn(LISTS, wanted.view) ? wanted.view : "ask";
  document.title = [q, collection.collection, "graph-build"].filter(Boolean).join(" · ");
  showHeader(collections, collection, view);

  const page = JSON.stringify([collection.collection, view]);
  const arrived = shown.page !== page;
  if (arrived) {
    shown = { page, list: el("section", { class: "list" }), panel: el("section", { class: "panel card" }) };
    fill(main, shown.list, view !== "builds" && shown.panel).className = view;
    main.removeAttribute("aria-busy");
  }
  const current = shown;
  if (view === "builds") return load(current.list, () => showBuilds(collection));
  const listed = !arrived && current.q === q && current.build === collection.serving;
  if (!listed) Object.assign(current, { q, build: collection.serving, first: LISTS[view](current.list, collection, q) });
  const chosen = node ?? (await current.first);
  if (current !== shown || current.q !== q || state().node !== node) return;
  for (const link of current.list.querySelectorAll("[data-node]")) link.setAttribute("aria-current", link.dataset.node === chosen);
  await showNode(current.panel, collection, chosen, { focus: listed && Boolean(node) });
}

document.documentElement.lang = language;
addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  const box = main.querySelector("input[type=search]");
  if (event.key === "/" && box && !event.target.matches("input") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    box.focus();
    box.select();
  } else if (event.key === "Escape" && shown.panel?.contains(event.target)) {
    (main.querySelector('.list [aria-current="true"]') ?? box)?.focus();
  }
});
route();
