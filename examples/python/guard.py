"""Guard a tool with a Precedent server. Set PRECEDENT_URL, and PRECEDENT_TOKEN to an agent's token."""

import json
import os
import time
import urllib.parse
import urllib.request


class NotAllowed(Exception):
    """The call must not run. Pass the message on to the agent."""


def _opener(url):
    address = urllib.parse.urlsplit(url)
    if address.scheme == "https":
        return urllib.request.build_opener()
    if address.hostname not in ("localhost", "127.0.0.1", "::1") and os.environ.get("PRECEDENT_ALLOW_PLAIN_HTTP") != "1":
        raise ValueError("plain http would expose the token; use https, or set PRECEDENT_ALLOW_PLAIN_HTTP=1 if you trust the network")
    # A proxy would see the token too.
    return urllib.request.build_opener(urllib.request.ProxyHandler({}))


def _ask(path, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(os.environ["PRECEDENT_URL"].rstrip("/") + path, data, {"Content-Type": "application/json"})
    request.add_unredirected_header("Authorization", "Bearer " + os.environ["PRECEDENT_TOKEN"])
    with _opener(request.full_url).open(request, timeout=30) as response:
        return json.load(response)


def guard(tool, arguments, purpose, patience=600):
    """Return only if the call may run now. Wait about `patience` seconds for a person."""
    call = {"tool": tool, "input": arguments, "purpose": purpose}
    verdict = _ask("/v1/check", call)
    if question := verdict.get("pending"):
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline and _ask(f"/v1/questions/{question}/wait?timeout=20s")["state"] == "open":
            pass
        # An answer is not permission: only a check is, and it spends the yes.
        verdict = _ask("/v1/check", call)
    if verdict.get("allowed") is not True:
        raise NotAllowed(verdict.get("message"))
