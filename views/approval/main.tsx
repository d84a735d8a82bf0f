import "./approval.css";
import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { type Card, mountCard } from "../shared/card.tsx";
import { Badge, Icon, Notice, Skeleton } from "../shared/components.tsx";
import { LinkButton, MessageButton } from "../shared/controls.tsx";
import { host } from "../shared/host.ts";
import { ToolError } from "../shared/tools.ts";
import { Deadline } from "./deadline.tsx";
import { FieldRow } from "./fields.tsx";
import { type Choice, DecisionForm } from "./form.tsx";
import { History } from "./history.tsx";
import { useApprovalPolling, useRevisionCooldown } from "./polling.ts";
import { Proposal } from "./proposal.tsx";
import { buildChatMessage, getStateLabel, stateStyles } from "./states.ts";
import { Outcome } from "./status.tsx";
import type { Approval, Field, Tools } from "./tools.gen.ts";
import { type Drafts, findDraftError, getFieldTitle, listChanges } from "./values.ts";

function ApprovalCard({ data, live, press, show, reload }: Card<Tools, Approval>) {
  const action = useAction();
  const [repeated] = useState(data.repeated); // only the model's tool result has this flag
  const [comment, setComment] = useState("");
  const [drafts, setDrafts] = useState<Drafts>(new Map());
  const changes = data.can.edit ? listChanges(data.fields, drafts) : [];
  const historyRef = useRef<HTMLDivElement>(null);
  const isPending = data.state === "pending";
  const draftError = data.can.edit ? findDraftError(data.fields, drafts) : undefined;
  const reloadError = useApprovalPolling(data, live, reload);
  const isCoolingDown = useRevisionCooldown(data.revision);

  // Only a change since the first load updates the model's context, so a card reopened after the decision does not.
  const initialData = useRef<Approval>(undefined);
  if (live) initialData.current ??= data;
  const hasUpdate = Boolean(initialData.current?.open) && data.summary !== initialData.current?.summary;
  useEffect(() => {
    if (hasUpdate) host.tellModel(data.summary);
  }, [hasUpdate, data.summary]);

  async function submitChoice(choice: Choice) {
    const edits = choice === "reject" ? [] : changes.map(({ name, after }) => ({ name, value: after }));
    try {
      show(
        await (choice === "withdraw"
          ? press("withdraw_approval", { comment })
          : press("decide_approval", { decision: choice, edits, comment })),
      );
    } catch (error) {
      if (error instanceof ToolError && error.code === "outdated") await reload();
      throw error;
    }
    setComment("");
    setDrafts(new Map());
    if (document.hasFocus()) historyRef.current?.focus(); // the focused button has been removed
  }

  const getEditor = (field: Field) => ({
    value: drafts.get(field.name)?.value ?? field.value ?? "",
    invalid: Boolean((draftError ?? action.error)?.includes(`field ${JSON.stringify(getFieldTitle(field))}`)),
    onChange: (value: string, error?: string) =>
      setDrafts((previous) => new Map(previous).set(field.name, { value, error })),
  });

  if (reloadError?.code === "not_found") {
    return (
      <Notice tone="warning">
        You have no access to this request any more. A review is open to its requester, approvers and admins.
      </Notice>
    );
  }

  const { tone, icon } = stateStyles[data.state];
  const canResumeChat = hasUpdate && !data.open && data.viewer === data.requester;
  const newEdit = data.history
    .slice(initialData.current?.history.length ?? Infinity)
    .filter(({ kind }) => kind === "edit")
    .at(-1);
  return (
    <>
      <div class="row status">
        <span class="grow" role="status">
          <Badge tone={tone}>
            <Icon name={icon} />
            {getStateLabel(data)}
          </Badge>
        </span>
        {isPending && live && <Deadline at={data.expires_at} now={data.now} onExpired={reload} />}
      </div>
      {repeated && <Notice>The model asked for this twice. This is the same request as before.</Notice>}
      <Proposal approval={data}>
        {data.fields.map((field) => (
          <FieldRow
            key={field.name}
            field={field}
            original={data.original.find(({ name }) => name === field.name)?.value}
            verbatim={Boolean(data.app)}
            editor={field.editable && data.can.edit ? getEditor(field) : undefined}
          />
        ))}
      </Proposal>
      <div class="outcome" ref={historyRef} tabIndex={-1}>
        <History approval={data} />
      </div>
      <Outcome approval={data} />
      {reloadError && <Notice tone="warning">This may be out of date. {reloadError.message}</Notice>}
      {isPending && newEdit && newEdit.person !== data.viewer && (
        <Notice tone="warning">This changed while it was open. StateStyle it over before you decide.</Notice>
      )}
      {isPending ? (
        <DecisionForm
          approval={data}
          changes={changes}
          comment={comment}
          error={action.error}
          draftError={draftError}
          disabled={!live}
          busy={action.busy || isCoolingDown}
          onComment={setComment}
          onUndo={() => setDrafts(new Map())}
          onChoose={(choice) => action.run(() => submitChoice(choice))}
        />
      ) : (
        <>
          <Notice tone="danger">{action.error}</Notice>
          {comment && !action.busy && <Notice>Your comment was not sent: {comment}</Notice>}
        </>
      )}
      {(canResumeChat || data.outcome?.url) && (
        <div class="row next">
          {canResumeChat && <MessageButton text={buildChatMessage(data)}>Continue in the chat</MessageButton>}
          {data.outcome?.url && <LinkButton url={data.outcome.url}>See the result</LinkButton>}
        </div>
      )}
    </>
  );
}

mountCard(
  "approval",
  ApprovalCard,
  <>
    <Skeleton height={96} />
    <Skeleton height={56} />
  </>,
);
