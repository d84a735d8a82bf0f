// Stores a card's id with the host, for when a reopened chat replays an emptied result or none.

import { app, host } from "./host.ts";

/** ChatGPT's equivalent of `ui/set-view-state`. It hides `privateContent` from the model. */
type WidgetState = { privateContent?: { id?: unknown } };

declare global {
  interface Window {
    openai?: { widgetState?: WidgetState | null; setWidgetState?(state: WidgetState): unknown };
  }
}

export async function saveCardId(id: string): Promise<void> {
  try {
    if (app.getHostCapabilities()?.viewState) await app.setViewState({ id });
    else await window.openai?.setWidgetState?.({ privateContent: { id } });
  } catch {
    // The card works without it until it is reopened.
  }
}

export function getSavedCardId(): string | undefined {
  const id = host.context.viewState?.id ?? window.openai?.widgetState?.privateContent?.id;
  return typeof id === "string" ? id : undefined;
}

/** Calls `listener` when ChatGPT delivers the widget state, which can be after the handshake. */
export function onSavedCardIdChange(listener: () => void): void {
  addEventListener("openai:set_globals", (event) => {
    if ((event as CustomEvent).detail?.globals?.widgetState) listener();
  });
}
