// The keyboard. A key acts on the card that has the focus, and on no other.

export const typing = () => document.activeElement.matches(".reason, .part");

export function listenForKeys(list, announce) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const card = event.target.closest(".question");
    if (event.key === "Escape") return card?.focus({ preventScroll: true });
    if (typing()) return whileTyping(event, card);
    if (event.key === "j" || event.key === "k") {
      event.preventDefault();
      return move(list, card, event.key === "j");
    }
    if (!card || card.matches(".gone") || event.repeat) return;
    if (adjust(card, event.key, announce) || press(card, event.key, announce)) event.preventDefault();
  });
}

function whileTyping(event, card) {
  if (event.key !== "Enter" || !event.shiftKey || !event.target.matches(".reason")) return;
  event.preventDefault();
  card.querySelector("[data-key=x]").click();
}

function move(list, from, forward) {
  const all = [...list.children].filter((card) => card === from || !card.matches(".gone"));
  const to = from ? all[all.indexOf(from) + (forward ? 1 : -1)] : (all.find((card) => !card.matches(".answered")) ?? all.at(-1));
  to?.focus({ preventScroll: true });
  to?.scrollIntoView({ block: to.offsetHeight > innerHeight ? "start" : "nearest" });
}

// press answers, but not with the end of the question out of sight.
function press(card, key, announce) {
  const button = [...card.querySelectorAll("[data-key]")].find((b) => b.dataset.key === key);
  if (!button) return false;
  const row = button.closest(".answers, .receipt");
  const { top, bottom } = row.getBoundingClientRect();
  if (top < innerHeight && bottom > 0) {
    button.click();
  } else {
    row.scrollIntoView({ block: "nearest" });
    announce(`Scrolled to the end of the question. Press ${key} again to answer.`);
  }
  return true;
}

// adjust changes a choice, and reports whether the key was one that does.
function adjust(card, key, announce) {
  const needs = [...card.querySelectorAll(".need")];
  const current = document.activeElement.closest(".need");
  const need = current ?? needs[0];
  if (!need) return false;
  const use = (control) => {
    control?.focus();
    control?.click();
  };
  if (/^\d$/.test(key)) {
    use(need.querySelector(`.width-option input[value="${key === "0" ? "once" : key}"]`));
    return true;
  }
  switch (key) {
    case "w":
      needs[(needs.indexOf(need) + 1) % needs.length].querySelector(".tick, .width-option :checked")?.focus();
      return true;
    case "p":
      use(need.querySelector(".tick"));
      return true;
    case "c":
      need.querySelector(".part")?.focus();
      return true;
    case "r":
      card.querySelector(".reason").focus();
      return true;
    case "m":
      card.querySelector(".refusal").open = true;
      card.querySelector(".refusal select").focus();
      return true;
    case "d": {
      const duration = card.querySelector(document.activeElement.closest(".refusal") ? ".refusal [name=for]" : ".duration");
      duration.selectedIndex = (duration.selectedIndex + 1) % duration.length;
      announce(duration.selectedOptions[0].text);
      return true;
    }
  }
  return false;
}
