// The person still presses the button, so a link preview that runs scripts uses nothing up.
const form = document.getElementById("sign-in");
const button = form.querySelector("button");

function showLink(taken) {
  document.getElementById("with-link").hidden = !taken;
  document.getElementById("without-link").hidden = taken;
}

function takeCode() {
  if (!location.hash.startsWith("#prcd_")) return;
  form.elements.secret.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  showLink(true);
  button.focus();
}

async function signIn() {
  const reply = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  if (reply.headers.get("Content-Type") !== "application/json") throw new Error(`The server answered ${reply.status}.`);
  const { key, next, failure } = await reply.json();
  if (failure) throw new Error(failure);
  keepSessionKey(key);
  location.replace(next);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  button.disabled = true;
  signIn().catch((error) => {
    Object.assign(document.getElementById("failure"), { textContent: error.message, hidden: false });
    form.reset();
    showLink(false);
    button.disabled = false;
    form.elements.secret.focus();
  });
});

button.disabled = false;
takeCode();
addEventListener("hashchange", takeCode);
