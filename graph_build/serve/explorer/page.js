// What every view needs: elements, the address bar's state, and the API.

import { say } from "./words.js";

/** Children that are not elements become text nodes, so nothing from a corpus is ever parsed as markup. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function address(changes) {
  return "#" + new URLSearchParams(Object.entries({ ...state(), ...changes }).filter(([, value]) => value));
}

export function nodeLink(name, label, attributes = {}) {
  return el("a", { href: address({ node: name }), "data-node": name, ...attributes }, label);
}

export async function request(path, body) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) }).catch(() => {
    throw new Error(say.unreachable);
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `HTTP ${response.status}` }));
  throw Object.assign(new Error(error), { status: response.status });
}

export const pathOf = (collection, rest = "") => `api/collections/${encodeURIComponent(collection.collection)}${rest}`;

export async function get(collection, what, parameters = {}) {
  return (await request(pathOf(collection, `/${what}?${new URLSearchParams(parameters)}`))).json();
}

const latest = new WeakMap();

/** Fills an element with what `make` returns, or with its error. A slow answer never replaces a newer one. */
export async function load(element, make) {
  latest.set(element, make);
  element.setAttribute("aria-busy", "true");
  const content = await make().catch((error) => el("p", { class: "notice bad", role: "alert" }, error.message));
  if (latest.get(element) !== make) return false;
  fill(element, content).removeAttribute("aria-busy");
  return true;
}

export const hint = (text) => el("p", { class: "hint" }, text);

/** A long text shows its first lines, and the rest on request. */
export function passage(text) {
  const body = el("p", { class: "passage" }, text.replace(/\n\s*\n/g, "\n").trim());
  const more = el("button", { class: "plain", hidden: "", onclick: toggle }, say.more);
  function toggle() {
    more.textContent = body.classList.toggle("whole") ? say.less : say.more;
  }
  new ResizeObserver(() => {
    more.hidden = !body.classList.contains("whole") && body.scrollHeight <= body.clientHeight + 2;
  }).observe(body);
  return [body, more];
}

/** Prerequisites in the order in which to use them, ending in the tool or skill that needs them. */
export function chain(prerequisites, last) {
  if (!prerequisites?.length) return null;
  const steps = prerequisites.map((id) => el("li", {}, nodeLink(id, id, { class: "chip" })));
  return el("div", { class: "row" }, el("span", { class: "caption" }, say.order),
    el("ol", { class: "chain" }, steps, el("li", {}, el("span", { class: "chip last" }, last))));
}
