import type { CallToolResult } from "@modelcontextprotocol/client";
import { Badge, Button } from "../shared/components.tsx";
import type { Activity } from "./bridge.ts";
import { getResultText } from "./server.ts";
import "./inspector.css";

export type Entry = Activity & { id: number };

/** Bounds the log of a card that polls. */
const maxEntriesPerKind = 100;

/** Returns `entries` with `activity` appended. A context update replaces the previous one, as it does for the model. */
export function appendActivity(entries: Entry[], activity: Activity): Entry[] {
  const sameKind = entries.filter(({ kind }) => kind === activity.kind);
  const evicted = sameKind.at(activity.kind === "context" ? -1 : -maxEntriesPerKind);
  return [...entries.filter((entry) => entry !== evicted), { ...activity, id: (entries.at(-1)?.id ?? 0) + 1 }];
}

const formatJSON = (value: unknown) => JSON.stringify(value, null, 2);

interface Props {
  outcome?: CallToolResult | "cancelled";
  entries: Entry[];
  hasCard: boolean;
  onCancel(): void;
}

export function Inspector({ outcome, entries, hasCard, onCancel }: Props) {
  const requests = entries.filter(({ kind }) => kind !== "context" && kind !== "message");
  return (
    <div class="inspector">
      <section aria-labelledby="model-heading">
        <h2 id="model-heading">What the model sees</h2>
        <div class="row">
          <h3>Result</h3>
          <span role="status" class="grow">
            <Status outcome={outcome} />
          </span>
          {!outcome && <Button onClick={onCancel}>Cancel call</Button>}
        </div>
        {typeof outcome === "object" && <Result result={outcome} />}
        {hasCard && (
          <>
            <h3>Context from the card</h3>
            <ActivityLog
              entries={entries}
              kind="context"
              emptyText="Nothing yet. Use the card, and what it reports appears here."
            />
            <h3>Messages</h3>
            <ActivityLog entries={entries} kind="message" emptyText="None. A message starts a new turn." />
          </>
        )}
      </section>
      {hasCard && (
        <section aria-labelledby="card-heading">
          <h2 id="card-heading">What the card asked for</h2>
          {requests.length === 0 && <p>Nothing yet. A card’s own calls take no model turn.</p>}
          <ol class="requests">
            {requests.map((entry) => (
              <Request key={entry.id} entry={entry} />
            ))}
          </ol>
        </section>
      )}
    </div>
  );
}

function Status({ outcome }: Pick<Props, "outcome">) {
  if (!outcome) return <Badge tone="info">Running</Badge>;
  if (outcome === "cancelled") return <Badge tone="warning">Cancelled</Badge>;
  return outcome.isError ? <Badge tone="danger">Error</Badge> : <Badge tone="success">Done</Badge>;
}

/** Scrollable text, which must be focusable for keyboard users. */
function ScrollableText({ text, kind }: { text: string; kind?: Activity["kind"] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region needs focus.
    <pre tabIndex={0} data-activity={kind}>
      {text}
    </pre>
  );
}

function Result({ result }: { result: CallToolResult }) {
  return (
    <>
      <ScrollableText text={getResultText(result)} />
      {result.structuredContent !== undefined && (
        <details>
          <summary>
            <code>structuredContent</code>
          </summary>
          <ScrollableText text={formatJSON(result.structuredContent)} />
        </details>
      )}
    </>
  );
}

function ActivityLog({ entries, kind, emptyText }: { entries: Entry[]; kind: Activity["kind"]; emptyText: string }) {
  const matching = entries.filter((entry) => entry.kind === kind);
  return (
    <div role="log" class="activity-log">
      {matching.length === 0 && <p>{emptyText}</p>}
      {matching.map(({ id, text, detail }) => (
        <ScrollableText key={id} kind={kind} text={[text, formatJSON(detail)].filter(Boolean).join("\n")} />
      ))}
    </div>
  );
}

function Request({ entry: { kind, text, detail, failed } }: { entry: Entry }) {
  const line = (
    <>
      <span class="kind">{kind}</span> <code data-activity={kind}>{text}</code>{" "}
      {failed && <Badge tone="danger">Failed</Badge>}
    </>
  );
  if (detail === undefined) return <li>{line}</li>;
  return (
    <li>
      <details>
        <summary>{line}</summary>
        <ScrollableText text={formatJSON(detail)} />
      </details>
    </li>
  );
}
