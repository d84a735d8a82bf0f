// The server lays a body out in rows of equal height. The card holds one window of them.

import { useEffect, useRef, useState } from "preact/hooks";
import type { ExplorerCard } from "./bytes.ts";
import type { RowsInput, Window } from "./tools.gen.ts";

/** Everything that decides what the rows are, as opposed to which are visible. */
export type Layout = Omit<RowsInput, "id" | "from" | "count">;

export type Rows = {
  window?: Window;
  /** The number of the window's first row. */
  from: number;
  /** Whether the window is of the present layout. Until it is, the old one stays visible. */
  fresh: boolean;
  error?: string;
  retry(): void;
};

const windowRows = 120;
const prefetchRows = 10;

/** Keeps rows `first` to `first + count` loaded, with one call in flight at a time. */
export function useRows(card: ExplorerCard, layout: Layout, first: number, count: number, initialRows?: Window): Rows {
  const key = JSON.stringify(layout);
  const [loaded, setLoaded] = useState({ key: "", from: 0, window: initialRows });
  const [failure, setFailure] = useState<{ key: string; message: string }>();
  const isInFlight = useRef(false);
  const { from, window } = loaded;
  const fresh = loaded.key === key;
  const error = failure?.key === key ? failure.message : undefined;

  useEffect(() => {
    const end = Math.min(first + count + prefetchRows, window?.total ?? 0);
    const isCovered = fresh && from <= Math.max(0, first - prefetchRows) && from + windowRows >= end;
    if (isCovered || error || isInFlight.current || layout.columns === 0) return;
    isInFlight.current = true;
    const start = Math.max(0, first - Math.floor((windowRows - count) / 2));
    card
      .call("read_rows", { ...layout, id: card.data.id, from: start, count: windowRows })
      .finally(() => {
        isInFlight.current = false;
      })
      .then(
        (result) => setLoaded({ key, from: start, window: result.window }),
        (cause) => setFailure({ key, message: cause.message }),
      );
  });

  return { window, from, fresh, error, retry: () => setFailure(undefined) };
}
