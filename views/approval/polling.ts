import { useState } from "preact/hooks";
import { useDebounced, usePoll } from "../shared/timers.ts";
import type { ToolError } from "../shared/tools.ts";
import type { Approval } from "./tools.gen.ts";

/**
 * Polls an open approval while its card is visible, with a backoff that resets at each change. Returns the error of
 * the last reload if it denied access or was at least the second consecutive failure.
 */
export function useApprovalPolling(
  { open, state, history }: Approval,
  live: boolean,
  reload: () => Promise<unknown>,
): ToolError | undefined {
  const [failure, setFailure] = useState<{ error: ToolError; count: number }>();
  const isPolling = open && live;
  const pollOnce = () =>
    reload().then(
      () => setFailure(undefined),
      (error: ToolError) => setFailure((previous) => ({ error, count: (previous?.count ?? 0) + 1 })),
    );
  const backoff = { first: state === "pending" ? 2000 : 500, growth: 1.2, slowest: 15_000 };
  usePoll(pollOnce, isPolling ? backoff : undefined, [state, history.length, reload]);
  return isPolling && failure && (failure.count > 1 || failure.error.code === "not_found") ? failure.error : undefined;
}

/** Returns true for 1.5 seconds after `revision` changes, so that a press meant for the old revision is ignored. */
export function useRevisionCooldown(revision?: number): boolean {
  const [stableRevision, setStableRevision] = useState(revision);
  useDebounced(() => setStableRevision(revision), 1500, [revision]);
  return stableRevision !== revision;
}
