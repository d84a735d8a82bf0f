// A frame's first chart takes several times as long as later ones: its code is not compiled yet, and its fonts and Intl
// formats are not loaded. Hosts mount the card while the tool runs, so the card renders sample charts meanwhile.

import { type ComponentType, render } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Card } from "../shared/card.tsx";
import { Skeleton } from "../shared/components.tsx";
import { formatTime } from "../shared/format.ts";
import { host } from "../shared/host.ts";
import type { Chart, Tools } from "./tools.gen.ts";
import { day } from "./values.ts";

type View = ComponentType<Card<Tools, Chart>>;
type Sample = [type: "line" | "bar" | "scatter", points: number, series: number];

const samples: Sample[] = [
  ["line", 200, 2],
  ["bar", 8, 1],
  ["scatter", 300, 1],
  ["line", 1000, 1],
  ["line", 1000, 2],
];

function createSampleChart([type, length, count]: Sample): Chart {
  const x = (i: number) => (type === "line" ? new Date(i * day).toISOString().slice(0, 10) : i);
  const data = Array.from({ length }, (_, i) => [x(i), `${i % 50}.5`, i]);
  const labels = type === "bar" ? data.map(String) : undefined;
  const option = {
    xAxis: [{ type: { line: "time", bar: "category", scatter: "value" }[type], data: labels }],
    yAxis: [{ name: "y" }],
    series: Array.from({ length: count }, (_, i) => ({ name: `y${i}`, type, data })),
  };
  const columns = [{ name: "x", kind: type === "line" ? "date" : "number" } as const];
  const drawing = { sql: "", columns, option: JSON.stringify(option), types: [type], grains: [], can_share: false };
  const metadata = { source: "", ran_at: "2000-01-01", time_zone: "UTC", rows: length, summary: [], notes: [] };
  return { id: "", url: "", title: "Sample", type, x: "x", drawing, description: "", ...metadata };
}

/** Renders a sample and unmounts it synchronously, so it is never painted, announced or focused. */
function renderSample(View: View, sample: Sample) {
  const container = document.body.appendChild(document.createElement("div"));
  container.className = "card stack";
  const card = { data: createSampleChart(sample), live: false } as Card<Tools, Chart>;
  render(<View {...card} />, container);
  render(null, container);
  container.remove();
}

/** Shows a skeleton while it warms up. Each step is a separate task, so that the tool's result can interrupt it. */
export function WarmUp({ of: View }: { of: View }) {
  useLayoutEffect(() => {
    const steps = [...samples.map((sample) => () => renderSample(View, sample)), () => formatTime(0)];
    const next = () => {
      steps.shift()?.();
      if (steps.length > 0) timer = setTimeout(next);
    };
    let timer = setTimeout(next, 50);
    return () => clearTimeout(timer);
  }, [View]);
  return <Skeleton height={Math.min(340, host.room - 130)} />;
}
