// An MCP client on the TypeScript SDK, steered by gateway_test.go with one JSON object a line each way.
// Arguments: {root, elicitation} as JSON, then the server's command.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [options, command, ...args] = process.argv.slice(2);
let { root, elicitation } = JSON.parse(options);
let answer, forms;

const client = new Client(
  { name: "e2e-client", version: "1.0.0" },
  { capabilities: { roots: { listChanged: true }, ...(elicitation && { elicitation: { form: {} } }) } },
);
client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
if (elicitation) {
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    forms.push(JSON.stringify(params));
    return answer ?? { action: "cancel" };
  });
}
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

async function perform(step) {
  if (step.root) {
    root = step.root;
    await client.sendRootsListChanged();
    return {};
  }
  if (!step.tool) {
    const { tools } = await client.listTools();
    return { text: JSON.stringify(tools) };
  }
  const { content, isError } = await client.callTool({ name: step.tool, arguments: step.arguments });
  return { text: content.map((part) => part.text).join("\n"), failed: isError };
}

for await (const line of createInterface({ input: process.stdin })) {
  const step = JSON.parse(line);
  answer = step.answer;
  forms = [];
  const reply = await perform(step).catch((error) => ({ text: error.message, failed: true }));
  console.log(JSON.stringify({ ...reply, forms }));
}
await client.close();
