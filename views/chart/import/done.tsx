import type { ComponentChildren } from "preact";
import { Badge, Icon, Notes } from "../../shared/components.tsx";
import { ExpandButton, Header, MessageButton } from "../../shared/controls.tsx";
import { count, formatNumber } from "../../shared/format.ts";
import { host } from "../../shared/host.ts";
import type { Import } from "../tools.gen.ts";

const inlineColumns = 12;

export function Done({ data }: { data: Import }) {
  const { columns = [], total = 0 } = data.plan ?? {};
  if (data.since) return <RemovedTable data={data} />;
  const shown = host.expanded ? columns : columns.slice(0, inlineColumns);
  const details = [
    count(data.rows ?? 0, "row"),
    data.file?.name && `from ${data.file.name}`,
    data.team && "· the whole team can read it",
  ];
  return (
    <>
      <Header
        title={
          <Title
            name={data.name}
            badge={
              <Badge tone="success">
                <Icon name="check" />
                Imported
              </Badge>
            }
          />
        }
        detail={details.filter(Boolean).join(" ")}
      >
        {columns.length > inlineColumns && <ExpandButton />}
      </Header>
      <ul class="chips small" aria-label="Columns">
        {shown.map(({ name, type }) => (
          <li key={name}>
            <bdi>{name}</bdi> <span class="soft">{type}</span>
          </li>
        ))}
        {shown.length < total && <li class="soft">and {formatNumber(total - shown.length)} more</li>}
      </ul>
      <Notes notes={data.notes} />
    </>
  );
}

function RemovedTable({ data: { name, since } }: { data: Import }) {
  const deleted = since === "deleted";
  return (
    <Header
      title={<Title name={name} badge={<Badge>{deleted ? "Deleted" : "Replaced"}</Badge>} />}
      detail={deleted ? "This table has since been deleted." : "A later import has replaced this table."}
    />
  );
}

function Title({ name, badge }: { name: string; badge: ComponentChildren }) {
  return (
    <span class="row">
      <bdi>{name}</bdi>
      {badge}
    </span>
  );
}

export function ChartButton({ table }: { table?: string }) {
  return host.inChat ? (
    <MessageButton variant="primary" text={`Chart the table ${table}.`}>
      Chart it
    </MessageButton>
  ) : null;
}
