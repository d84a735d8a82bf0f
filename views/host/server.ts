// The host's client for Porthole's server.
import {
  type CallToolResult,
  Client,
  type Resource,
  StreamableHTTPClientTransport,
  type Tool,
} from "@modelcontextprotocol/client";
import { type McpUiResourceMeta, RESOURCE_MIME_TYPE } from "@modelcontextprotocol/ext-apps/app-bridge";

export interface Example {
  title: string;
  description: string;
  tool: string;
  arguments: object;
}

/** The response of /host.json. */
export interface Site {
  version: string;
  mcpUrl: string;
  email?: string;
  links: { title: string; href: string }[];
  apps: { name: string; title: string; summary: string; examples: Example[] }[];
}

export interface Server {
  site: Site;
  client: Client;
  tools: Tool[];
  resources: Resource[];
}

export interface View {
  uri: string;
  html: string;
  meta: McpUiResourceMeta;
}

export const hostName = "Porthole";

/** Equal to Claude's tool timeout, in milliseconds. */
export const toolTimeout = 240_000;

/** Like `fetch`, but reloads the page on a 401, which redirects to the sign-in page. */
async function fetchSignedIn(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (response.status === 401) location.reload();
  return response;
}

async function fetchSite(): Promise<Site> {
  const response = await fetchSignedIn("/host.json");
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.json();
}

export async function connect(): Promise<Server> {
  const client = new Client(
    { name: "porthole-host", title: "the web page", version: "1" },
    {
      capabilities: { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: [RESOURCE_MIME_TYPE] } } },
      versionNegotiation: { mode: "auto" },
    },
  );
  const transport = new StreamableHTTPClientTransport(new URL("/mcp", location.href), { fetch: fetchSignedIn });
  const [site] = await Promise.all([fetchSite(), client.connect(transport)]);
  const [{ tools }, { resources }] = await Promise.all([client.listTools(), client.listResources()]);
  return { site, client, tools, resources };
}

export async function readView(server: Server, uri: string): Promise<View> {
  const [item] = (await server.client.readResource({ uri })).contents;
  if (item?.mimeType !== RESOURCE_MIME_TYPE || !("text" in item)) {
    throw new Error(`${uri} is not text of type ${RESOURCE_MIME_TYPE}.`);
  }
  const listed = server.resources.find((resource) => resource.uri === uri);
  return { uri, html: item.text, meta: item._meta?.ui ?? listed?._meta?.ui ?? {} };
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function getResultText({ content = [] }: Partial<Pick<CallToolResult, "content">>): string {
  return content.map((block) => (block.type === "text" ? block.text : `[${block.type}]`)).join("\n");
}
