// The sandbox proxy: the frame between the host and a view. The server gives it an opaque origin, so neither
// it nor the view inside it can reach the host's page, cookies or storage.
import type { McpUiSandboxResourceReadyNotification } from "@modelcontextprotocol/ext-apps";
import { contentSecurityPolicy, getAllowAttribute } from "./policy.ts";

const sandboxMethodPrefix = "ui/notifications/sandbox-";
// location.origin is that of the URL, and so the host's, even though this document's own is opaque.
const hostOrigin = location.origin;
let view: HTMLIFrameElement | undefined;

function createViewFrame({
  html,
  csp,
  permissions,
}: McpUiSandboxResourceReadyNotification["params"]): HTMLIFrameElement {
  // The policy goes on this document. A srcdoc frame inherits it, so the view's HTML needs no rewriting,
  // and frame-src then also decides where the view may navigate itself.
  const policy = document.createElement("meta");
  policy.httpEquiv = "Content-Security-Policy";
  policy.content = contentSecurityPolicy(csp);
  document.head.append(policy);

  const frame = document.createElement("iframe");
  frame.title = "View";
  frame.sandbox.add("allow-scripts");
  frame.allow = getAllowAttribute(permissions);
  frame.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0";
  frame.srcdoc = html;
  // Whatever loads after the view is not the view, and must not inherit its message channel to the host.
  frame.onload = () => {
    frame.onload = () => frame.replaceWith("This card tried to leave its sandbox and was closed.");
  };
  document.body.append(frame);
  return frame;
}

addEventListener("message", ({ source, origin, data }) => {
  if (source === parent && origin === hostOrigin) {
    if (data?.method === `${sandboxMethodPrefix}resource-ready`) {
      view ??= createViewFrame(data.params);
      return;
    }
    // A frame whose colour scheme differs from its parent's gets an opaque backdrop.
    const theme = data?.result?.hostContext?.theme ?? data?.params?.theme;
    if (theme) document.documentElement.style.colorScheme = theme;
    view?.contentWindow?.postMessage(data, "*");
  } else if (source && source === view?.contentWindow && !String(data?.method).startsWith(sandboxMethodPrefix)) {
    parent.postMessage(data, hostOrigin);
  }
});

parent.postMessage({ jsonrpc: "2.0", method: `${sandboxMethodPrefix}proxy-ready`, params: {} }, hostOrigin);
