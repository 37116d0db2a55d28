// Comforts only: every form also works without this file.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
document.documentElement.classList.add("scripted");

async function fetchPage(address, options) {
  const response = await fetch(address, options);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function followJob(job) {
  for (;;) {
    await pause(600);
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
all(".drop").forEach(acceptDrops);
all("[data-across]").forEach(moveByKeys);
all(".bin").forEach(placeByClicks);
