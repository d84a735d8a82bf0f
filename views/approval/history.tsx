import { Icon } from "../shared/components.tsx";
import { Time } from "../shared/time.tsx";
import { ChangeList } from "./diff.tsx";
import { type StateStyle, stateStyles } from "./states.ts";
import type { Approval, EventKind } from "./tools.gen.ts";

const eventLabels: Record<EventKind, { verb: string; style: StateStyle; actor?: string }> = {
  request: { verb: "asked", style: { tone: "neutral", icon: "chat" } },
  edit: { verb: "edited this", style: { tone: "info", icon: "edit" } },
  accept: { verb: "accepted the edits", style: stateStyles.approved },
  approve: { verb: "approved this", style: stateStyles.approved },
  reject: { verb: "rejected this", style: stateStyles.rejected },
  cancel: { verb: "withdrew this", style: stateStyles.cancelled },
  recount: { verb: "suffice again, as a voter is an approver again", style: stateStyles.approved, actor: "The votes" },
  expire: { verb: "decided in time", style: stateStyles.expired, actor: "Nobody" },
  start: { verb: "started the action", style: stateStyles.running },
  succeed: { verb: "succeeded", style: stateStyles.succeeded, actor: "The action" },
  fail: { verb: "failed", style: stateStyles.failed, actor: "The action" },
  lose: { verb: "is unknown", style: stateStyles.unknown, actor: "The outcome" },
};

const actionExpiredLabel: typeof eventLabels.expire = { verb: "did not run this in time", style: stateStyles.expired };

export function History({ approval: { history, viewer, fields, revision, outcome } }: { approval: Approval }) {
  return (
    <ol class="history" aria-label="History">
      {history.map((entry, i) => {
        const isActionExpired = entry.kind === "expire" && outcome;
        const {
          verb,
          style,
          actor: serverActor = "The server",
        } = isActionExpired ? actionExpiredLabel : eventLabels[entry.kind];
        const isViewer = entry.person === viewer;
        const actor = entry.by_model ? "The model" : isViewer ? "You" : (entry.person ?? serverActor);
        return (
          <li key={i}>
            <span class={`dot tone-${style.tone}`}>
              <Icon name={style.icon} />
            </span>
            <div class="grow">
              <p class="line">
                <span class="soft">
                  <b>{actor}</b> {verb}
                  {entry.by_model && ` on ${isViewer ? "your" : `${entry.person}’s`} behalf`}
                  {entry.client && ` through ${entry.client}`}
                  {entry.not_counted &&
                    (entry.revision === revision
                      ? " (not counted: lost the approver role)"
                      : " (cleared by a later edit)")}
                </span>
                <span class="soft small">
                  <Time at={entry.at} />
                </span>
              </p>
              {entry.changes && <ChangeList changes={entry.changes} fields={fields} />}
              {entry.comment && entry.comment !== outcome?.summary && (
                <p class="comment" dir="auto">
                  {entry.comment}
                </p>
              )}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
