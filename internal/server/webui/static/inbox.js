// Keeps the cards live, and posts their forms in place. The server renders every card.
//
// An answer must never land on a question that it was not meant for. So new cards go at the end,
// only the person moves the focus to one, and a card that is done keeps its room while they point at the list.

import { onWaiting } from "./site.js";
import { listenForKeys, typing } from "./keys.js";

const list = document.getElementById("cards");
const pageSize = Number(list.dataset.size ?? 0);
const announcer = document.getElementById("announcer");
const receiptsKept = 3;
// For so many milliseconds after a card appears or moves, a click on it was aimed at something else.
const reaction = 600;

const number = (id) => Number(id.slice(1));
const cards = (selector) => [...list.querySelectorAll(`:scope > ${selector}`)];
const openCards = () => cards("[data-state=open]:not(.gone)");
const announce = (words) => (announcer.textContent = words);

const movedAt = new WeakMap();
// A finger gives no warning, so after a touch the list counts as pointed at until a key is pressed.
let input = matchMedia("(pointer: coarse)").matches ? "touch" : "mouse";
const pointedAt = () => !document.hidden && (input === "touch" || (input === "mouse" && list.matches(":hover")));

function rearrange(change) {
  const top = (card) => card.getBoundingClientRect().top;
  const before = new Map(cards("*").map((card) => [card, top(card)]));
  change();
  for (const card of cards("*")) if (before.get(card) !== top(card)) movedAt.set(card, performance.now());
  if (pageSize) document.getElementById("no-cards").hidden = list.childElementCount > 0;
}

// tidy gives up the room of the cards that are done, where that moves no question under the pointer.
function tidy() {
  rearrange(() => {
    const last = pointedAt() && openCards().at(-1);
    const free = (card) => !last || last.compareDocumentPosition(card) & Node.DOCUMENT_POSITION_FOLLOWING;
    for (const card of cards("*").filter(free)) card.style.minHeight = "";
    if (!pageSize) return;
    const done = [...cards(".gone"), ...cards(".answered").slice(0, -receiptsKept)];
    for (const card of done.filter(free)) if (!card.matches(":focus-within")) card.remove();
  });
}

async function fetchCard(address, options) {
  const headers = { [keyHeader]: sessionKey() };
  const reply = await fetch(address + (pageSize ? "?listed=1" : ""), { ...options, headers, signal: AbortSignal.timeout(30_000) });
  if (reply.status === 401) throw new Error("You are signed out. Reload the page to sign in again.");
  const body = await reply.text();
  const page = new DOMParser().parseFromString(body, "text/html");
  const card = page.querySelector(".question");
  if (!card) throw new Error(page.getElementById("problem")?.textContent ?? `The server answered ${reply.status}.`);
  return card;
}

function replace(card, fresh) {
  rearrange(() => {
    fresh.style.minHeight = `${card.getBoundingClientRect().height}px`;
    card.replaceWith(fresh);
  });
}

function notice(className, words) {
  return Object.assign(document.createElement("p"), { className: `notice ${className}`, role: "alert", textContent: words });
}

// retire marks a card that was settled elsewhere. If it has the focus it keeps it, and takes the keys that were meant for it.
function retire(card) {
  if (card.matches(":focus-within") && !typing()) card.focus({ preventScroll: true });
  for (const button of card.querySelectorAll("button")) button.disabled = true;
  card.classList.add("gone");
  card.prepend(Object.assign(notice("verdict", `${card.id} is no longer waiting: it was settled or withdrawn.`), { role: "status" }));
}

async function post(form, submitter) {
  const card = form.closest(".question");
  if (card.ariaBusy) return;
  card.ariaBusy = "true";
  try {
    const fresh = await fetchCard(form.action, { method: "POST", body: new URLSearchParams(new FormData(form, submitter)) });
    fresh.classList.toggle("answered", !fresh.querySelector(".answers"));
    const focused = card.matches(":focus-within");
    replace(card, fresh);
    if (focused) fresh.focus({ preventScroll: true });
    if (fresh.querySelector(".failure")) {
      // A second press must not answer what the person has not read yet.
      fresh.ariaBusy = "true";
      setTimeout(() => (fresh.ariaBusy = null), reaction);
    } else {
      announce(fresh.querySelector(".receipt > div").innerText);
    }
  } catch (error) {
    const cause = error.name === "Error" ? error.message : "The server did not reply, so your answer may not be recorded. Try again.";
    rearrange(() => {
      card.querySelector(".failure")?.remove();
      card.prepend(notice("danger failure", cause));
    });
    card.ariaBusy = null;
  }
  tidy();
}

async function follow(ids) {
  const waiting = new Set(ids);
  for (const card of openCards()) if (!waiting.has(card.id) && !card.ariaBusy) retire(card);
  if (pageSize) await topUp(ids.filter((id) => number(id) > number(list.dataset.after) && !document.getElementById(id)));
  else await showOutcome(cards(".gone")[0]);
  tidy();
}

// showOutcome is for a question's own page. The new card does not get the focus, so no key that was meant for the old one acts on it.
async function showOutcome(card) {
  if (!card || typing()) return;
  const fresh = await fetchCard(`/questions/${card.id}`);
  if (!typing()) replace(card, fresh);
}

async function topUp(unseen) {
  const wanted = unseen.slice(0, Math.max(pageSize - openCards().length, 0));
  const fetched = await Promise.all(wanted.map((id) => fetchCard(`/questions/${id}`)));
  const fresh = fetched.filter((card) => card.dataset.state === "open");
  rearrange(() => list.append(...fresh));
  if (fresh.length) announce(fresh.length > 1 ? `${fresh.length} new questions` : `New question: ${fresh[0].querySelector("h2").innerText}`);
  const next = document.getElementById("next-cards");
  next.hidden = unseen.length === wanted.length;
  next.search = `?after=q${number(unseen[wanted.length] ?? "q1") - 1}`;
}

list.addEventListener("submit", (event) => {
  event.preventDefault();
  post(event.target, event.submitter);
});

list.addEventListener("click", (event) => {
  const card = event.target.closest(".question");
  const byPointer = event.detail > 0;
  if (byPointer && event.target.closest("button") && (event.detail > 1 || performance.now() - movedAt.get(card) < reaction)) event.preventDefault();
});

for (const type of ["pointerdown", "pointermove"]) {
  addEventListener(type, (event) => (input = event.pointerType === "mouse" ? "mouse" : "touch"));
}
list.addEventListener("pointerleave", tidy);
addEventListener("keydown", () => (input = "keys"), { capture: true });

listenForKeys(list, announce);
onWaiting(follow);
if (document.activeElement === document.body) cards("*")[0]?.focus({ preventScroll: true });
