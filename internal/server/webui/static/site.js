// What every page does: keep the count of open questions, and the times, current.

const badge = document.getElementById("waiting");
const title = document.title.replace(/^\(\d+\) /, "");
const listeners = [];

// onWaiting calls listener with the ids of the open questions, each time they are fetched.
export const onWaiting = (listener) => listeners.push(listener);

// The bar floats over the page, so that it moves nothing.
const trouble = Object.assign(document.createElement("p"), { className: "notice warn trouble", role: "alert", hidden: true });
document.body.append(trouble);

function report(message) {
  if (trouble.textContent !== message) trouble.textContent = message;
  trouble.hidden = !message;
}

async function poll() {
  try {
    const reply = await fetch("/waiting", { headers: { [keyHeader]: sessionKey() }, signal: AbortSignal.timeout(10_000) });
    if (reply.status === 401) return report("You are signed out. Reload the page to sign in again.");
    if (!reply.ok) throw new Error(reply.statusText);
    const ids = await reply.json();
    badge.textContent = ids.length;
    badge.hidden = ids.length === 0;
    document.title = (ids.length ? `(${ids.length}) ` : "") + title;
    for (const listener of listeners) await listener(ids);
    report("");
  } catch {
    report("The server is not answering, so this page may be out of date. Still trying.");
  }
  setTimeout(poll, listeners.length && !document.hidden ? 500 : 3000);
}

const relative = new Intl.RelativeTimeFormat("en");

function refreshTimes() {
  for (const time of document.querySelectorAll("time[data-relative]")) {
    const date = new Date(time.dateTime);
    const minutes = (date - Date.now()) / 60_000;
    const span = Math.abs(minutes);
    const [size, unit] = span >= 2880 ? [1440, "day"] : span >= 60 ? [60, "hour"] : [1, "minute"];
    time.title = date.toLocaleString();
    // Longer words could wrap, and move what the person is pointing at.
    if (span >= 1 && !document.querySelector("#cards:hover")) time.textContent = relative.format(Math.round(minutes / size), unit);
  }
}

if (badge) setTimeout(poll, 500);
refreshTimes();
setInterval(refreshTimes, 30_000);
