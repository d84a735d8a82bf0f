// The proxy that listens on PORT under `make dev`. It outlives each Go server, and serves the latest views in place of
// the embedded ones.
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer, json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

/** The server-sent events for open pages, by name. */
export interface DevEvents {
  view: { name: string; html: string };
  errors: string;
  restarted: null;
  reload: null;
}

export interface Sources {
  getHostPage(): Promise<string>;
  view(name: string): string | undefined;
  /** Waits until a server is up. */
  waitForServerPort(): Promise<number>;
}

const pages = new Set<ServerResponse>();
const errors = new Map<string, string>();

export function broadcast<K extends keyof DevEvents>(kind: K, payload: DevEvents[K]) {
  for (const page of pages) page.write(`event: ${kind}\ndata: ${JSON.stringify(payload)}\n\n`);
}

// An error in shared code is reported by every view, so duplicates are removed.
const broadcastErrors = () => broadcast("errors", [...new Set(errors.values())].filter(Boolean).join("\n\n"));

/** Shows `message` on the page and in the terminal, until `step` reports again. */
export function reportError(step: string, message = "") {
  if (message && ![...errors.values()].includes(message)) console.error(`\n${message}\n`);
  errors.set(step, message);
  broadcastErrors();
}

/** Listens on loopback, and returns the port. */
export async function startProxy(port: number, sources: Sources): Promise<number> {
  const proxy = createServer((req, res) => handleRequest(req, res, sources).catch(() => res.destroy()));
  await once(proxy.listen(port, "127.0.0.1"), "listening");
  return (proxy.address() as AddressInfo).port;
}

async function handleRequest(req: IncomingMessage, res: ServerResponse, sources: Sources) {
  const path = req.url?.split("?")[0] ?? "";
  // Any other request is forwarded to the server, which rejects it with the reason.
  const local =
    /^(localhost|127\.0\.0\.1):\d+$/.test(req.headers.host ?? "") &&
    !Object.keys(req.headers).some((name) => /^(origin|via)$|forwarded|-ip$/.test(name));
  if (local && path === "/dev/events") {
    pages.add(res.writeHead(200, { "content-type": "text/event-stream" }).on("close", () => pages.delete(res)));
    broadcastErrors();
  } else if (local && /^\/(card\/[^/]+\/[^/]+)?$/.test(path)) {
    res.writeHead(200, { "content-type": "text/html", "cache-control": "no-store", "x-frame-options": "DENY" });
    res.end(await sources.getHostPage());
  } else {
    await forwardRequest(req, res, sources);
  }
}

async function forwardRequest(req: IncomingMessage, res: ServerResponse, sources: Sources) {
  const body = await buffer(req);
  const { "accept-encoding": _, ...headers } = req.headers;
  const port = await sources.waitForServerPort();
  const call = request({ host: "127.0.0.1", port, method: req.method, path: req.url, headers, agent: false });
  res.on("close", () => call.destroy());
  const [reply] = (await once(call.end(body), "response")) as [IncomingMessage];

  const readsResource = req.url === "/mcp" && reply.statusCode === 200 && body.includes('"resources/read"');
  if (!readsResource) return pipeline(reply, res.writeHead(reply.statusCode ?? 502, reply.headers));
  const message = (await json(reply)) as { result?: { contents?: { uri: string; text: string }[] } };
  for (const item of message.result?.contents ?? []) {
    item.text = sources.view(item.uri.split("/").at(-2) ?? "") ?? item.text;
  }
  res.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(message));
}
