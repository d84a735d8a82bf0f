import { Icon, Notice } from "../shared/components.tsx";
import { CopyButton, LinkButton } from "../shared/controls.tsx";
import { count } from "../shared/format.ts";
import { host } from "../shared/host.ts";
import { stateStyles } from "./states.ts";
import type { Approval } from "./tools.gen.ts";

/** Renders the level, the votes and who acts next. */
export function ReviewStatus({ approval }: { approval: Approval }) {
  const { review, can, requester, viewer, url } = approval;
  if (!review) {
    return (
      <header class="row">
        <b>Confirmation</b>
        <span class="soft small">Only {viewer === requester ? "you" : requester} can decide.</span>
      </header>
    );
  }
  const voters = review.approved_by.map((email) => (email === viewer ? "you" : email));
  return (
    <header class="row">
      <div class="grow review-status">
        <p class="row">
          <Icon name="people" />
          <b>
            Review: {voters.length} of {count(review.needed, "approval")}
          </b>
          {voters.length > 0 && <span class="soft small">from {voters.join(", ")}</span>}
        </p>
        <p class="soft small">{describeNextActor(approval)}</p>
      </div>
      {can.in_browser || host.inChat ? (
        <LinkButton url={url}>{can.in_browser ? "Open the page to decide" : "Open the page"}</LinkButton>
      ) : (
        viewer === requester && voters.length < review.needed && <CopyButton text={url}>Copy the link</CopyButton>
      )}
    </header>
  );
}

function describeNextActor({ review, can, requester, viewer }: Approval): string {
  const browserHint = can.in_browser ? " A chat cannot do that: it takes the signed-in page." : "";
  if (review?.awaits_acceptance) {
    return viewer === requester
      ? `An approver made edits, which need your acceptance.${browserHint}`
      : `The edits wait for ${requester} to accept them.`;
  }
  if (viewer === requester) return "Approvers other than you decide, on this request’s page.";
  return can.approve || can.in_browser
    ? `You can approve or reject this.${browserHint}`
    : "Waiting for other approvers.";
}

/** Renders how a held action ended or why it did not run. For an approval without an action, says that nothing runs. */
export function Outcome({ approval: { app, state, outcome } }: { approval: Approval }) {
  if (!app && state === "approved") {
    return <p class="soft small">Porthole has recorded this approval. It will not run anything itself.</p>;
  }
  if (!outcome) return null;
  return (
    <Notice tone={stateStyles[state].tone}>
      {outcome.summary}
      {state === "unknown" && <p>The server will not run it again.</p>}
    </Notice>
  );
}
