// Guard a tool with a Precedent server. Set PRECEDENT_URL, and PRECEDENT_TOKEN to an agent's token.

/** The call must not run. Pass the message on to the agent. */
export class NotAllowed extends Error {}

type Verdict = { allowed: boolean; pending?: string; message: string };
type Question = { state: string };

async function ask<Reply>(path: string, body?: object): Promise<Reply> {
  const { PRECEDENT_URL: url, PRECEDENT_TOKEN: token } = process.env;
  if (!url || !token) throw new Error("set PRECEDENT_URL and PRECEDENT_TOKEN");
  const { protocol, hostname } = new URL(url);
  if (protocol !== "https:" && !["localhost", "127.0.0.1", "[::1]"].includes(hostname) && process.env.PRECEDENT_ALLOW_PLAIN_HTTP !== "1") {
    throw new Error("plain http would expose the token; use https, or set PRECEDENT_ALLOW_PLAIN_HTTP=1 if you trust the network");
  }
  const response = await fetch(url.replace(/\/$/, "") + path, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    redirect: "error",
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new Error(`Precedent answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as Reply;
}

/** Resolves only if the call may run now. It waits about `patienceMs` for a person. */
export async function guard(tool: string, input: object, purpose: string, patienceMs = 600_000): Promise<void> {
  const call = { tool, input, purpose };
  let verdict = await ask<Verdict>("/v1/check", call);
  if (verdict.pending) {
    const deadline = Date.now() + patienceMs;
    while (Date.now() < deadline && (await ask<Question>(`/v1/questions/${verdict.pending}/wait?timeout=20s`)).state === "open");
    // An answer is not permission: only a check is, and it spends the yes.
    verdict = await ask<Verdict>("/v1/check", call);
  }
  if (verdict.allowed !== true) throw new NotAllowed(verdict.message);
}
