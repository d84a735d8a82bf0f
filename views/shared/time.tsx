import { useEffect, useState } from "preact/hooks";
import { formatTime } from "./format.ts";

let hasPainted = false;

/**
 * Returns false until the card's content has been painted once. A frame's first date formatter costs about as much as starting
 * the whole view, so timestamps are rendered after the first paint.
 */
export function usePainted(): boolean {
  const [, rerender] = useState(hasPainted);
  useEffect(() => {
    hasPainted = true;
    rerender(true);
  }, []);
  return hasPainted;
}

/** An instant, in the host's locale and time zone. */
export function Time({ at, format }: { at: string; format?: Intl.DateTimeFormatOptions }) {
  return <time dateTime={at}>{usePainted() ? formatTime(at, format) : "\u00a0"}</time>;
}
