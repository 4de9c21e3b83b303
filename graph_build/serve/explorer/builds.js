// The history of a collection's builds.

import { el, load, pathOf, request } from "./page.js";
import { count, named, say, when } from "./words.js";

function reportLink(collection, number) {
  const path = pathOf(collection, `/builds/${number}/report`);
  const trouble = el("div");
  // Following a link cannot send the token, so with one the report is fetched and saved.
  async function save() {
    const href = URL.createObjectURL(await (await request(path)).blob());
    el("a", { href, download: `${collection.collection}-${number}.html` }).click();
  }
  function open(event) {
    if (!sessionStorage.getItem("token")) return;
    event.preventDefault();
    load(trouble, save);
  }
  return [el("a", { href: path, onclick: open }, say.report), trouble];
}

function verdict({ checks, accepted_reason }) {
  const failed = checks.filter((check) => !check.passed);
  return [
    checks.length > 0 && say.checksPassed(checks.length - failed.length, checks.length),
    el("div", { class: "path" }, failed.map((check) => el("span", { class: `chip ${check.severity}`, title: check.meaning }, check.name))),
    accepted_reason && el("p", { class: "caption" }, `${say.accepted}: ${accepted_reason}`),
  ];
}

export async function showBuilds(collection) {
  const { build: live, builds, problem } = await (await request(pathOf(collection))).json();
  const standing = (build) => (build.build === live ? "live" : build.state);
  const seconds = (build) => Object.values(build.seconds).reduce((sum, stage) => sum + stage, 0);
  const columns = [
    [say.build, (build) => build.build],
    [say.state, (build) => el("span", { class: `chip ${standing(build)}` }, named(standing(build)))],
    [say.started, (build) => when(build.started_at)],
    ...["documents", "entities", "edges"].map((name) => [say[name], (build) => count(build.counts[name]), "number"]),
    [say.time, (build) => say.seconds(seconds(build).toFixed(1)), "number"],
    [say.checks, verdict, "wide"],
    [say.report, (build) => build.checks.length > 0 && reportLink(collection, build.build)],
  ];
  return [
    problem && el("p", { class: "notice bad" }, problem),
    el("div", { class: "card scrolls" }, el("table", {},
      el("thead", {}, el("tr", {}, columns.map(([heading, , look]) => el("th", { scope: "col", class: look }, heading)))),
      el("tbody", {}, builds.map((build) => el("tr", {}, columns.map(([heading, cell, look]) =>
        el("td", { class: look, "data-heading": heading }, cell(build)))))))),
  ];
}
