// Comforts only: every form also works without this file.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
document.documentElement.classList.add("scripted");

async function fetchPage(address, options) {
  const response = await fetch(address, options);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function followJob(job) {
  // Often at first, so that a short job is not kept waiting.
  for (let wait = 60; ; wait = Math.min(wait * 1.1, 600)) {
    await pause(wait);
    const page = await fetchPage(job.dataset.poll).catch(() => null);
    const progress = page?.querySelector("[data-poll] .progress");
    if (progress) {
      job.querySelector(".progress").replaceWith(progress);
    } else if (!page) {
      job.querySelector("label").textContent = "calib is not answering. Is its window still open?";
    } else {
      const panel = page.getElementById(job.dataset.panel);
      return panel ? document.getElementById(panel.id).replaceWith(panel) : location.replace(location.pathname);
    }
  }
}

function keepLive(region) {
  const form = region.closest("form");
  let latest = 0;
  let stale = !region.children.length;
  async function refresh() {
    const turn = ++latest;
    await pause(200);
    if (turn !== latest || !stale || !region.checkVisibility()) return;
    const page = await fetchPage(region.dataset.live, { method: "POST", body: new FormData(form) }).catch(() => null);
    if (!page || turn !== latest) return;
    region.replaceChildren(...page.querySelector("main").children);
    stale = false;
  }
  form.addEventListener("input", ({ target }) => {
    const pick = target.closest(".pick");
    if (region.contains(target) || (pick && !pick.contains(region))) return;
    stale = true;
    refresh();
  });
  form.closest("details")?.addEventListener("toggle", refresh);
  refresh();
}

// A day may have hundreds of files, so each is fetched only when it is about to be seen.
const filesInView = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) showFile(target);
}, { rootMargin: "300px" });

async function showFile(place) {
  filesInView.unobserve(place);
  const page = await fetchPage(place.dataset.file).catch(() => null);
  const region = page?.querySelector("[data-reading]");
  delete place.dataset.file;
  if (!region) return;
  place.replaceChildren(region.closest("form"));
  keepReading(region);
}

// The form is sent as it stands, to be looked at and not acted on.
function keepReading(region) {
  const form = region.closest("form");
  const follows = region.dataset.reading.split(" ");
  let latest = 0;
  async function refresh(source, statement = "") {
    const turn = ++latest;
    const stated = region.contains(source);
    const body = new FormData(form);
    body.set("look", statement);
    region.setAttribute("aria-busy", "true");
    const page = await fetchPage(form.getAttribute("action") ?? location.href, { method: "POST", body }).catch(() => null);
    if (turn !== latest) return;
    region.removeAttribute("aria-busy");
    const fresh = page?.getElementById(region.id);
    if (!fresh) return region.prepend(Object.assign(document.createElement("p"), { className: "problem", textContent: "calib could not show the change. Reload the page." }));
    const sent = fresh.closest("form").elements;
    for (const name of stated ? follows : []) {
      const field = form.elements[name];
      if (field && !field.closest(".is-file, .is-upload")) field.value = sent[name].value;
    }
    const focus = region.contains(document.activeElement) && document.activeElement;
    const scrolled = all(".scroll[id]", region).map(({ id, scrollLeft }) => ({ id, scrollLeft }));
    region.replaceChildren(...fresh.children);
    scrolled.forEach(({ id, scrollLeft }) => document.getElementById(id)?.scrollTo(scrollLeft, 0));
    if (focus) (document.getElementById(focus.id) ?? region.querySelector("select"))?.focus({ preventScroll: true });
    if (stated) form.dispatchEvent(new Event("input", { bubbles: true }));
    if (stated && form.matches("[data-keep]")) form.dataset.keep = "unsaved";
  }
  form.addEventListener("change", ({ target }) => {
    if (region.contains(target) || follows.includes(target.name.replace(/\.new$/, ""))) refresh(target);
  });
  region.addEventListener("click", (event) => {
    if (event.target.name !== "look") return;
    event.preventDefault();
    refresh(event.target, event.target.value);
  });
}

