// Browsers send a cookie to every port of its host, so the cookie is only half of a session.
// The other half, the key, is in localStorage, which no other port can read.
// This is no module, so that it has run before any form is shown.

// With "lost" the server asks the person to sign in again. With nothing it would ask for the key.
var sessionKey = () => localStorage.getItem("key") || "lost";
var keepSessionKey = (key) => localStorage.setItem("key", key);
var keyHeader = "Precedent-Key";

// Any other form would put the key in an address.
addEventListener("formdata", ({ target, formData }) => {
  if (target.matches("[method=post]")) formData.set("session-key", sessionKey());
});
