// The state of the card's panes. It survives a switch of pane, and the new snapshot that Refresh creates.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Chart } from "./tools.gen.ts";

export type Pane = "Chart" | "Table" | "SQL";
export type PageQuery = { sort?: string; descending?: boolean; offset?: number };
export type Paging = { query: PageQuery; setQuery(query: PageQuery): void };
export type SqlDraft = { text: string; edited: boolean; set(text: string): void };
export type PaneState = ReturnType<typeof usePaneState>;

export function usePaneState(chart: Chart) {
  const { sql } = chart.drawing;
  const [selectedPane, setPane] = useState<Pane>("Chart");
  const [editedSql, setEditedSql] = useState<string>();
  const text = editedSql ?? sql;
  const draft: SqlDraft = { text, edited: text !== sql, set: (next) => setEditedSql(next === sql ? undefined : next) };

  // A new snapshot shows its result, unless the editor has text that was not run.
  useLayoutEffect(() => {
    if (draft.edited) return;
    setEditedSql(undefined);
    if (selectedPane === "SQL") setPane("Chart");
  }, [chart.id]);

  return { selectedPane, setPane, draft, paging: usePaging(chart) };
}

/** Keeps the sort while its column exists, and the offset while the table has the same rows. */
function usePaging(chart: Chart): Paging {
  const rowSetKey = JSON.stringify([chart.id, chart.from, chart.to]);
  const [saved, setSaved] = useState<{ query: PageQuery; rowSetKey?: string }>({ query: {} });
  const { sort, descending, offset } = saved.query;
  const order = chart.drawing.columns.some(({ name }) => name === sort) ? { sort, descending } : {};
  return {
    query: { ...order, offset: saved.rowSetKey === rowSetKey ? offset : undefined },
    setQuery: (query) => setSaved({ query, rowSetKey }),
  };
}
