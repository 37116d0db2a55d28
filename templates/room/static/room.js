// Every form works without this file. It adds up, saves as they type, and keeps entries while the network is away.
import { Outbox } from "./outbox.js";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const { who, home } = document.body.dataset;
const caseForm = () => document.querySelector("form[data-case]");
const outbox = new Outbox(who, home, tell, complain);
let nearby = {};

function tell(text, waiting) {
  Object.assign(document.getElementById("status"), { textContent: text, className: waiting ? "waiting" : "" });
}

function complain(text) {
  const problem = document.getElementById("problem");
  problem.textContent = text;
  problem.focus();
}

const numberIn = (input) => Number(input.value.normalize("NFKC").replace(",", ".").replace("−", "-"));

function faultIn(input) {
  if (input.type !== "text" || !input.value.trim()) return "";
  const [value, { least, most, step }] = [numberIn(input), input.dataset];
  if (!Number.isFinite(value)) return "Give a number.";
  if (value < least || value > most) return `${input.value} is outside the range ${+least} to ${+most}.`;
  if (step && Math.abs(value / step - Math.round(value / step)) > 1e-9) {
    return +step === 1 ? "Give a whole number." : `Give a multiple of ${+step}.`;
  }
  return "";
}

function mark(input, fault) {
  input.closest(".box, .grades").querySelector(".fault").textContent = fault;
  if (fault) input.setAttribute("aria-invalid", "true");
  else input.removeAttribute("aria-invalid");
}

function addUp(form) {
  for (const group of all("[data-constant]", form)) {
    const inputs = all("input", group);
    const total = inputs.reduce((sum, input) => sum + numberIn(input) * input.dataset.weight, +group.dataset.constant);
    const whole = inputs.every((input) => input.value.trim() && !faultIn(input));
    group.querySelector("output").textContent = whole ? +total.toFixed(9) : "–";
  }
}

// An impossible value empties its box on the server, so that what it replaced is not handed in unseen.
function keep(form, inputs) {
  const entries = inputs.map((input) => [input.name, faultIn(input) ? "" : input.value]);
  outbox.keep(form.dataset.case, Object.fromEntries(entries));
}

function arrive() {
  const form = caseForm();
  if (!form) return;
  history.replaceState(null, "", form.action);
  const typed = outbox.typedAt(form.dataset.case);
  for (const input of all("input", form).filter(({ name }) => name in typed)) {
    if (input.type === "radio") input.checked = input.value === typed[input.name];
    else input.value = typed[input.name];
  }
  addUp(form);
  if (altered(form).length) keep(form, altered(form));
}

// Also what was typed before this script had loaded.
const altered = (form) =>
  all("input", form).filter((one) => (one.type === "text" ? one.value !== one.defaultValue : one.checked && !one.defaultChecked));

function goWithoutNetwork(form, go) {
  const page = nearby[form.dataset[go]];
  if (!page) return complain(`You are still on ${document.title}. Your entries are kept. Try again when the connection is back.`);
  document.querySelector("main").innerHTML = page;
  document.title = document.querySelector("h1").textContent;
  arrive();
  scrollTo(0, 0);
  (document.querySelector("[autofocus]") ?? document.querySelector("h1")).focus();
}

async function moveOn(form, go) {
  const inputs = all("input", form);
  const wrong = inputs.filter(faultIn);
  wrong.forEach((input) => mark(input, faultIn(input)));
  if (wrong.length) return wrong[0].focus();
  keep(form, altered(form));
  // So that the next case's score cannot be typed over this one's.
  const controls = [...form.elements];
  controls.forEach((control) => (control.disabled = true));
  const answer = await outbox.send(form.dataset.case, go);
  if (answer?.next) return location.assign(answer.next);
  controls.forEach((control) => (control.disabled = false));
  if (!answer) return goWithoutNetwork(form, go);
  inputs.forEach((input) => mark(input, answer.faults[input.name] ?? ""));
  complain(answer.problem);
}

async function handIn(form) {
  form.querySelector("button").disabled = true;
  const reached = await outbox.send();
  if (reached && (await fetch(home, { method: "HEAD" }).catch(() => null))) return form.submit();
  form.querySelector("button").disabled = false;
  complain("You have not handed in yet. Try again when the connection is back.");
}

document.addEventListener("input", ({ target }) => {
  // A minus sign, or the 1 of 15, is not yet a mistake.
  const begun = /^[-.,]$/.test(target.value) || (numberIn(target) >= 0 && numberIn(target) < target.dataset.least);
  mark(target, begun ? "" : faultIn(target));
  addUp(target.form);
  keep(target.form, [target]);
  outbox.sendSoon();
});
document.addEventListener("change", ({ target }) => target.type === "text" && mark(target, faultIn(target)));
document.addEventListener("submit", (event) => {
  event.preventDefault();
  if ("handIn" in event.target.dataset) handIn(event.target);
  else moveOn(event.target, event.submitter?.value ?? "next");
});
// Enter goes to the next empty box, and from the last one to the next case.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.type !== "text") return;
  const boxes = all("input[type=text]", event.target.form);
  const next = boxes.slice(boxes.indexOf(event.target) + 1).find((input) => !input.value);
  if (next) event.preventDefault();
  next?.focus();
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

arrive();
if (outbox.waiting) outbox.send().then((sent) => sent?.saved && !caseForm() && location.replace(location.href));
if (caseForm()) fetch(`${caseForm().action}/nearby`).then(async (reply) => reply.ok && (nearby = await reply.json())).catch(() => {});
