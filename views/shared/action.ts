import { useState } from "preact/hooks";

export type Action = {
  busy: boolean;
  /** The last run's error message. */
  error?: string;
  run(task: () => Promise<unknown>): Promise<void>;
};

/** Tracks the pending state and the error of the asynchronous tasks that a button starts. */
export function useAction(): Action {
  const [runningCount, setRunningCount] = useState(0);
  const [error, setError] = useState<string>();
  async function run(task: () => Promise<unknown>) {
    setRunningCount((n) => n + 1);
    setError(undefined);
    try {
      await task();
    } catch (cause) {
      setError(cause instanceof Error ? cause.message : String(cause));
    } finally {
      setRunningCount((n) => n - 1);
    }
  }
  return { busy: runningCount > 0, error, run };
}
