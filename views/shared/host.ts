// The view's connection to its host: Claude, another chat, or the built-in host.

import {
  App,
  applyDocumentTheme,
  applyHostFonts,
  applyHostStyleVariables,
  type McpUiHostContext,
} from "@modelcontextprotocol/ext-apps";

export const app = new App({ name: "porthole", version: "1" }, { availableDisplayModes: ["inline", "fullscreen"] });

let isExpandedInline = false;
let rerender = () => {};

/** The timeout allows for a confirmation dialog that the host may show first. */
const interactiveRequestOptions = { timeout: 10 * 60_000 };

/** Resolves to true if the host fulfilled `request`. Never rejects. */
async function isFulfilled(request: Promise<{ isError?: boolean }>): Promise<boolean> {
  return request.then(
    (result) => !result.isError,
    () => false,
  );
}

/** The card is rendered again whenever one of these values changes. */
export const host = {
  get context(): McpUiHostContext {
    return app.getHostContext() ?? {};
  },

  /** True if the card is fullscreen or, in a host without that mode, expanded inline. */
  get expanded(): boolean {
    return this.context.displayMode === "fullscreen" || isExpandedInline;
  },

  /** False on the card's own page, which has no model. */
  get inChat(): boolean {
    return this.context.userAgent !== "Porthole";
  },

  /** The frame's maximum height in pixels. A taller card scrolls. */
  get room(): number {
    const { height, maxHeight } = (this.context.containerDimensions ?? {}) as { height?: number; maxHeight?: number };
    return height ?? maxHeight ?? Infinity;
  },

  async setExpanded(expanded: boolean): Promise<void> {
    let mode = this.context.displayMode;
    if (this.context.availableDisplayModes?.includes("fullscreen")) {
      const reply = await app.requestDisplayMode({ mode: expanded ? "fullscreen" : "inline" }).catch(() => undefined);
      mode = reply?.mode ?? mode;
      this.context.displayMode = mode; // not every host follows its reply with a context change
    }
    isExpandedInline = expanded && mode !== "fullscreen";
    applyContext();
  },

  /** Returns whether the host has a capability. Without it, offer the card's page or selectable text. */
  can(feature: "openLinks" | "downloadFile" | "message"): boolean {
    return Boolean(app.getHostCapabilities()?.[feature]);
  },

  /**
   * Updates the model's context without starting a turn. Each call replaces the last, so `text` must be complete.
   * Some hosts accept this without advertising it and others drop it, so also store important state on the server.
   */
  tellModel(text: string): void {
    app.updateModelContext({ content: [{ type: "text", text }] }).catch(() => {});
  },

  /** Sends a message to the chat as the user, which starts a turn. */
  sendMessage(text: string): Promise<boolean> {
    // Claude rejects invisible characters, long runs of spaces and more than 8,000 characters.
    const sanitized = text
      .replace(/[^\P{C}\n]/gu, " ")
      .replace(/[^\S\n]{2,}/g, " ")
      .replace(/\n\s*\n/g, "\n\n")
      .slice(0, 8000);
    return isFulfilled(
      app.sendMessage({ role: "user", content: [{ type: "text", text: sanitized }] }, interactiveRequestOptions),
    );
  },

  openLink(url: string): Promise<boolean> {
    return isFulfilled(app.openLink({ url }, interactiveRequestOptions));
  },

  /** Asks the host to save a file. `blob` is in base64. */
  download(name: string, mimeType: string, body: { text: string } | { blob: string }): Promise<boolean> {
    const resource = { uri: `file:///${encodeURIComponent(name)}`, mimeType, ...body };
    return isFulfilled(app.downloadFile({ contents: [{ type: "resource", resource }] }, interactiveRequestOptions));
  },
};

/** Performs the handshake with the host. Add listeners to `app` first: the result can arrive at once. */
export async function connect(onChange: () => void): Promise<void> {
  rerender = onChange;
  app.addEventListener("hostcontextchanged", applyContext);
  app.onteardown = () => ({});
  await app.connect();
  applyContext();
}

function applyContext(): void {
  const { theme, styles, displayMode, safeAreaInsets, deviceCapabilities } = host.context;
  const root = document.documentElement;
  if (theme) applyDocumentTheme(theme);
  if (styles?.variables) applyHostStyleVariables(styles.variables);
  if (styles?.css?.fonts) applyHostFonts(styles.css.fonts);
  for (const [side, inset] of Object.entries(safeAreaInsets ?? {})) {
    root.style.setProperty(`--safe-${side}`, `${inset}px`);
  }
  root.toggleAttribute("data-fullscreen", displayMode === "fullscreen");
  root.toggleAttribute("data-touch", Boolean(deviceCapabilities?.touch));
  rerender();
}
