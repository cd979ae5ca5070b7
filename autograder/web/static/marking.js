// Marking by keyboard, and the running score.
"use strict";

const mark = document.getElementById("mark");
const { adjustment, comment } = mark.elements;
const items = [...mark.querySelectorAll("[name=item]")];

function showSum() {
  const ticked = items.filter((item) => item.checked);
  const typed = adjustment.value.trim().replace(",", ".").replace("−", "-");
  const sum = ticked.reduce((total, item) => total + Number(item.dataset.points), Number(typed));
  const score = Math.min(Math.max(sum, 0), Number(mark.dataset.most));
  const known = (ticked.length || typed) && !Number.isNaN(sum);
  document.getElementById("sum").value = known ? Number(score.toFixed(2)) : "–";
}

function changed() {
  mark.dispatchEvent(new Event("input", { bubbles: true }));
}

function giveNothing() {
  for (const item of items) item.checked = false;
  adjustment.value = "0";
  changed();
}

function press(control) {
  if (control.matches("textarea, input:not([type=checkbox])")) control.focus();
  else control.click();
}

// Digits go by the key's place, since with Shift or on some layouts it types something else.
function actionFor(event) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  if (digit === "0") return giveNothing;
  const key = { ArrowLeft: "k", ArrowRight: "j" }[event.key] ?? event.key.toLowerCase();
  const control = document.querySelector(
    digit ? `[data-${event.shiftKey ? "shift-" : ""}digit="${digit}"]` : `[data-key="${CSS.escape(key)}"]`,
  );
  if (control) return () => press(control);
  if (key === "enter" && !event.target.matches("a, button, summary")) return () => mark.requestSubmit();
  return null;
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  let action = typing || modified ? null : actionFor(event);
  if (event.key === "Escape") action = () => event.target.blur();
  if (event.key === "Enter" && modified) action = () => mark.requestSubmit();
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
});

mark.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-comment]");
  if (!button) return;
  button.blur(); // So that Enter saves.
  if (comment.value.includes(button.dataset.comment)) return;
  comment.value = [comment.value.trim(), button.dataset.comment].filter(Boolean).join("\n");
  changed();
});

mark.addEventListener("input", () => {
  mark.dataset.unsaved = "";
  showSum();
});
// The entries outlast another form of this page, such as an edit to the rubric, but not the tab.
addEventListener("beforeunload", (event) => {
  if ("unsaved" in mark.dataset && !("leaving" in document.body.dataset)) event.preventDefault();
});
showSum();
