import type { McpUiDisplayMode } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useEffect, useState } from "preact/hooks";
import { type Behaviour, standard } from "./behaviour.ts";
import { startCall } from "./call.ts";
import { Card } from "./card.tsx";
import { ErrorPage, TopBar } from "./chrome.tsx";
import { useLoaded } from "./hooks.ts";
import { getResultText, readView, type Server } from "./server.ts";
import { useTheme } from "./theme.ts";

/** This page has no model to receive messages, and no conversation for picture-in-picture. */
const host: Behaviour = { ...standard, messages: false, pip: false };

function findViewResource(server: Server, view: string) {
  return server.resources.find(({ name, uri }) => name === view && uri.startsWith("ui://"));
}

/** Loads a card. The URL is untrusted, so it can name only a view's `load_` tool. */
async function loadCard(server: Server, name: string, escapedId: string) {
  const resource = findViewResource(server, name);
  if (!resource) throw new Error(`This server has no app named ${name}.`);
  const call = startCall(server, `load_${name}`, JSON.stringify({ id: decodeURIComponent(escapedId) }));
  const [view, outcome] = await Promise.all([readView(server, resource.uri), call.outcome]);
  if (outcome !== "cancelled" && outcome.isError) throw new Error(getResultText(outcome));
  return { call, view };
}

/** The page at a result's `url`, which shows only its card. */
export function CardPage({ server, name, escapedId }: { server: Server; name: string; escapedId: string }) {
  const theme = useTheme("system");
  const [mode, setMode] = useState<McpUiDisplayMode>("inline");
  const { value, error } = useLoaded(() => loadCard(server, name, escapedId));
  const title = findViewResource(server, name)?.title;
  useEffect(() => {
    if (title) document.title = `${title} · Porthole`;
  }, [title]);

  return (
    <>
      <TopBar site={server.site} pageTitle={title} />
      {error ? (
        <ErrorPage title="This card cannot be opened" reason={error} />
      ) : (
        <main class="card-page">
          {value && (
            <Card {...value} {...{ server, host, theme, mode }} title={title ?? name} onMode={setMode} standalone />
          )}
        </main>
      )}
    </>
  );
}
