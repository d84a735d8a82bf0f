// A minimal MCP client for stdio, with one request in flight at a time.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { encodeRequest, headers, parseResult, type Request, type Send } from "./mcp.ts";
import { type Program, spawnProgram } from "./servers.ts";

const initialize = {
  method: "initialize",
  params: {
    protocolVersion: headers["Mcp-Protocol-Version"],
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  },
};

/** Runs `porthole stdio` for as long as `use` takes. Its links lead to the server at `url`. */
export async function withStdio<T>(program: Program, url: string, use: (send: Send) => Promise<T>): Promise<T> {
  const child = spawnProgram({ ...program, args: ["stdio"] }, new URL(url).port);
  const closed = once(child, "exit");
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  async function send<Result>(request: Request): Promise<Result> {
    child.stdin.write(`${encodeRequest(request)}\n`);
    const reply = await replies.next();
    if (reply.done) throw new Error(`porthole stdio ended:\n${log}`);
    return parseResult(request, reply.value);
  }
  try {
    await send(initialize);
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" })}\n`);
    return await use(send);
  } finally {
    child.stdin.end();
    await closed;
  }
}
