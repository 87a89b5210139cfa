// Draws items. The upcoming one is built ahead, so that its media are loaded when its turn comes.

const SHORT_TEXT = 280; // characters; such an item is set large
const SMALLEST_SIDE = 224; // pixels that a small image is enlarged to

export const byId = (id) => document.getElementById(id);

// Text goes in as text, never as markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text; // a live region would repeat itself
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function image({ name, url }) {
  const picture = element("img", { src: url, alt: name });
  picture.addEventListener("load", () => {
    const side = Math.max(picture.naturalWidth, picture.naturalHeight);
    if (side < SMALLEST_SIDE) picture.width = (picture.naturalWidth * SMALLEST_SIDE) / side;
    picture.classList.toggle("tiny", side <= 64);
    picture.decode().catch(() => {});
  });
  return picture;
}

function media(field, given) {
  const { type, name, url } = field;
  const player = type === "image" ? image(field) : element("audio", { src: url, controls: true, preload: "auto", ariaLabel: name });
  const link = { href: url, target: "_blank", rel: "noreferrer", title: "Open at full size" };
  const shown = type === "image" ? element("a", link, player) : player;
  const retry = element("button", { className: "button small retry", onclick: () => (player.src = url) }, "Try again");
  const notice = element("p", { className: "notice warning" }, `This ${type} could not be loaded: ${given} `, retry);
  player.addEventListener("error", () => shown.replaceWith(notice));
  player.addEventListener(type === "image" ? "load" : "loadedmetadata", () => notice.replaceWith(shown));
  return shown;
}

// An item in a few words.
export function glimpse({ key, content, fields }) {
  return fields.filter((field) => field.type !== "image").map((field) => content[field.name]).join(" · ") || key;
}

function build({ key, content, fields }) {
  const shown = fields.filter(({ name }) => content[name].trim());
  const parts = shown.map((field) => {
    const value = content[field.name];
    const body = field.url ? element("dd", {}, media(field, value)) : element("dd", { dir: "auto" }, value);
    const name = element("dt", { className: shown.length === 1 ? "unseen" : "", dir: "auto" }, field.name);
    return element("div", { className: field.type }, name, body);
  });
  if (!parts.length) return element("p", { className: "sheet short", dir: "auto" }, key);
  const length = shown.reduce((sum, field) => sum + (field.url ? 0 : content[field.name].length), 0);
  return element("dl", { className: `sheet${shown.length === 1 && length <= SHORT_TEXT ? " short" : ""}` }, ...parts);
}

export class Stage {
  item = null;
  #frame = byId("item");
  #built = new Map();
  #since = 0;
  #hiddenAt = 0;
  #listening = false; // once they have played a sound, the next ones start by themselves

  constructor() {
    this.#frame.addEventListener("play", () => (this.#listening = true), true);
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#hiddenAt = performance.now();
      else this.#since += performance.now() - Math.max(this.#hiddenAt, this.#since);
    });
  }

  // While the item was in sight.
  get seconds() {
    return Math.min(86_400, Math.max(0, Math.round(performance.now() - this.#since) / 1000));
  }

  // Returns whether the item is another than before.
  show(item, ahead) {
    const wanted = [item, ...ahead].filter(Boolean);
    this.#built = new Map(wanted.map((each) => [each.key, this.#built.get(each.key) ?? build(each)]));
    if (item?.key === this.item?.key) return false;
    this.item = item ?? null;
    this.#frame.replaceChildren(...(item ? [this.#built.get(item.key)] : []));
    this.#frame.scrollTop = 0;
    this.#since = performance.now();
    if (this.#listening) this.togglePlay();
    this.retryMedia();
    return true;
  }

  // Whatever failed may load now, if it was the network that was down.
  retryMedia() {
    for (const sheet of this.#built.values()) sheet.querySelectorAll(".retry").forEach((button) => button.onclick());
  }

  togglePlay() {
    const sound = this.#frame.querySelector("audio");
    if (sound?.paused) sound.play().catch(() => {});
    else sound?.pause();
  }
}
