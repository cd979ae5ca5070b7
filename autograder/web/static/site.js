// Conveniences for every page. Reading, marking and handing in all work without them.
"use strict";

const QUICK_POLL_MILLISECONDS = 250;
const QUICK_FOR_MILLISECONDS = 5000;
const POLL_MILLISECONDS = 2000;
const IDLE_POLL_MILLISECONDS = 10000;
const clock = new Intl.DateTimeFormat(undefined, {
  year: "numeric", month: "short", day: "numeric",
  hour: "2-digit", minute: "2-digit", second: "2-digit", timeZoneName: "short",
});

function localiseTimes() {
  for (const time of document.querySelectorAll("time")) time.textContent = clock.format(new Date(time.dateTime));
}

function filterRows() {
  const wanted = document.querySelector("[data-filter]")?.value.trim().toLowerCase() ?? "";
  for (const row of document.querySelectorAll("[data-name]")) {
    row.hidden = !row.dataset.name.toLowerCase().includes(wanted);
  }
}

function openTarget() {
  const folded = document.getElementById(location.hash.slice(1))?.closest("details:not([open])");
  if (!folded) return;
  folded.open = true;
  document.getElementById(location.hash.slice(1)).scrollIntoView();
}

// Replaces the live parts of the page whenever the server's state is no longer the one that they show.
async function follow() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  try {
    if (!document.hidden) await refresh(live);
  } catch {
    // The server may be restarting. The next poll will tell.
  }
  setTimeout(follow, pause());
}

// The checks of a fresh upload often come within seconds.
function pause() {
  if (document.querySelector("[data-idle]")) return IDLE_POLL_MILLISECONDS;
  const quick = document.querySelector("[data-waiting]") && performance.now() < QUICK_FOR_MILLISECONDS;
  return quick ? QUICK_POLL_MILLISECONDS : POLL_MILLISECONDS;
}

async function refresh(live) {
  const { state } = await (await fetch(live.dataset.live)).json();
  if (state === live.dataset.state) return;
  const response = await fetch(live.dataset.page ?? location.href, { headers: { "X-Refresh": "1" } });
  if (!response.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  fresh.getElementById(live.id).dataset.state = state;
  for (const part of document.querySelectorAll("[data-live], [data-live-part]")) {
    const replacement = fresh.getElementById(part.id);
    // A file that was chosen, or is on its way, stays in its form.
    const form = part.querySelector("form:has([type=file])");
    if (form) replacement.querySelector("form")?.replaceWith(form);
    const scrolled = part.scrollLeft;
    part.replaceWith(replacement);
    replacement.scrollLeft = scrolled;
  }
  localiseTimes();
  filterRows();
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-filter]")) filterRows();
  if (target.matches("[data-all]")) {
    for (const box of target.form.querySelectorAll("[type=checkbox][name]")) box.checked = target.checked;
  }
  if (target.matches("[data-most-mb]")) {
    const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
    const tooLarge = size > target.dataset.mostMb * 2 ** 20;
    target.setCustomValidity(tooLarge ? `That is larger than ${target.dataset.mostMb} MB.` : "");
    target.reportValidity();
  }
});

document.addEventListener("click", (event) => {
  if (event.target.matches("[data-select]")) event.target.select();
  if (event.target.matches("[data-back]") && history.length > 1) {
    event.preventDefault();
    history.back();
  }
});

addEventListener("hashchange", openTarget);
localiseTimes();
openTarget();
setTimeout(follow, Math.min(pause(), POLL_MILLISECONDS));
