import { useEffect, useRef } from "preact/hooks";
import { mountCard } from "../../shared/card.tsx";
import { Notice, Skeleton } from "../../shared/components.tsx";
import { Header } from "../../shared/controls.tsx";
import { count } from "../../shared/format.ts";
import { host } from "../../shared/host.ts";
import { usePoll } from "../../shared/timers.ts";
import type { Import } from "../tools.gen.ts";
import { Choose } from "./choose.tsx";
import { ChartButton, Done } from "./done.tsx";
import { Preview } from "./preview.tsx";
import { Interrupted, Progress } from "./progress.tsx";
import { type ImportCard, type Session, useSession } from "./session.ts";
import { Footer } from "./tables.tsx";
import "./import.css";

function getStage({ state, problem, importing }: Import, { activity }: Session) {
  if (activity && activity !== "checking") return activity;
  if (importing) return "importing";
  if (state === "uploading") return problem || activity ? "preview" : "interrupted";
  return state;
}

function ImportView(card: ImportCard) {
  const { data, live, reload } = card;
  const session = useSession(card);
  const stage = getStage(data, session);
  const reportDeleted = useModelReport(card);
  const root = useRestoreFocus(stage);

  // Poll for changes made elsewhere: before a reload, or in another window.
  const shouldPoll = live && !session.activity && (data.state === "uploading" || data.state === "preview");
  usePoll(() => reload().catch(() => {}), shouldPoll ? { first: 1500, growth: 1.3, slowest: 60_000 } : undefined, [
    stage,
  ]);

  function content() {
    switch (stage) {
      case "uploading":
      case "reading":
      case "importing":
      case "cancelling":
        return <Progress card={card} session={session} step={stage} />;
      case "interrupted":
        return <Interrupted card={card} session={session} />;
      case "preview":
        return <Preview key={data.file?.upload} card={card} session={session} />;
      case "done":
        return (
          <>
            <Done data={data} />
            <Footer card={card} onDeleted={reportDeleted}>
              {!data.since && <ChartButton table={data.table} />}
            </Footer>
          </>
        );
      default:
        return (
          <>
            <Header title="Import data" detail={data.team && "The team sees nothing until you press Import."} />
            {stage === "cancelled" && <Notice>Cancelled. Nothing was imported.</Notice>}
            {stage === "expired" && <Notice>The file waited too long and was removed. Nothing was imported.</Notice>}
            <Choose limit={data.limits.file} disabled={!live} onFile={session.choose} />
            <Notice tone="danger">{session.error}</Notice>
            <Footer card={card} onDeleted={reportDeleted} />
          </>
        );
    }
  }

  return (
    <div ref={root} class="stack import" tabIndex={-1}>
      <p class="unseen" role="status">
        {announcements[stage]}
      </p>
      {content()}
    </div>
  );
}

const announcements: Record<string, string> = {
  uploading: "The upload has begun.",
  reading: "The upload is complete.",
  preview: "The file has been read.",
  importing: "The import has begun.",
  done: "The import is complete.",
};

/** Restores focus after a stage change, which removes the focused button. */
function useRestoreFocus(stage: string) {
  const root = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body) root.current?.focus({ preventScroll: true });
  }, [stage]);
  return root;
}

/** Tells the model the import's outcome, without any value from the file. Returns a callback for deletions. */
function useModelReport({ data, live, reload }: ImportCard) {
  const deleted = useRef<string[]>([]).current;
  const { state, since, table, rows = 0, columns = [] } = data;
  function reportOutcome() {
    const messages = deleted.map((name) => `The person deleted the imported table ${name}.`);
    if (state === "cancelled") messages.push("The person cancelled the import. No table was made.");
    if (since) messages.push(`The table ${table} was imported, and has since been ${since}.`);
    else if (state === "done") {
      messages.push(`The table ${table} was imported, with ${count(rows, "row")}. Columns: ${columns.join(", ")}.`);
    }
    if (messages.length > 0) host.tellModel(messages.join("\n"));
  }
  useEffect(() => void (live && reportOutcome()), [state, since, live]);
  return (name: string) => {
    deleted.push(name);
    reportOutcome();
    reload().catch(() => {});
  };
}

mountCard("import", ImportView, <Skeleton height={160} />);
