// The page that check.ts opens: a minimal host that mounts one view with the official AppBridge.
import type { CallToolResult } from "@modelcontextprotocol/client";
import { AppBridge, type McpUiStyles, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

/** The specification's policy for a view that declares no domains, without its 'self' and data: sources. */
const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

declare global {
  /** Defined by check.ts. */
  function callTool(params: object): Promise<CallToolResult>;
  var host: { bridge: AppBridge; mountView: typeof mountView; contextUpdates: unknown[] };
}

const bridge = new AppBridge(
  null,
  { name: "test", version: "1" },
  { serverTools: {}, updateModelContext: { text: {} } },
  // A host may send any subset of the style variables.
  { hostContext: { theme: "dark", styles: { variables: { "--font-sans": "serif" } as McpUiStyles } } },
);

async function mountView(html: string, result: CallToolResult) {
  const frame = document.createElement("iframe");
  frame.sandbox.add("allow-scripts");
  frame.setAttribute("csp", policy);
  document.body.append(frame);
  bridge.oncalltool = (params) => callTool(params);
  bridge.onupdatemodelcontext = async ({ content }) => {
    host.contextUpdates.push(content);
    return {};
  };
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: {} });
    await bridge.sendToolResult(result);
  };
  const view = frame.contentWindow as Window;
  await bridge.connect(new PostMessageTransport(view, view));
  frame.srcdoc = html;
}

globalThis.host = { bridge, mountView, contextUpdates: [] };
