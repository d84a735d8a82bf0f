// A host's capabilities and quirks as data, so that a view can be tested against a simulation of each real host.
import type { CallToolResult } from "@modelcontextprotocol/client";
import type { McpUiDisplayMode, McpUiHostCapabilities, McpUiResourceMeta } from "@modelcontextprotocol/ext-apps";

export const capabilityLabels = {
  fullscreen: "Fullscreen",
  pip: "Picture in picture",
  downloads: "Downloads",
  links: "Links",
  messages: "Messages",
  context: "Context updates",
  clipboard: "Clipboard",
  viewState: "View state",
};

export const quirkLabels = {
  advertiseNothing: "Advertise nothing",
  stripMeta: "Strip _meta",
  stripStructured: "Strip structuredContent",
  fewStyles: "Send one style variable",
  fixedHeight: "Fixed 400 px height",
  touch: "Touch screen",
};

export const replayLabels = { original: "Original result", empty: "Emptied result", none: "No result" };

export type Switch = keyof typeof capabilityLabels | keyof typeof quirkLabels;
export type Replay = keyof typeof replayLabels;

export interface Behaviour extends Record<Switch, boolean> {
  /** The result that a reopened card receives. */
  replay: Replay;
  /** An inline card's maximum height in pixels; 0 for no limit. */
  maxHeight: number;
}

export const fixedHeight = 400;

export const standard: Behaviour = {
  fullscreen: true,
  pip: true,
  downloads: true,
  links: true,
  messages: true,
  context: true,
  clipboard: true,
  viewState: false,
  advertiseNothing: false,
  stripMeta: false,
  stripStructured: false,
  fewStyles: false,
  fixedHeight: false,
  touch: false,
  replay: "original",
  maxHeight: 0,
};

function createPreset(title: string, width: number, overrides: Partial<Behaviour>) {
  return { title, width, behaviour: { ...standard, ...overrides } };
}

const claude = { pip: false, maxHeight: 5000 };
const inlineOnly = { fullscreen: false, pip: false };

/** Simulations of real hosts, based on their documentation and public bug reports. */
export const presets = {
  porthole: createPreset("Porthole", 720, {}),
  claude: createPreset("Claude", 720, claude),
  "claude-desktop": createPreset("Claude Desktop, local server", 720, {
    ...claude,
    stripMeta: true,
    stripStructured: true,
  }),
  "claude-phone": createPreset("Claude on a phone", 320, { ...claude, downloads: false, touch: true }),
  chatgpt: createPreset("ChatGPT", 768, {
    pip: false,
    downloads: false,
    clipboard: false,
    fixedHeight: true,
    replay: "empty",
  }),
  vscode: createPreset("VS Code", 494, { ...inlineOnly, messages: false, maxHeight: 720 }),
  goose: createPreset("Goose", 720, { downloads: false, clipboard: false, advertiseNothing: true }),
  cursor: createPreset("Cursor", 649, {
    ...inlineOnly,
    downloads: false,
    messages: false,
    context: false,
    maxHeight: 800,
  }),
};

export type Preset = keyof typeof presets;

/** Returns the display modes that both the host and the view's resource support. */
export function listDisplayModes(host: Behaviour, view?: McpUiResourceMeta): McpUiDisplayMode[] {
  const isSupported = (mode: "fullscreen" | "pip") =>
    host[mode] && (view?.availableDisplayModes?.includes(mode) ?? true);
  return ["inline", ...(["fullscreen", "pip"] as const).filter(isSupported)];
}

export function getAdvertisedCapabilities(host: Behaviour): McpUiHostCapabilities {
  if (host.advertiseNothing) return {};
  return {
    serverTools: {},
    serverResources: {},
    logging: {},
    ...(host.links && { openLinks: {} }),
    ...(host.downloads && { downloadFile: {} }),
    ...(host.messages && { message: { text: {} } }),
    ...(host.context && { updateModelContext: { text: {}, structuredContent: {} } }),
    ...(host.viewState && { viewState: { maxBytes: 4096 } }),
    ...(host.clipboard && { sandbox: { permissions: { clipboardWrite: {} } } }),
  };
}

/** Returns the model's result as this host delivers it to a view, if it does. A view's own calls are not affected. */
export function getDeliveredResult(
  host: Behaviour,
  result: CallToolResult,
  reopened: boolean,
): CallToolResult | undefined {
  if (reopened && host.replay === "none") return undefined;
  if (reopened && host.replay === "empty") return { content: [], structuredContent: {} };
  const filtered = { ...result };
  if (host.stripMeta) delete filtered._meta;
  if (host.stripStructured) delete filtered.structuredContent;
  return filtered;
}
