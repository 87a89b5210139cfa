// The questions beside the item: which one the keys answer, and what has been chosen so far.

import { byId, setText } from "./label-stage.js";
import { typeAhead } from "./label-type-ahead.js";

export const questions = [...byId("questions").children].map((section) => {
  const list = section.querySelector(".choices");
  const question = { ...section.dataset, section, list, choices: [...list.children], search: section.querySelector("input") };
  return { ...question, optional: "optional" in section.dataset, clearSearch: question.search && typeAhead(question) };
});
export const several = questions.length > 1;

// `answers` maps questions' ids to classes' ids, as the server takes them.
export function describe(answers) {
  const names = questions.map(({ id, choices }) => choices.find(({ dataset }) => +dataset.id === answers[id])?.value);
  return names.filter(Boolean).join(" · ");
}

export class Sheet {
  answers = {};
  active = questions[0];
  #picked = []; // on this item, the latest last: [question, what it had before]

  reset(answers) {
    this.answers = Object.fromEntries(questions.map(({ id }) => [id, answers[id] ?? null]));
    this.#picked = [];
    this.active = this.#blank()[0] ?? questions[0];
    byId("questions").scrollTop = 0;
    for (const { clearSearch, list } of questions) {
      clearSearch?.();
      if (several) list.scrollTop = 0;
    }
  }

  get started() {
    return this.#picked.length > 0;
  }

  get lacking() {
    return this.#blank().filter(({ optional }) => !optional);
  }

  // Returns whether that finished the item. Choosing an optional answer again clears it.
  pick(question, classId) {
    const before = this.answers[question.id];
    const clears = question.optional && before === classId;
    this.#picked.push([question, before]);
    this.answers[question.id] = clears ? null : classId;
    question.clearSearch?.();
    const ahead = questions.slice(questions.indexOf(question) + 1);
    this.active = clears ? question : (ahead.find(({ id }) => !this.answers[id]) ?? this.lacking[0] ?? ahead[0] ?? question);
    return !several || (!before && !this.lacking.length && !ahead.some(({ id }) => !this.answers[id]));
  }

  unpick() {
    if (!this.started) return;
    const [question, before] = this.#picked.pop();
    this.answers[question.id] = before;
    this.active = question;
  }

  move(step) {
    this.active = questions[questions.indexOf(this.active) + step] ?? this.active;
  }

  #blank() {
    return questions.filter(({ id }) => !this.answers[id]);
  }

  // `right` has the right answers, once the qualifying round has told them.
  draw({ enabled, right = {} }) {
    for (const question of questions) {
      const { id, section, list, choices } = question;
      section.classList.toggle("active", several && enabled && question === this.active);
      list.ariaDisabled = !enabled;
      if (several && question.search) setText(section.querySelector("output"), describe({ [id]: this.answers[id] }));
      for (const choice of choices) {
        const chosen = +choice.dataset.id === this.answers[id];
        choice.classList.toggle("chosen", chosen);
        choice.classList.toggle("right", +choice.dataset.id === right[id]);
        if (several && !question.search) choice.ariaPressed = chosen;
      }
    }
  }
}
