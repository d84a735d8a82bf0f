// The browser side of `make dev`. It replaces host/latest.ts, and displays compile errors.
import { useEffect, useMemo, useState } from "preact/hooks";
import { connect, type Server, type View } from "../../host/server.ts";
import type { DevEvents } from "./proxy.ts";

const source = new EventSource("/dev/events");

function subscribe<K extends keyof DevEvents>(kind: K, handle: (payload: DevEvents[K]) => void) {
  const listener = (event: MessageEvent) => handle(JSON.parse(event.data));
  source.addEventListener(kind, listener);
  return () => source.removeEventListener(kind, listener);
}

export function useLatestServer(first?: Server) {
  const [latest, setLatest] = useState<Server>();
  useEffect(() => subscribe("restarted", () => connect().then(setLatest)), []);
  return latest ?? first;
}

// Kept outside the cards, since a card that mounts later starts from what the host read before the save.
const saved = new Map<string, string>();
subscribe("view", ({ name, html }) => saved.set(name, html));

export function useLatestView(first: View) {
  const latest = () => saved.get(first.uri.split("/").at(-2) ?? "") ?? first.html;
  const [html, setHtml] = useState(latest);
  useEffect(() => {
    const update = () => setHtml(latest());
    update();
    return subscribe("view", update);
  }, []);
  return useMemo(() => ({ ...first, html }), [html]);
}

const panel = document.body.appendChild(document.createElement("pre"));
panel.role = "alert";
panel.tabIndex = 0;
panel.hidden = true;
panel.style.cssText = `position: fixed; inset: auto 0 0; z-index: 1000; max-height: 45vh; overflow: auto; margin: 0;
  padding: 16px 20px; border-top: 3px solid #f66; background: #2a1215; color: #ffe3e3; white-space: pre-wrap;
  font: 13px/1.5 ui-monospace, monospace`;

function showErrors(text: string) {
  panel.textContent = text;
  panel.hidden = !text;
}

subscribe("errors", showErrors);
subscribe("reload", () => location.reload());
source.onerror = () => {
  showErrors("make dev has stopped. This page loads again when it is back.");
  source.onopen = () => location.reload();
};
