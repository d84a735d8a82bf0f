import { useMemo, useState } from "preact/hooks";
import { type Card, mountCard } from "../shared/card.tsx";
import { Button, type IconName, Notes, Notice, Segmented } from "../shared/components.tsx";
import { ExpandButton, Header } from "../shared/controls.tsx";
import { count } from "../shared/format.ts";
import { host } from "../shared/host.ts";
import { Time } from "../shared/time.tsx";
import { Adjust, RangeNote } from "./adjust.tsx";
import "./chart.css";
import "./plot-view.css";
import { Export, Share } from "./export.tsx";
import { Figures } from "./figures.tsx";
import { parsePlot } from "./marks.ts";
import { type Pane, type PaneState, usePaneState } from "./pane-state.ts";
import { PlotView } from "./plot-view.tsx";
import { LiveBadge, Rows } from "./rows.tsx";
import { SelectionPanel } from "./selection.tsx";
import { type Session, useSession } from "./session.ts";
import { Sql } from "./sql.tsx";
import type { Chart, Tools } from "./tools.gen.ts";
import { WarmUp } from "./warm-up.tsx";

type Drawer = "Adjust" | "Export" | "Share";

/** Holds the state that outlives one snapshot. */
function ChartCard(card: Card<Tools, Chart>) {
  const paneState = usePaneState(card.data);
  return <Snapshot key={card.data.id} card={card} paneState={paneState} />;
}

function Snapshot({ card, paneState }: { card: Card<Tools, Chart>; paneState: PaneState }) {
  const { selectedPane, setPane, draft, paging } = paneState;
  const session = useSession(card);
  const { chart } = session;
  const { drawing, selection } = chart;
  const { expanded } = host;
  const plot = useMemo(
    () => (drawing.option ? parsePlot(chart) : undefined),
    [drawing.option, chart.type, JSON.stringify([chart.hidden, drawing.periods, drawing.partial]), host.context.locale],
  );
  const panes: Pane[] = plot ? ["Chart", "Table", "SQL"] : ["Table", "SQL"];
  const pane = panes.includes(selectedPane) ? selectedPane : "Table";
  const [drawer, setDrawer] = useState<Drawer>();
  const adjustable =
    pane === panes[0] &&
    Boolean(drawing.extent || drawing.types.some((type) => type !== "table" && type !== chart.type));

  const renderDrawerButton = (name: Drawer, icon: IconName) => (
    <Button
      variant="quiet"
      icon={icon}
      aria-expanded={drawer === name}
      onClick={() => setDrawer(drawer === name ? undefined : name)}
    >
      <span class="wide-only">{name}</span>
    </Button>
  );
  const toolbar = (
    <div class="stack">
      <div class="row toolbar">
        <Segmented
          label="Show"
          options={panes.map((value) => ({ value, label: value }))}
          value={pane}
          onChange={setPane}
        />
        <span class="grow" />
        {adjustable && !expanded && renderDrawerButton("Adjust", "sliders")}
        {renderDrawerButton("Export", "download")}
        {drawing.can_share && renderDrawerButton("Share", "people")}
      </div>
      {drawer === "Export" && <Export session={session} plot={plot} />}
      {drawer === "Share" && <Share session={session} />}
      {adjustable && (expanded || drawer === "Adjust") && <Adjust session={session} onDraw={() => setPane("Chart")} />}
    </div>
  );

  return (
    <>
      <Heading session={session} />
      {expanded && toolbar}
      {pane !== "SQL" && <RangeNote session={session} />}
      {pane === "Chart" &&
        plot &&
        (plot.shape === "figure" ? <Figures plot={plot} /> : <PlotView session={session} plot={plot} />)}
      {pane === "Table" && chart.rows === 0 && <p class="empty soft">The query returned no rows.</p>}
      {pane === "Table" && chart.rows > 0 && (
        <Rows
          key={`${chart.from} ${chart.to}`}
          session={session}
          paging={paging}
          firstPage={drawing.first_page}
          limit={expanded ? 50 : 10}
        />
      )}
      {pane === "SQL" ? <Sql session={session} draft={draft} /> : <Notes notes={chart.notes} />}
      <Notice tone="danger">{session.error}</Notice>
      {!expanded && toolbar}
      {selection && pane !== "SQL" && (
        <SelectionPanel key={selection.text} session={session} selection={selection} plot={plot} />
      )}
    </>
  );
}

function Heading({ session: { chart, busy, rerun, open } }: { session: Session }) {
  const { newer, previous } = chart;
  const hasInstants = chart.drawing.columns.some(({ kind }) => kind === "instant");
  const detail = (
    <>
      {chart.live && <LiveBadge />} {count(chart.rows, "row")} · as of <Time at={chart.ran_at} />
      {hasInstants && ` · times in ${chart.time_zone}`}
      {chart.shared && " · shared"}
    </>
  );
  return (
    <>
      <Header title={chart.title} detail={detail}>
        {previous && (
          <Button variant="quiet" icon="left" label="Earlier snapshot" busy={busy} onClick={() => open(previous)} />
        )}
        <Button variant="quiet" icon="refresh" label="Refresh" busy={busy} onClick={() => rerun()} />
        <ExpandButton />
      </Header>
      {newer && (
        <div class="row small range">
          <span>
            {newer.edited ? "Edited" : "Refreshed"} <Time at={newer.ran_at} />
          </span>
          <Button variant="quiet" icon="right" busy={busy} onClick={() => open(newer.id)}>
            Show newer
          </Button>
        </div>
      )}
    </>
  );
}

mountCard<Tools, Chart>("chart", ChartCard, <WarmUp of={ChartCard} />);
