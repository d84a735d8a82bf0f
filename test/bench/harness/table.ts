export interface Row {
  work: string;
  unit: "/s" | " ms" | " MiB" | " kB";
  porthole: number;
  peer: number;
  peerName: string;
  target: Target;
}

interface Target {
  text(row: Row): string;
  met(row: Row): boolean;
}

export const formatAmount = (value: number, unit: string) =>
  `${value.toLocaleString("en-US", { maximumFractionDigits: value < 10 ? 1 : 0 })}${unit}`;
const formatRatio = (ratio: number) => `${ratio.toFixed(2)}×`;

export const ratioAtLeast = (ratio: number): Target => ({
  text: () => `≥ ${formatRatio(ratio)}`,
  met: ({ porthole, peer }) => porthole / peer >= ratio,
});

export const ratioAtMost = (ratio: number): Target => ({
  text: () => `≤ ${formatRatio(ratio)}`,
  met: ({ porthole, peer }) => porthole / peer <= ratio,
});

export const atMost = (limit: number): Target => ({
  text: ({ unit }) => `≤ ${formatAmount(limit, unit)}`,
  met: ({ porthole }) => porthole <= limit,
});

export const tableHead = "| Work | Porthole | Peer | Ratio | Target | Met |\n|---|--:|---|--:|---|---|";

export const formatMarkdownRow = (cells: string[]) => `| ${cells.join(" | ")} |`;

export function formatRow(row: Row): string {
  const { work, unit, porthole, peer, peerName, target } = row;
  return formatMarkdownRow([
    work,
    formatAmount(porthole, unit),
    `${formatAmount(peer, unit)} (${peerName})`,
    formatRatio(porthole / peer),
    target.text(row),
    target.met(row) ? "yes" : "**no**",
  ]);
}
