// The controls that change the plot: its type, its time grain and its range.

import { useState } from "preact/hooks";
import { Button, Icon, Segmented } from "../shared/components.tsx";
import { host } from "../shared/host.ts";
import { reveal } from "../shared/reveal.ts";
import type { Session } from "./session.ts";
import type { ChartType } from "./tools.gen.ts";
import { humanize } from "./values.ts";
import { describeRange, fullRange, getExtent, getPresets, isTimeline, scaleRange } from "./zoom.ts";

const icons: Record<ChartType, string> = {
  line: "m2 12 4-5.5 3.5 3L14 4",
  area: "M2 13.5V10l4-5 3.5 3L14 3.5v10Z",
  bar: "M3.5 13.5V8M8 13.5v-11M12.5 13.5v-8",
  stacked_bar: "M2.5 13.5v-8h4v8ZM2.5 10h4M9.5 13.5v-11h4v11ZM9.5 8h4",
  horizontal_bar: "M2.5 3.5h11M2.5 8h7.5M2.5 12.5h4",
  scatter: "M2.5 2.5v11h11M6 10h.1M8 6.5h.1M11 9h.1M12.5 4h.1",
  pie: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM8 2v6l4.5 4",
  histogram: "M2 13.5V9h4V3h4v4h4v6.5ZM6 9v4.5M10 7v6.5",
  heatmap: "M2.5 2.5h11v11h-11ZM6.2 2.5v11M9.8 2.5v11M2.5 6.2h11M2.5 9.8h11",
  figure: "M6.5 2.5l-1.5 11M11 2.5l-1.5 11M3 6h10.5M2.5 10H13",
  table: "M2.5 3h11v10h-11ZM2.5 6.5h11M6.5 6.5V13",
};

const capitalize = (name: string) => name.charAt(0).toUpperCase() + humanize(name.slice(1));

export function Adjust({ session, onDraw }: { session: Session; onDraw(): void }) {
  const { chart, adjust } = session;
  const { types, grains, extent } = chart.drawing;
  const plotTypes = types.filter((type) => type !== "table"); // the table has its own pane
  const label = (type: ChartType) => (
    <span class="type" title={capitalize(type)}>
      <Icon path={icons[type]} />
      <span class={type === chart.type ? "" : "unseen"}>{capitalize(type)}</span>
    </span>
  );
  return (
    <div ref={host.expanded ? undefined : reveal} class="row controls small">
      {plotTypes.some((type) => type !== chart.type) && (
        <Segmented
          label="Type"
          options={plotTypes.map((value) => ({ value, label: label(value) }))}
          value={chart.type ?? "table"}
          onChange={(type) => adjust({ type }).then(onDraw)}
        />
      )}
      {grains.length > 0 && (
        <Segmented
          label="Time grain"
          options={grains.map((value) => ({ value, label: capitalize(value) }))}
          value={chart.grain as (typeof grains)[number]}
          onChange={(grain) => adjust({ grain })}
        />
      )}
      {extent && Boolean(chart.drawing.option) && <Ranges session={session} />}
    </div>
  );
}

function Ranges({ session }: { session: Session }) {
  const { chart, adjust } = session;
  const hasRange = Boolean(chart.from || chart.to);
  const presets = getPresets(chart)
    .slice(-3)
    .map(({ name, range }, index) => ({ value: name, label: index ? name : `Last ${name}`, range }))
    .concat({ value: "All", label: "All", range: fullRange });
  const current = presets.find(({ range }) => range.from === chart.from && range.to === chart.to);
  return (
    <>
      {presets.length > 1 && (
        <Segmented
          label="Range"
          options={presets}
          value={current?.value ?? ""}
          onChange={(name) => adjust(presets.find(({ value }) => value === name)?.range ?? fullRange)}
        />
      )}
      <div class="row zoom">
        <Button variant="quiet" icon="zoomIn" label="Zoom in" onClick={() => adjust(scaleRange(chart, 1 / 2))} />
        <Button
          variant="quiet"
          icon="zoomOut"
          label="Zoom out"
          busy={!hasRange}
          onClick={() => adjust(scaleRange(chart, 2))}
        />
      </div>
      {host.expanded && isTimeline(chart) && <Dates key={`${chart.from} ${chart.to}`} session={session} />}
    </>
  );
}

/** Only for an expanded card, as a date field opens a popover. */
function Dates({ session: { chart, adjust } }: { session: Session }) {
  const [first, last] = getExtent(chart);
  const initialDates = { from: (chart.from ?? first).slice(0, 10), to: (chart.to ?? last).slice(0, 10) };
  const [dates, setDates] = useState(initialDates);
  // An unedited field keeps its bound, which may be open or have a time of day.
  const getBound = (end: "from" | "to") => (dates[end] === initialDates[end] ? chart[end] : dates[end] || undefined);
  const apply = () => adjust({ from: getBound("from"), to: getBound("to") });
  return (
    <div class="row dates">
      {(["from", "to"] as const).map((end) => (
        <input
          key={end}
          class="input"
          type="date"
          aria-label={capitalize(end)}
          value={dates[end]}
          onInput={(event) => setDates({ ...dates, [end]: event.currentTarget.value })}
          onKeyDown={(event) => event.key === "Enter" && apply()}
        />
      ))}
      {(dates.from !== initialDates.from || dates.to !== initialDates.to) && <Button onClick={apply}>Apply</Button>}
    </div>
  );
}

/** Shows the current range, with a button that clears it. */
export function RangeNote({ session: { chart, adjust } }: { session: Session }) {
  if (!chart.from && !chart.to) return null;
  return (
    <div class="row small range">
      <span role="status">{describeRange(chart)}</span>
      <Button variant="quiet" icon="close" onClick={() => adjust(fullRange)}>
        Show all
      </Button>
    </div>
  );
}
