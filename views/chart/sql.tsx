import { Button, TextArea } from "../shared/components.tsx";
import { CopyButton } from "../shared/controls.tsx";
import { formatTime } from "../shared/format.ts";
import { host } from "../shared/host.ts";
import type { SqlDraft } from "./pane-state.ts";
import type { Session } from "./session.ts";

/** The query and where it ran. An expanded card can edit it, which makes a new snapshot. */
export function Sql({ session, draft }: { session: Session; draft: SqlDraft }) {
  const { chart, busy, rerun } = session;
  const { sql } = chart.drawing;
  const run = () => busy || rerun(draft.edited ? draft.text : undefined);
  return (
    <div class="stack">
      {host.expanded ? (
        <TextArea
          mono
          aria-label="SQL"
          value={draft.text}
          onChange={draft.set}
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run()}
        />
      ) : (
        <pre class="sql">{sql}</pre>
      )}
      <p class="soft small">
        Ran on {chart.source} at {formatTime(chart.ran_at, { dateStyle: "medium", timeStyle: "long" })}, with the time
        zone set to {chart.time_zone}.
      </p>
      <div class="row">
        {host.expanded ? (
          <Button variant="primary" busy={busy || !draft.text.trim()} onClick={run}>
            Run
          </Button>
        ) : (
          <Button variant="quiet" icon="edit" onClick={() => host.setExpanded(true)}>
            Edit
          </Button>
        )}
        {host.expanded && draft.edited && <Button onClick={() => draft.set(sql)}>Undo changes</Button>}
        <CopyButton text={host.expanded ? draft.text : sql}>Copy</CopyButton>
      </div>
    </div>
  );
}
