// Hooks for debouncing and polling.

import { type Inputs, useEffect } from "preact/hooks";

/** A background task. `isCurrent` returns false once its inputs have changed; discard a late response then. */
type Task = (isCurrent: () => boolean) => unknown;

/** Runs `task` once `inputs` have been unchanged for `delayMs`. */
export function useDebounced(task: Task, delayMs: number, inputs: Inputs): void {
  useEffect(() => {
    let isCurrent = true;
    const timer = setTimeout(() => task(() => isCurrent), delayMs);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, inputs);
}

/** The delays between polls, in milliseconds. Each is `growth` times the last. */
export type Backoff = {
  first: number;
  growth: number;
  slowest: number;
  /** Also polls while the card is outside the viewport, to keep the model's context current. */
  offscreen?: boolean;
};

/**
 * Polls `task` with backoff while the card is visible, and restarts when `inputs` change. It is disabled if `backoff`
 * is undefined. `task` must catch its own errors.
 */
export function usePoll(task: Task, backoff: Backoff | undefined, inputs: Inputs): void {
  useEffect(() => {
    if (!backoff) return;
    const { first, growth, slowest, offscreen } = backoff;
    let delayMs = first;
    let timer = setTimeout(poll, delayMs);
    let isInViewport = true;
    let isOverdue = false;
    let isCurrent = true;

    async function poll() {
      isOverdue = document.hidden || !isInViewport;
      if (isOverdue) return;
      await task(() => isCurrent);
      delayMs = Math.min(delayMs * growth, slowest);
      if (isCurrent) timer = setTimeout(poll, delayMs);
    }
    const resume = () => isOverdue && poll();
    const observer = new IntersectionObserver((entries) => {
      isInViewport = entries.at(-1)?.isIntersecting ?? true;
      resume();
    });

    if (!offscreen) observer.observe(document.body);
    document.addEventListener("visibilitychange", resume);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
      observer.disconnect();
      document.removeEventListener("visibilitychange", resume);
    };
  }, [Boolean(backoff), ...inputs]);
}
