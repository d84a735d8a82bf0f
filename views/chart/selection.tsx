import { useEffect, useRef, useState } from "preact/hooks";
import { Button } from "../shared/components.tsx";
import { MessageButton } from "../shared/controls.tsx";
import { count } from "../shared/format.ts";
import { host } from "../shared/host.ts";
import { reveal } from "../shared/reveal.ts";
import type { Plot } from "./marks.ts";
import type { PageQuery } from "./pane-state.ts";
import { Rows } from "./rows.tsx";
import type { Session } from "./session.ts";
import type { Selection } from "./tools.gen.ts";

/** Shows the rows of the selected mark. */
export function SelectionPanel({ session, selection, plot }: { session: Session; selection: Selection; plot?: Plot }) {
  const { chart, select, selectionPage } = session;
  const series = plot?.series[selection.series ?? 0];
  const mark = selection.index === undefined ? undefined : series?.points[selection.index];
  const markLabel =
    mark && [plot?.formatXLabel(mark.xText), plot?.heatmapRows?.[mark.y], series?.label].filter(Boolean).join(" · ");
  const [query, setQuery] = useState<PageQuery>({});
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    // Inline, this would scroll the chat.
    if (selectionPage && host.context.displayMode === "fullscreen")
      section.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <section ref={section} class="selection stack" aria-label="Selection">
      <div ref={reveal} class="row">
        <h2 class="grow">
          {mark ? `${markLabel}: ${plot?.formatY(mark)}` : "Selected row"}{" "}
          {selection.rows !== 1 && <span class="soft small">from {count(selection.rows, "row")}</span>}
        </h2>
        <Button variant="quiet" icon="close" label="Clear the selection" onClick={() => select({})} />
      </div>
      {selection.rows > 0 && (
        <Rows
          session={session}
          paging={{ query, setQuery }}
          firstPage={selectionPage}
          limit={host.expanded ? 10 : 5}
          selectionOnly
        />
      )}
      <div class="row">
        <MessageButton text={`Tell me about my selection in “${chart.title}” (chart ${chart.id}).\n${selection.text}`}>
          Ask about this
        </MessageButton>
      </div>
    </section>
  );
}
