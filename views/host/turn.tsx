import { getToolUiResourceUri, type McpUiDisplayMode } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Notice } from "../shared/components.tsx";
import { listDisplayModes } from "./behaviour.ts";
import type { Call } from "./call.ts";
import { Card } from "./card.tsx";
import { useLoaded } from "./hooks.ts";
import { appendActivity, type Entry, Inspector } from "./inspector.tsx";
import { readView, type Server } from "./server.ts";
import type { Settings } from "./settings.ts";
import { Switches } from "./switches.tsx";
import type { Theme } from "./theme.ts";

interface Props {
  server: Server;
  call: Call;
  settings: Settings;
  theme: Theme;
  onSettings(settings: Settings): void;
}

/** Renders one call's card and inspector. The card mounts while the tool still runs, as in a real host. */
export function Turn({ server, call, settings, theme, onSettings }: Props) {
  const { host, width } = settings;
  const uri = getToolUiResourceUri(call.tool);
  const { value: view, error } = useLoaded(async () => (uri ? readView(server, uri) : undefined));
  const { value: outcome } = useLoaded(() => call.outcome);
  const [entries, setEntries] = useState<Entry[]>([]);
  const [requestedMode, setMode] = useState<McpUiDisplayMode>("inline");
  const modes = listDisplayModes(host, view?.meta);
  const mode = modes.includes(requestedMode) ? requestedMode : "inline";

  // A host's capabilities are fixed in the handshake, so changing one also remounts the view.
  const hostKey = JSON.stringify(host);
  const [reopening, setReopening] = useState({ count: 0, hostKey: "" });
  function reopen() {
    setMode("inline");
    setReopening({ count: reopening.count + 1, hostKey });
  }

  // The form above can be tall enough to push the result out of the viewport.
  const rootRef = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (rootRef.current && rootRef.current.offsetTop > scrollY + innerHeight * 0.6) rootRef.current.scrollIntoView();
  }, []);

  return (
    <div class="turn" ref={rootRef}>
      {uri && (
        <div class="stage">
          <Switches {...{ settings, mode, modes, onSettings }} onMode={setMode} />
          <div class="stage-body">
            {error && <Notice tone="danger">The view could not be read. {error}</Notice>}
            {view && (
              <Card
                key={reopening.count + hostKey}
                {...{ server, call, view, host, theme, mode, width }}
                title={call.tool.title ?? call.tool.name}
                reopened={reopening.hostKey === hostKey}
                onMode={setMode}
                onActivity={(activity) => setEntries((previous) => appendActivity(previous, activity))}
              />
            )}
          </div>
          <div class="stage-footer row">
            <Button icon="refresh" onClick={reopen}>
              Reopen
            </Button>
            <span class="soft small grow">Mounts the card again, as coming back to the conversation does.</span>
          </div>
        </div>
      )}
      <Inspector outcome={outcome} entries={entries} hasCard={uri !== undefined} onCancel={call.cancel} />
    </div>
  );
}
