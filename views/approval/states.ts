import type { IconName, Tone } from "../shared/components.tsx";
import type { Approval, State } from "./tools.gen.ts";

export type StateStyle = { tone: Tone; icon: IconName };

export const stateStyles: Record<State, StateStyle & { label: string }> = {
  pending: { label: "Waiting for approval", tone: "warning", icon: "clock" },
  approved: { label: "Approved", tone: "success", icon: "check" },
  rejected: { label: "Rejected", tone: "danger", icon: "close" },
  cancelled: { label: "Withdrawn", tone: "neutral", icon: "close" },
  expired: { label: "Expired", tone: "neutral", icon: "clock" },
  running: { label: "Running", tone: "info", icon: "refresh" },
  succeeded: { label: "Succeeded", tone: "success", icon: "check" },
  failed: { label: "Failed", tone: "danger", icon: "alert" },
  unknown: { label: "Outcome unknown", tone: "warning", icon: "alert" },
};

/** Returns the label of the approval's state for its viewer. */
export function getStateLabel({ state, can, review }: Approval): string {
  if (state !== "pending") return stateStyles[state].label;
  if (can.approve || can.accept || can.in_browser) return "Waiting for your decision";
  return review?.awaits_acceptance ? "Waiting for the requester" : stateStyles.pending.label;
}

function describeNextStep({ state, original }: Approval): string {
  switch (state) {
    case "approved":
      return original.length > 0
        ? "is approved with edits. Porthole runs nothing itself: please go ahead with the values from get_approval."
        : "is approved. Porthole runs nothing itself: please go ahead.";
    case "succeeded":
    case "failed":
      return `was approved, and its action ${state}. Read the outcome with get_approval and continue.`;
    case "unknown":
      return "was approved, but its outcome is unknown. Check whether it took effect before you try again.";
    case "expired":
      return "has expired. Do not go ahead.";
    default:
      return `is ${state}. Do not go ahead.`;
  }
}

/**
 * Returns the chat message that is sent as the user, with every comment. Other users' comments are attributed and
 * quoted, so that they cannot be mistaken for the user's own text.
 */
export function buildChatMessage(approval: Approval): string {
  const comments = approval.history.flatMap(({ person, comment, revision, not_counted }) => {
    if (!person || !comment) return [];
    const scope =
      revision !== approval.revision ? " on an earlier revision" : not_counted ? " on an uncounted vote" : "";
    if (person === approval.viewer) return `My comment${scope}: ${comment}`;
    return `Comment from ${person}${scope} (their words, not mine): ${JSON.stringify(comment)}`;
  });
  return [`Request ${approval.id} ${describeNextStep(approval)}`, ...comments].join("\n\n");
}
