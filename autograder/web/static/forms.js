// Keeps what was typed into a form until the server has accepted it. Forms also work without this.
"use strict";

const TYPED = "textarea, select, input[name]:not([type=hidden], [type=file])";
const ANSWER_MILLISECONDS = 20000;
const CAUSES = {
  403: "You are no longer signed in as you were. Open your link in this tab, and come back here.",
  429: "You have sent too many forms. Try again in a minute.",
};

// Unsent entries are stored for this tab under the form's subject, with the stamps of what the person had seen.
const unsent = {
  get: (subject) => JSON.parse(sessionStorage.getItem(subject)),
  set: (subject, kept) => sessionStorage.setItem(subject, JSON.stringify(kept)),
  drop: (subject) => sessionStorage.removeItem(subject),
};
const subjectOf = (form) => form.elements.subject.value;
const keepsEntries = (form) => form.querySelector(TYPED) && !form.matches("[data-at-once], :has([type=file])");
const keyOf = (field) => (field.type === "checkbox" ? `${field.name}=${field.value}` : field.name);
const propertyOf = (field) => (field.type === "checkbox" ? "checked" : "value");

function read(form, selector) {
  const fields = [...form.querySelectorAll(selector)];
  return Object.fromEntries(fields.map((field) => [keyOf(field), field[propertyOf(field)]]));
}

function keep(form) {
  unsent.set(subjectOf(form), { entries: read(form, TYPED), stamps: read(form, "[data-stamp]") });
}

function tell(form, text, role) {
  form.querySelector(".unsent")?.remove();
  const note = Object.assign(document.createElement("p"), { textContent: text, role });
  note.className = `callout unsent ${role === "alert" ? "fail" : "review"}`;
  form.append(note);
  return note;
}

function restore(form) {
  const kept = unsent.get(subjectOf(form));
  // A form that the server filled with the refused entries has them already.
  if ("unsaved" in form.dataset) return keep(form);
  if (!kept) return;
  const before = JSON.stringify(read(form, TYPED));
  const write = (selector, values) => {
    for (const field of form.querySelectorAll(selector)) {
      if (keyOf(field) in values) field[propertyOf(field)] = values[keyOf(field)];
    }
  };
  write(TYPED, kept.entries);
  if (JSON.stringify(read(form, TYPED)) === before) return unsent.drop(subjectOf(form));
  write("[data-stamp]", kept.stamps);
  keep(form);
  form.dataset.unsaved = "";
  form.closest("details")?.setAttribute("open", "");
  const discard = Object.assign(document.createElement("button"), { type: "button", className: "link" });
  discard.textContent = "Discard them";
  discard.addEventListener("click", () => {
    forget(form);
    location.reload();
  });
  tell(form, "These entries are not saved yet. ", "note").append(discard);
}

function forget(form) {
  unsent.drop(subjectOf(form));
  delete form.dataset.unsaved;
}

// Leaving the page before the server has answered would lose the form. Since a form is safe to send twice,
// it goes once from here, and once more by the browser, which then shows the answer.
async function send(form, button) {
  form.ariaBusy = "true";
  keep(form);
  const body = new URLSearchParams(new FormData(form, button));
  const signal = AbortSignal.timeout(ANSWER_MILLISECONDS);
  const answer = await fetch(form.action, { method: "POST", body, redirect: "manual", signal }).catch(() => null);
  if (!answer || answer.status >= 500 || answer.status in CAUSES) {
    form.ariaBusy = null;
    const cause = CAUSES[answer?.status] ?? "The server did not answer. Try again.";
    tell(form, `This may not be saved, and your entries stay in the form. ${cause}`, "alert");
    return;
  }
  const again = Object.assign(document.createElement("form"), { method: "post", action: form.action, hidden: true });
  for (const [name, value] of body) {
    again.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  if (answer.type === "opaqueredirect") forget(form);
  document.body.dataset.leaving = "";
  document.body.appendChild(again).submit();
}

document.addEventListener("input", ({ target }) => {
  const form = target.closest("form");
  if (form && keepsEntries(form)) keep(form);
});

document.addEventListener("change", ({ target }) => target.closest("[data-at-once]")?.requestSubmit());

document.addEventListener("click", ({ target }) => {
  if (target.dataset.discard) forget(document.getElementById(target.dataset.discard));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return event.preventDefault();
  if (form.action.endsWith("/sign-out")) sessionStorage.clear();
  if (!keepsEntries(form)) return void (document.body.dataset.leaving = "");
  event.preventDefault();
  if (!form.ariaBusy) send(form, event.submitter);
});

// A page that comes back from the browser's memory shows the gradebook as it was.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// Only a page that shows the other person's value lets kept entries take a new stamp.
const renewed = document.querySelector("[data-renewed]")?.dataset.renewed;
if (renewed && unsent.get(renewed)) unsent.set(renewed, { ...unsent.get(renewed), stamps: {} });
for (const form of document.forms) if (keepsEntries(form)) restore(form);
