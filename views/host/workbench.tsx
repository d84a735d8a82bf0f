import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../shared/components.tsx";
import { type Call, restoreCall, type SavedCall, saveCall, startCall } from "./call.ts";
import { CallForm, type Draft } from "./call-form.tsx";
import { type Example, getErrorMessage, type Server } from "./server.ts";
import type { Settings } from "./settings.ts";
import type { Theme } from "./theme.ts";
import { Turn } from "./turn.tsx";
import "./workbench.css";

interface Props {
  server: Server;
  settings: Settings;
  theme: Theme;
  draft: Draft;
  /** The example that `draft` is, if any. */
  example?: Example;
  /** Whether to call `draft` on mount. */
  autoRun?: boolean;
  /** The call whose card to load on mount. */
  savedCall?: SavedCall;
  onSavedCall(savedCall?: SavedCall): void;
  onDraft(draft: Draft): void;
  onSettings(settings: Settings): void;
  onExample(example: Example): void;
  onLeave(): void;
}

/** Renders the form for a call and, after the call, its card and the model's view of it. */
export function Workbench(props: Props) {
  const { server, draft, example, autoRun, savedCall, onSavedCall, onDraft, onExample, onLeave, ...rest } = props;
  const [turn, setTurn] = useState<{ key: number; call: Call }>();
  const [error, setError] = useState<string>();
  const [editing, setEditing] = useState(!autoRun && !savedCall);
  const heading = useRef<HTMLHeadingElement>(null);

  const submit = () => showCall(() => startCall(server, draft.tool, draft.text));

  function showCall(start: () => Call) {
    try {
      setTurn({ key: (turn?.key ?? 0) + 1, call: start() });
      setError(undefined);
    } catch (cause) {
      setError(getErrorMessage(cause));
      setEditing(true);
    }
  }

  useLayoutEffect(() => {
    heading.current?.focus();
    if (autoRun) submit();
    else if (savedCall) showCall(() => restoreCall(server, savedCall));
  }, []);

  useEffect(() => {
    let current = true;
    if (turn) saveCall(turn.call).then((saved) => current && onSavedCall(saved));
    return () => {
      current = false;
    };
  }, [turn]);

  const app = server.site.apps.find(({ examples }) => examples.some(({ tool }) => tool === draft.tool));
  return (
    <main class="workbench">
      <nav class="row" aria-label="Examples">
        <button type="button" class="chip back row" onClick={onLeave}>
          <Icon name="left" /> All examples
        </button>
        {app?.examples.map((candidate) => (
          <button
            key={candidate.title}
            type="button"
            class="chip"
            aria-current={candidate === example}
            onClick={() => onExample(candidate)}
          >
            {candidate.title}
          </button>
        ))}
      </nav>
      <div>
        <h1 ref={heading} tabIndex={-1}>
          {example?.title ?? "Call a tool"}
        </h1>
        <p class="soft">
          {example?.description ?? "You are in the model’s place. Nothing runs until you make the call."}
        </p>
      </div>
      <details class="call" open={editing} onToggle={(event) => setEditing(event.currentTarget.open)}>
        <summary>
          <span>The model calls</span> <code>{draft.tool}</code> <code class="preview">{draft.text}</code>
        </summary>
        {editing && <CallForm tools={server.tools} {...{ draft, error, onDraft }} onSubmit={submit} />}
      </details>
      {turn && <Turn key={turn.key} call={turn.call} server={server} {...rest} />}
    </main>
  );
}
