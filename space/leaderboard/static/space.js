// Gradio runs this once, with `element` (the page) and `server` (its Python side) in scope.
const POLL_MILLISECONDS = 2000;
const all = (selector) => [...element.querySelectorAll(selector)];
const one = (selector) => element.querySelector(selector);
const tabs = all("[data-tab]").map((button) => button.dataset.tab);
const corpora = all("[data-corpus]").map((button) => button.dataset.corpus);
const page = document.body.dataset;
const filters = Object.fromEntries(all("#filters [name]").map((field) => [field.name, field]));
const views = { diff: {}, try: {} };
let sort = "ccs";
let shownVersion, triedCorpus;
let boardRequest = 0;

async function ask(view, question = {}) {
  const reply = await server.ask({ view, corpus: page.corpus, ...question }).catch(() => null);
  if (!reply) throw new Error("The server does not answer.");
  if (reply.error) throw new Error(reply.error[0].toUpperCase() + reply.error.slice(1));
  return reply.answer;
}

function report(error) {
  Object.assign(one("#trouble"), { textContent: error?.message ?? "", hidden: !error });
}

function link(view) {
  const theme = new URLSearchParams(location.search).get("__theme");
  return `?${new URLSearchParams({ tab: page.tab, corpus: page.corpus, ...view, ...(theme && { __theme: theme }) })}`;
}

function setAddress(method = "replaceState") {
  const queryString = link(views[page.tab]);
  history[method](null, "", queryString);
  // On the Hub the page is framed, and the address bar is the parent's.
  if (parent !== window) parent.postMessage({ queryString }, "https://huggingface.co");
}

const remember = (tab) => (view) => {
  views[tab] = view;
  setAddress();
};

const panes = {
  diff: new Viewer(one(".viewer"), {
    results: (name) => ask("results", { name }),
    diff: async (dialogue, names) => parsed(await ask("diff", { dialogue, names })),
    link,
    remember: remember("diff"),
  }),
  try: new TryIt(one("[data-panel=try]"), ask, remember("try")),
};

const query = () => ({ sort, ...Object.fromEntries(Object.entries(filters).map(([name, field]) => [name, field.value])) });

async function drawStandings() {
  const request = ++boardRequest;
  const { html, paradigms } = await ask("standings", query());
  if (request !== boardRequest) return;
  one("#standings").innerHTML = html;
  offer(filters.paradigm, [["", "All paradigms"], ...paradigms.map((name) => [name, name])], filters.paradigm.value);
}

async function poll() {
  const { html, version } = await ask("progress");
  one("#queue").innerHTML = html.trim();
  if (version !== shownVersion) await drawStandings();
  shownVersion = version;
  report(null);
}

async function openPane(tab) {
  const corpus = page.corpus;
  try {
    const catalogue = await ask("catalogue");
    if (corpus !== page.corpus) return;
    if (tab === "diff" && !catalogue.systems.length) throw new Error("No system has a score on this corpus yet.");
    await panes[tab].open(catalogue, views[tab]);
  } catch (error) {
    panes[tab].fail(error.message);
  }
}

function go({ tab = page.tab, corpus = page.corpus, __theme, ...view }, method = "pushState") {
  corpus = corpora.includes(corpus) ? corpus : corpora[0];
  if (corpus !== page.corpus) {
    Object.assign(views, { diff: {}, try: {} });
    filters.paradigm.value = "";
    triedCorpus = null;
  }
  Object.assign(page, { corpus, tab: tabs.includes(tab) ? tab : tabs[0] });
  if (Object.keys(view).length && page.tab in views) views[page.tab] = view;
  setAddress(method);
  report(null);
  for (const button of all("[data-tab]")) button.ariaSelected = button.dataset.tab === page.tab;
  for (const button of all("[data-corpus]")) button.ariaPressed = button.dataset.corpus === corpus;
  for (const panel of all("[data-panel]")) panel.hidden = panel.dataset.panel !== page.tab;
  shownVersion = null;
  if (page.tab === "board") poll().catch(report);
  if (page.tab === "diff") openPane("diff");
  if (page.tab === "submit") fillCommand();
  // Coming back to "Try it" keeps the edits.
  if (page.tab === "try" && triedCorpus !== corpus) {
    views.try = { dialogue: views.diff.dialogue, from: views.diff.a, ...views.try };
    triedCorpus = corpus;
    openPane("try");
  }
}

function fillCommand() {
  const [url, chosen] = ["[data-url]", "[data-chosen]"].map((selector) => document.querySelector(selector));
  if (!url) return requestAnimationFrame(fillCommand);
  url.textContent = location.origin + location.pathname.replace(/\/$/, "");
  chosen.textContent = page.corpus;
}

function save({ name, text }) {
  const href = URL.createObjectURL(new Blob([text]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const parameters = (search) => Object.fromEntries(new URLSearchParams(search));

document.addEventListener("click", (event) => {
  const target = event.target.closest(".space :is(button, a[href^='?'])");
  if (!target || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const { tab, corpus, download, source } = target.dataset;
  if (target.matches("a")) {
    event.preventDefault();
    go(parameters(target.search));
  } else if (tab || corpus) go({ tab, corpus });
  else if (download) ask("download", { style: download, ...query() }).then(save, report);
  else if (source) ask("source", { style: source }).then(save, report);
  else if (target.dataset.sort) {
    sort = target.dataset.sort;
    drawStandings().catch(report);
  }
});
one("#filters").addEventListener("input", () => drawStandings().catch(report));
addEventListener("popstate", () => go({ tab: tabs[0], ...parameters(location.search) }, "replaceState"));
setInterval(() => page.tab === "board" && !document.hidden && poll().catch(report), POLL_MILLISECONDS);
lightChains(element);
go(parameters(location.search), "replaceState");