function acceptDrops(zone) {
  const input = zone.querySelector("input");
  // Anywhere on the page, since a file dropped beside the zone would replace the page.
  const elsewhere = (event) => event.target !== input && event.target.type === "file";
  document.addEventListener("dragover", (event) => {
    if (elsewhere(event) || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (elsewhere(event) || !event.dataTransfer.files.length) return;
    event.preventDefault();
    zone.classList.remove("over");
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change"));
  });
  if ("send" in input.dataset) input.addEventListener("change", () => input.files.length && input.form.requestSubmit());
}

function moveByKeys(grid) {
  const cells = all("input", grid);
  const across = Number(grid.dataset.across);
  grid.addEventListener("keydown", (event) => {
    const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: across, ArrowUp: -across }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = cells[cells.indexOf(event.target) + step];
    next?.focus();
    next?.select();
    if (!next && step === 1 && event.key === "Enter") event.target.form.querySelector("button").focus();
  });
}

// All of the pasted block goes in, or none of it.
function acceptPastes(grid) {
  const rows = all("tbody tr", grid).map((row) => ({ name: row.cells[0].textContent, inputs: all("input", row) }));
  const say = (textContent, className) =>
    document.getElementById("pasted").replaceChildren(Object.assign(document.createElement("p"), { textContent, className }));
  grid.addEventListener("paste", (event) => {
    const lines = event.clipboardData.getData("text/plain").replace(/[\r\n]+$/, "").split(/\r\n?|\n/);
    const block = lines.map((line) => line.split("\t").map((text) => text.trim()));
    const top = rows.findIndex((row) => row.inputs.includes(event.target));
    if (top < 0 || block.flat().length < 2) return;
    event.preventDefault();
    const left = rows[top].inputs.indexOf(event.target);
    const withCases = block.length > 1 && block.every((line) => line.length === rows[top].inputs.length + 1);
    const places = block.flatMap((line, down) => {
      const row = withCases ? rows.find(({ name }) => name === line[0].toUpperCase()) : rows[top + down];
      return line.slice(withCases).map((text, across) => ({ text, row, input: row?.inputs[across + (withCases ? 0 : left)] }));
    });
    if (places.some(({ input }) => !input) || new Set(places.map(({ input }) => input)).size < places.length) {
      const why = withCases ? "each line must start with a case of this grid, once" : "it does not fit from this box on";
      return say(`Nothing was pasted: ${why}. Copy it without headings, and paste into its first box.`, "problem");
    }
    const fixed = places.find(({ input, text }) => input.readOnly && input.value !== text);
    if (fixed) return say(`Nothing was pasted: case ${fixed.row.name} has a correction that gives another score.`, "problem");
    places.forEach(({ input, text }) => (input.value = text));
    event.target.dispatchEvent(new Event("input", { bubbles: true }));
    const order = `from case ${places[0].row.name} down to case ${places.at(-1).row.name}. Check that this is their order`;
    say(`Pasted ${places.length} scores, ${withCases ? "each beside its case" : order}.`, "note");
  });
}

function placeByClicks(bin) {
  const input = bin.querySelector("input");
  const chips = all("i", bin);
  const draw = () => chips.forEach((chip, at) => chip.classList.toggle("placed", at < Number(input.value)));
  chips.forEach((chip, at) =>
    chip.addEventListener("click", () => {
      input.value = Number(input.value) === at + 1 ? at : at + 1;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }),
  );
  input.addEventListener("input", draw);
  draw();
}

document.addEventListener("input", ({ target }) => {
  if (target.form?.matches("[data-keep]")) target.form.dataset.keep = "unsaved";
});
document.addEventListener("submit", ({ target }) => {
  if (target.matches("[data-keep]")) target.dataset.keep = "";
  target.classList.add("busy");
});
// A page that the browser kept may be one that whoever sits here now must not see.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("beforeunload", (event) => {
  if (document.querySelector("[data-keep=unsaved]")) event.preventDefault();
});

all("[data-poll]").forEach(followJob);
all("[data-live]").forEach(keepLive);
all("[data-reading]").forEach(keepReading);
all("[data-file]").forEach((place) => filesInView.observe(place));
all(".drop").forEach(acceptDrops);
all("[data-across]").forEach(moveByKeys);
all("[data-across]").forEach(acceptPastes);
all(".bin").forEach(placeByClicks);
