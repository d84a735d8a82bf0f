// The user's actions on a chart. The server stores each, and the model's context is updated after each.

import { useRef, useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import type { Card } from "../shared/card.tsx";
import { host } from "../shared/host.ts";
import type { Chart, Page, Tools } from "./tools.gen.ts";

type Adjustment = Pick<Chart, "type" | "grain" | "hidden" | "from" | "to">;
type Target = { row?: number; series?: number; index?: number; values?: (string | null)[] };

export type Session = ReturnType<typeof useSession>;

export function useSession({ data, call, press, show, reload }: Card<Tools, Chart>) {
  const [drawing, other] = [useAction(), useAction()];
  const [failed, setFailed] = useState<"drawing" | "other">();
  const [selectionPage, setSelectionPage] = useState<{ selection?: string; page: Page }>();
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const latest = useRef(data);
  latest.current = data;
  // The hidden series, until the server confirms them.
  const [optimisticHidden, setOptimisticHidden] = useState<string[]>();
  const chart = optimisticHidden ? { ...data, hidden: optimisticHidden } : data;

  /** Runs actions sequentially, so that the server, the card and the model all end in the same state. */
  function enqueueAction(redraws: boolean, work: (current: Chart) => Promise<Chart>, event?: string): Promise<void> {
    const previous = queue.current;
    const done = (redraws ? drawing : other).run(async () => {
      await previous;
      setFailed(redraws ? "drawing" : "other");
      const next = await work(latest.current);
      latest.current = next;
      show(next);
      updateModelContext(next, event);
    });
    queue.current = done;
    return done;
  }

  const sendAdjustment = ({ type, grain, hidden, from, to }: Chart, change: Adjustment) =>
    press("adjust_chart", { type, grain, hidden, from, to, ...change });

  return {
    chart,
    call,
    /** Whether an action that redraws the chart is pending. */
    busy: drawing.busy,
    error: failed === "drawing" ? drawing.error : other.error,
    /** The first page of the selection's rows, if it was made since the card opened. */
    selectionPage: selectionPage?.selection === data.selection?.text ? selectionPage?.page : undefined,

    adjust: (change: Adjustment) => enqueueAction(true, (current) => sendAdjustment(current, change)),

    async hide(name: string, hide: boolean) {
      const hidden = (chart.hidden ?? []).filter((other) => other !== name).concat(hide ? [name] : []);
      setOptimisticHidden(hidden);
      await enqueueAction(false, (current) => sendAdjustment(current, { hidden }));
      setOptimisticHidden((pending) => (pending === hidden ? undefined : pending));
    },

    /** An empty target clears the selection. A row of a large result is identified by its `values`. */
    select: (target: Target) =>
      enqueueAction(Boolean(data.large && !target.values), async (current) => {
        const { selection, page, description } = await press("fetch_details", target);
        setSelectionPage({ selection: selection?.text, page });
        return { ...current, selection, description };
      }),

    rerun: (sql?: string) =>
      enqueueAction(
        true,
        () => press("rerun_chart", { sql }),
        sql ? `The person edited the SQL to:\n${sql}` : "The person refreshed it.",
      ),

    open: (id: string) => enqueueAction(true, () => reload(id), "The person opened another snapshot of it."),

    share: (shared: boolean) => enqueueAction(false, () => press("share_chart", { shared })),

    /** Reports to the model an event that does not change the chart. */
    reportEvent: (event: string) => updateModelContext(latest.current, event),
  };
}

/** Sends the server's whole description after `event`, because each update replaces the previous one. */
function updateModelContext(chart: Chart, event?: string): void {
  host.tellModel(event ? `${event}\n${chart.description}` : chart.description);
}
