import type { McpUiResourceCsp, McpUiResourcePermissions } from "@modelcontextprotocol/ext-apps";

// A scheme, a host with at most a leading wildcard, a port and a plain path. This leaves no room for the
// spaces, semicolons, commas and quotes with which an entry could add a keyword or a directive.
const source = /^(https?|wss?):\/\/(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?(\/[\w./~%-]*)?$/i;

/**
 * The Content Security Policy for a view that declared these domains. Malformed entries are dropped.
 * It is the specification's default less 'self', which here would be Porthole's own address.
 */
export function contentSecurityPolicy(declared: McpUiResourceCsp = {}): string {
  const valid = (entries: string[] = []) => entries.filter((entry) => source.test(entry));
  const resources = valid(declared.resourceDomains);
  const directives = {
    "default-src": [],
    "script-src": ["'unsafe-inline'", ...resources],
    "style-src": ["'unsafe-inline'", ...resources],
    "img-src": ["data:", ...resources],
    "media-src": ["data:", ...resources],
    "font-src": resources,
    "connect-src": valid(declared.connectDomains),
    "frame-src": valid(declared.frameDomains),
    "base-uri": valid(declared.baseUriDomains),
    "form-action": [],
  };
  return Object.entries(directives)
    .map(([name, sources]) => `${name} ${sources.join(" ") || "'none'"}`)
    .join("; ");
}

const featureByPermission = {
  camera: "camera",
  microphone: "microphone",
  geolocation: "geolocation",
  clipboardWrite: "clipboard-write",
};

/**
 * Returns the `allow` attribute of a frame that has these permissions. Unknown ones are dropped.
 * The allowlist is `*`, since no other one matches a sandboxed frame's opaque origin.
 */
export function getAllowAttribute(permissions: McpUiResourcePermissions = {}): string {
  return Object.entries(featureByPermission)
    .filter(([permission]) => permissions[permission as keyof typeof featureByPermission])
    .map(([, feature]) => `${feature} *`)
    .join("; ");
}
