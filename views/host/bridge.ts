// The host's side of the protocol with one mounted view.
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import {
  AppBridge,
  isToolVisibilityModelOnly,
  type McpUiDisplayMode,
  type McpUiHostContext,
  PostMessageTransport,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { type Behaviour, getAdvertisedCapabilities, getDeliveredResult, listDisplayModes } from "./behaviour.ts";
import { download, getFileName, openLink } from "./browser.ts";
import type { Call } from "./call.ts";
import { getAllowAttribute } from "./policy.ts";
import { getErrorMessage, getResultText, hostName, type Server, toolTimeout, type View } from "./server.ts";

/** A request or notification from a view. */
export interface Activity {
  kind: "context" | "message" | "call" | "link" | "download" | "log";
  text: string;
  detail?: unknown;
  failed?: boolean;
}

export interface MountOptions {
  server: Server;
  call: Call;
  view: View;
  host: Behaviour;
  reopened: boolean;
  context: McpUiHostContext;
  onReady(): void;
  onHeight(pixels: number): void;
  onMode(mode: McpUiDisplayMode): void;
  onActivity(activity: Activity): void;
}

/** The state that each call's view has stored for its next mount. */
const viewStates = new WeakMap<Call, McpUiHostContext["viewState"]>();

/** Loads the sandbox proxy into `frame` and the view into that. Close the bridge when the frame is removed. */
export function mountView(frame: HTMLIFrameElement, options: MountOptions): AppBridge {
  const { server, call, view, host } = options;
  // Without a client, the bridge relays nothing itself, so the host can check each call.
  const bridge = new AppBridge(
    null,
    { name: hostName, version: server.site.version },
    getAdvertisedCapabilities(host),
    {
      hostContext: { ...options.context, ...(host.viewState && { viewState: viewStates.get(call) ?? null }) },
    },
  );
  relayToServer(bridge, options);
  registerHandlers(bridge, options);

  const permissions = { ...view.meta.permissions };
  if (!host.clipboard) delete permissions.clipboardWrite;
  bridge.onsandboxready = () => bridge.sendSandboxResourceReady({ html: view.html, csp: view.meta.csp, permissions });
  bridge.onsizechange = ({ height }) => height !== undefined && options.onHeight(height);
  bridge.oninitialized = async () => {
    options.onReady();
    await bridge.sendToolInput({ arguments: call.input });
    const outcome = await call.outcome;
    if (!bridge.transport) return; // The card was closed while the tool ran.
    if (outcome === "cancelled") return bridge.sendToolCancelled({ reason: "The person cancelled the call." });
    const result = getDeliveredResult(host, outcome, options.reopened);
    if (result) await bridge.sendToolResult(result);
  };

  const proxy = frame.contentWindow as Window;
  void bridge.connect(new PostMessageTransport(proxy, proxy));
  frame.allow = getAllowAttribute(permissions);
  frame.src = "/sandbox";
  return bridge;
}

/** Truncates long string arguments, so that the activity log does not retain uploaded files. */
function truncateArguments(input: Record<string, unknown> = {}) {
  const truncateValue = (value: unknown) =>
    typeof value === "string" && value.length > 5000 ? `${value.slice(0, 5000)}…` : value;
  return Object.fromEntries(Object.entries(input).map(([name, value]) => [name, truncateValue(value)]));
}

function relayToServer(bridge: AppBridge, { server: { client, tools }, onActivity }: MountOptions) {
  bridge.onlistresources = (params) => client.listResources(params);
  bridge.onreadresource = (params) => client.readResource(params);
  bridge.oncalltool = async ({ name, arguments: input }, { mcpReq: { signal } }) => {
    const logCall = (reply: string, failed?: boolean) =>
      onActivity({ kind: "call", text: name, detail: { arguments: truncateArguments(input), reply }, failed });
    try {
      if (!tools.some((tool) => tool.name === name && !isToolVisibilityModelOnly(tool))) {
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, `No tool named ${name} is open to views.`);
      }
      const result = await client.callTool({ name, arguments: input }, { signal, timeout: toolTimeout });
      logCall(getResultText(result), result.isError);
      return result;
    } catch (error) {
      logCall(getErrorMessage(error), true);
      throw error;
    }
  };
}

/** Registers a handler for each enabled capability. Other requests fail, as in a host that lacks the capability. */
function registerHandlers(bridge: AppBridge, { call, host, view, onActivity, onMode }: MountOptions) {
  const logAndRespond = (kind: Activity["kind"], text: string, isAccepted = true) => {
    onActivity({ kind, text, failed: !isAccepted });
    return { isError: !isAccepted };
  };
  if (host.links) bridge.onopenlink = async ({ url }) => logAndRespond("link", url, openLink(url));
  if (host.messages) bridge.onmessage = async (message) => logAndRespond("message", getResultText(message));
  if (host.downloads) {
    bridge.ondownloadfile = async ({ contents }) =>
      logAndRespond("download", contents.map(getFileName).join(", "), contents.every(download));
  }
  if (host.context) {
    bridge.onupdatemodelcontext = async (update) => {
      onActivity({ kind: "context", text: getResultText(update), detail: update.structuredContent });
      return {};
    };
  }
  if (host.viewState) {
    bridge.onsetviewstate = async ({ state }) => {
      viewStates.set(call, state);
      return {};
    };
  }
  bridge.onloggingmessage = ({ level, data }) => onActivity({ kind: "log", text: level, detail: data });
  bridge.onrequestdisplaymode = async ({ mode: requestedMode }) => {
    const mode = listDisplayModes(host, view.meta).includes(requestedMode) ? requestedMode : "inline";
    onMode(mode);
    return { mode };
  };
}
