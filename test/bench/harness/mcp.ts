// A minimal MCP client, which sends the same bytes to Porthole and to a peer.

export const headers = {
  "Content-Type": "application/json",
  Accept: "application/json, text/event-stream",
  "Mcp-Protocol-Version": "2025-11-25",
};

export interface Request {
  method: string;
  params: object;
  /** A personal token, for team mode. */
  token?: string;
}

export const getHeaders = ({ token }: Request) => (token ? { ...headers, Authorization: `Bearer ${token}` } : headers);

export const makeToolCall = (name: string, input: object = {}): Request => ({
  method: "tools/call",
  params: { name, arguments: input },
});

export const encodeRequest = ({ method, params }: Request) => JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });

/** Returns the result, and throws on any kind of failure. */
export async function send<Result>(url: string, request: Request): Promise<Result> {
  const reply = await fetch(url, {
    method: "POST",
    headers: getHeaders(request),
    body: encodeRequest(request),
    signal: AbortSignal.timeout(60_000),
  });
  const body = await reply.text();
  if (!reply.ok) throw makeFailure(request, `${reply.status}: ${body}`);
  // The examples reply with one server-sent event.
  return parseResult(request, body.match(/^data: (.+)/m)?.[1] ?? body);
}

/** Sends a request over one transport. */
export type Send = <Result>(request: Request) => Promise<Result>;

/** Throws unless the reply is a success. */
export function parseResult<Result>(request: Request, reply: string): Result {
  const { result } = JSON.parse(reply);
  if (!result || result.isError) throw makeFailure(request, reply);
  return result;
}

const makeFailure = (request: Request, reply: string) =>
  new Error(`${encodeRequest(request).slice(0, 500)} got ${reply.slice(0, 500)}`);

/** The request that reads a tool's view. */
export async function makeViewRequest(url: string, tool: string): Promise<Request> {
  type Listing = { tools: { name: string; _meta?: { ui?: { resourceUri?: string } } }[] };
  const { tools } = await send<Listing>(url, { method: "tools/list", params: {} });
  const uri = tools.find(({ name }) => name === tool)?._meta?.ui?.resourceUri;
  if (!uri) throw new Error(`${url} has no tool ${tool} with a view.`);
  return { method: "resources/read", params: { uri } };
}
