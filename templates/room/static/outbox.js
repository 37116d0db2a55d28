// Entries stay on the phone until the server says that they are on its disk.
// Each carries a stamp that rises, so that one which arrives twice or late changes nothing.
const PATIENCE = 5000;
const AGAIN_AFTER = 2000;
const REFUSED = [409, 422];

export class Outbox {
  constructor(who, home, tell, complain) {
    Object.assign(this, { name: `calib-${who}`, home, tell, complain, turn: Promise.resolve(), typed: {} });
    this.kept = { phone: Math.random().toString(36).slice(2), stamp: 0, cases: {} };
    this.change(() => {});
    addEventListener("online", () => this.waiting && this.send());
    document.addEventListener("visibilitychange", () => this.waiting && this.send());
    addEventListener("beforeunload", (event) => this.waiting && !this.durable && event.preventDefault());
  }

  // Read afresh each time, since another tab may have added to it. A browser may also refuse to store.
  change(edit) {
    try {
      if (this.durable !== false) this.kept = JSON.parse(localStorage.getItem(this.name)) ?? this.kept;
    } catch {}
    edit(this.kept);
    try {
      localStorage.setItem(this.name, JSON.stringify(this.kept));
      this.durable = true;
    } catch {
      this.durable = false;
    }
  }

  get waiting() {
    return Object.keys(this.kept.cases).length > 0;
  }

  typedAt(key) {
    return { ...this.typed[key], ...this.kept.cases[key]?.values };
  }

  keep(key, values) {
    this.typed[key] = { ...this.typedAt(key), ...values };
    this.change((kept) => {
      kept.stamp = Math.max(kept.stamp + 1, Date.now());
      kept.cases[key] = { stamp: kept.stamp, values: { ...kept.cases[key]?.values, ...values } };
    });
    if (!this.away) this.tell("Saving…");
  }

  sendSoon(milliseconds = 300) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.waiting && this.send(), milliseconds);
  }

  // Sends all that waits, and last of all the case from which they `go`. Null if the server was not reached.
  send(key, go) {
    clearTimeout(this.timer);
    this.turn = this.turn.then(() => this.sendNow(key, go));
    // Once the network is known to be away, nobody should wait for each try to time out.
    return this.away ? Promise.race([this.turn, new Promise((end) => setTimeout(end, 1500, null))]) : this.turn;
  }

  async sendNow(key, go) {
    let answer = {};
    try {
      for (const other of Object.keys(this.kept.cases).filter((one) => one !== key)) {
        const { problem, faults } = (answer = await this.post(other));
        if (!problem) continue;
        answer = { problem: `An entry was not saved. ${Object.values(faults).join(" ") || problem}`, faults: {} };
        this.complain(answer.problem);
        break;
      }
      if (key && !answer.problem) answer = await this.post(key, go);
    } catch (error) {
      this.away = true;
      this.tell(`Not sent yet. ${error.cause ?? "There is no connection."} Your entries are kept on this phone.`, true);
      this.sendSoon(AGAIN_AFTER);
      return null;
    }
    this.away = false;
    if (this.waiting) this.sendSoon();
    else this.tell(answer.saved && !document.querySelector("[aria-invalid]") ? "Saved" : "");
    return answer;
  }

  async post(key, go) {
    const { stamp, values } = this.kept.cases[key] ?? {};
    const body = new URLSearchParams({ ...values, ...(stamp && { stamp: `${this.kept.phone}:${stamp}` }), ...(go && { go }) });
    const stop = new AbortController();
    setTimeout(() => stop.abort(), PATIENCE);
    const options = { method: "POST", body, headers: { Accept: "application/json" }, signal: stop.signal };
    const reply = await fetch(`${this.home}/case/${key}`, options);
    const answer = await reply.json();
    if (!answer.saved && !REFUSED.includes(reply.status)) throw new Error("", { cause: answer.problem });
    this.change((kept) => kept.cases[key]?.stamp === stamp && delete kept.cases[key]);
    return answer;
  }
}
