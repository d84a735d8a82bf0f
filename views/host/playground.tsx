import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Segmented } from "../shared/components.tsx";
import type { SavedCall } from "./call.ts";
import type { Draft } from "./call-form.tsx";
import { TopBar } from "./chrome.tsx";
import { Gallery } from "./gallery.tsx";
import type { Example, Server } from "./server.ts";
import { readSettings, writeSettings } from "./settings.ts";
import { useTheme } from "./theme.ts";
import { Workbench } from "./workbench.tsx";

/** The workbench's starting point. Only a click on an example sets `autoRun`. */
interface Visit {
  key: number;
  draft: Draft;
  example?: Example;
  autoRun?: boolean;
  savedCall?: SavedCall;
}

let visitCount = 0;

/** The part of a visit that survives a reload. Typed arguments may hold secrets, so it is not in the URL. */
function toHistoryState(visit?: Visit) {
  return visit && { draft: visit.draft, exampleTitle: visit.example?.title, savedCall: visit.savedCall };
}

/** Returns the visit of the current history entry, or else the call that the URL prefills. */
function readVisit(server: Server): Visit | undefined {
  const query = new URLSearchParams(location.search);
  const tool = query.get("tool");
  if (!tool) return undefined;
  const state: ReturnType<typeof toHistoryState> = history.state;
  const examples = server.site.apps.flatMap((app) => app.examples);
  return {
    key: ++visitCount,
    draft: state?.draft ?? { tool, text: query.get("args") ?? "{}" },
    example: examples.find((example) => example.tool === tool && example.title === state?.exampleTitle),
    savedCall: state?.savedCall,
  };
}

export function Playground({ server }: { server: Server }) {
  const [settings, setSettings] = useState(() => readSettings(new URLSearchParams(location.search)));
  const [visit, setVisit] = useState(() => readVisit(server));
  const theme = useTheme(settings.theme);

  function buildUrl(draft?: Draft) {
    const query = writeSettings(settings);
    if (draft) query.set("tool", draft.tool);
    return query.size ? `/?${query}` : "/";
  }

  function navigateTo(draft?: Draft, example?: Example) {
    const next = draft && { key: ++visitCount, draft, example, autoRun: Boolean(example) };
    history.pushState(toHistoryState(next), "", buildUrl(draft));
    setVisit(next);
    scrollTo(0, 0);
  }

  const saveVisit = () => history.replaceState(toHistoryState(visit), "", buildUrl(visit?.draft));
  useLayoutEffect(() => {
    if (visit?.savedCall) saveVisit();
  }, [visit?.savedCall]);
  useEffect(() => {
    // Not on every key press: Safari throws when the history changes too often.
    const timer = setTimeout(saveVisit, 300);
    return () => clearTimeout(timer);
  }, [settings, visit]);
  useEffect(() => {
    const restoreVisit = () => setVisit(readVisit(server));
    addEventListener("popstate", restoreVisit);
    return () => removeEventListener("popstate", restoreVisit);
  }, []);

  const runExample = (example: Example) =>
    navigateTo({ tool: example.tool, text: JSON.stringify(example.arguments, null, 2) }, example);
  return (
    <>
      <TopBar site={server.site}>
        <Segmented
          label="Theme"
          value={settings.theme}
          options={[
            { value: "system", label: "Auto" },
            { value: "light", label: "Light" },
            { value: "dark", label: "Dark" },
          ]}
          onChange={(choice) => setSettings({ ...settings, theme: choice })}
        />
      </TopBar>
      {visit ? (
        <Workbench
          key={visit.key}
          {...{ server, settings, theme }}
          draft={visit.draft}
          example={visit.example}
          autoRun={visit.autoRun}
          savedCall={visit.savedCall}
          onSavedCall={(savedCall) => setVisit((current) => current && { ...current, savedCall })}
          onDraft={(draft) => setVisit({ key: visit.key, draft, savedCall: visit.savedCall })}
          onSettings={setSettings}
          onExample={runExample}
          onLeave={() => navigateTo()}
        />
      ) : (
        <Gallery server={server} onExample={runExample} onTool={(tool) => navigateTo({ tool, text: "{}" })} />
      )}
    </>
  );
}
