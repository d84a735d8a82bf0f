import { Button, Notice, TextArea } from "../shared/components.tsx";
import { count } from "../shared/format.ts";
import { ChangeList } from "./diff.tsx";
import { ReviewStatus } from "./status.tsx";
import type { Approval, Change, Decision } from "./tools.gen.ts";
import { splitJSONChanges } from "./values.ts";

export type Choice = Decision | "withdraw";

/** The server's limit. The input has no maxLength, which would silently truncate pasted text. */
const maxCommentChars = 2000;

export function DecisionForm(props: {
  approval: Approval;
  /** The user's unsent edits. */
  changes: Change[];
  comment: string;
  error?: string;
  /** Set while an edit is invalid, which blocks every choice that would send it. */
  draftError?: string;
  disabled: boolean;
  busy: boolean;
  onComment: (comment: string) => void;
  onUndo: () => void;
  onChoose: (choice: Choice) => void;
}) {
  const { approval, changes, comment } = props;
  const { can } = approval;
  const hasEdits = changes.length > 0;
  const excessChars = [...comment].length - maxCommentChars;
  const getButtonProps = (choice: Choice) => ({
    disabled:
      props.disabled || excessChars > 0 || (Boolean(props.draftError) && (choice === "approve" || choice === "edit")),
    busy: props.busy,
    onClick: () => props.onChoose(choice),
  });
  return (
    <section class="decision" aria-label="Your decision">
      <ReviewStatus approval={approval} />
      {(can.approve || can.reject || can.accept || can.edit || can.withdraw) && (
        <div class="stack">
          {hasEdits && (
            <div>
              <div class="row">
                <b class="grow">Your edits</b>
                <Button variant="quiet" onClick={props.onUndo}>
                  Undo
                </Button>
              </div>
              <ChangeList changes={splitJSONChanges(approval.fields, changes)} fields={approval.fields} />
              {approval.review && <p class="soft small">{describeEditEffect(approval)}</p>}
            </div>
          )}
          <TextArea
            aria-label="Comment"
            aria-invalid={excessChars > 0}
            placeholder={can.reject ? "Leave a comment, or a reason for rejecting" : "Leave a comment (optional)"}
            value={comment}
            onChange={props.onComment}
          />
          {excessChars > 0 && (
            <p class="small urgent" role="alert">
              The comment is {count(excessChars, "character")} too long.
            </p>
          )}
          <Notice tone="danger">{props.draftError ?? props.error}</Notice>
          <div class="row choices">
            {can.approve && (
              <Button variant="primary" icon="check" {...getButtonProps("approve")}>
                {hasEdits ? "Approve with edits" : "Approve"}
              </Button>
            )}
            {can.accept && !hasEdits && (
              <Button variant="primary" icon="check" {...getButtonProps("accept")}>
                Accept edits
              </Button>
            )}
            {hasEdits && !can.approve && (
              <Button variant="primary" icon="edit" {...getButtonProps("edit")}>
                Save edits
              </Button>
            )}
            {can.reject && (
              <Button variant="danger" {...getButtonProps("reject")}>
                Reject
              </Button>
            )}
            {can.withdraw && (
              <Button variant="quiet" {...getButtonProps("withdraw")}>
                Withdraw
              </Button>
            )}
          </div>
        </div>
      )}
    </section>
  );
}

function describeEditEffect({ requester, viewer }: Approval): string {
  return `Edits clear earlier approvals${viewer === requester ? "" : `, and ${requester} must accept them`}.`;
}
