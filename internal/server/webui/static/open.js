// A link cannot carry the session's key, so this fetches the page with it. It holds up the parser on purpose:
// the page then loads as any other does, with no blank flash, and with its anchors, focus and scroll position.
try {
  const request = new XMLHttpRequest();
  request.open("GET", location.href, false);
  request.setRequestHeader(keyHeader, sessionKey());
  request.send();
  // A reply in plain text must not become markup.
  if (!request.getResponseHeader("Content-Type").startsWith("text/html")) document.write("<plaintext>");
  document.write(request.responseText);
} catch {
  document.write("The server did not reply, or this browser keeps no data for it. Reload the page to try again.");
}
