// Sends an annotator's requests one at a time, in order, until the server has answered each.
// They wait in localStorage, so that even closing the tab loses none. So does the list of those
// that were refused, until the annotator has dismissed it.

const TIMEOUT_MS = 10_000;
const RETRY_MS = [300, 1000, 2000, 4000];

// The page must work where storage is full or switched off.
export function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export class Outbox {
  trouble = null; // "unreachable" or "denied", while the first request keeps failing
  #sender = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #sequence = 0;
  #sending = false;
  #wake = () => {};

  constructor({ api, csrf, store }, { answered, changed }) {
    Object.assign(this, { api, csrf, store, answered, changed });
    const stored = withStorage((storage) =>
      Object.keys(storage).filter((name) => name.startsWith(`${store}unsent:`)).map((name) => JSON.parse(storage[name])),
    );
    this.pending = (stored ?? []).sort((a, b) => a.at - b.at || a.body.sequence - b.body.sequence);
    this.refused = this.#storedRefusals();
    addEventListener("online", () => this.#wake());
    addEventListener("pagehide", () => this.#post("leave", { sender: this.#sender }, { keepalive: true }).catch(() => {}));
    addEventListener("beforeunload", (event) => this.trouble === "unreachable" && this.unsaved && event.preventDefault());
  }

  get unsaved() {
    return this.pending.filter((request) => request.path !== "next").length;
  }

  // `extra.what` names the request, should it be refused.
  send(path, body = {}, extra = {}) {
    const request = { path, ...extra, at: Date.now(), body: { ...body, sender: this.#sender, sequence: ++this.#sequence } };
    this.pending.push(request);
    if (path !== "next") withStorage((storage) => storage.setItem(this.#name(request), JSON.stringify(request)));
    this.#drain();
    return request;
  }

  forgetRefusals() {
    this.#keepRefusals([]);
    this.changed();
  }

  #storedRefusals() {
    return withStorage((storage) => JSON.parse(storage.getItem(`${this.store}refused`))) ?? [];
  }

  #keepRefusals(lines) {
    this.refused = lines;
    withStorage((storage) => storage.setItem(`${this.store}refused`, JSON.stringify(lines)));
  }

  async get(path) {
    const response = await fetch(this.api + path, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`${response.status}`);
    return response.json();
  }

  #name({ body }) {
    return `${this.store}unsent:${body.sender}:${body.sequence}`;
  }

  // The token is the page's own, so after someone else logs in, these are not sent as theirs.
  #post(path, body, options) {
    const headers = { "Content-Type": "application/json", "X-CSRFToken": this.csrf };
    return fetch(`${this.api}${path}/`, { method: "POST", headers, body: JSON.stringify(body), ...options });
  }

  async #drain() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.pending.length) {
      const request = this.pending[0];
      const answer = await this.#deliver(request);
      this.pending.shift();
      if (answer.refusal && request.body.item) {
        const line = `${request.what ?? `Your answer for “${request.body.item}”`}. ${answer.refusal}`;
        this.#keepRefusals([...new Set([...this.#storedRefusals(), ...this.refused, line])]); // another window may have its own
      }
      withStorage((storage) => storage.removeItem(this.#name(request)));
      this.answered(request, answer);
      this.changed();
    }
    this.#sending = false;
  }

  async #deliver({ path, body }) {
    for (let attempt = 0; ; attempt++) {
      try {
        const response = await this.#post(path, body, { signal: AbortSignal.timeout(TIMEOUT_MS) });
        if (response.ok || response.status === 400) {
          const reply = await response.json();
          this.trouble = null;
          return response.ok ? { reply } : { refusal: Object.values(reply).flat().join(" ") };
        }
        this.trouble = [401, 403, 404].includes(response.status) ? "denied" : "unreachable";
      } catch {
        this.trouble = "unreachable";
      }
      this.changed();
      await new Promise((resolve) => {
        this.#wake = resolve;
        setTimeout(resolve, RETRY_MS[attempt] ?? RETRY_MS.at(-1));
      });
    }
  }
}
