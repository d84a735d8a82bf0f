import { useEffect, useState } from "preact/hooks";
import { Badge, Button, Icon, Notice, Skeleton } from "../shared/components.tsx";
import { formatNumber } from "../shared/format.ts";
import type { PageQuery, Paging } from "./pane-state.ts";
import type { Session } from "./session.ts";
import type { Column, Page } from "./tools.gen.ts";
import { formatValue } from "./values.ts";

type Props = {
  session: Session;
  paging: Paging;
  limit: number;
  /** The first rows, if the card has them already. */
  firstPage?: Page;
  /** Whether to show only the selection's rows. */
  selectionOnly?: boolean;
};

type Order = Omit<PageQuery, "offset">;
type Row = Page["records"][number];

/** The chart's rows. The server sorts and pages them, so the card holds only what it shows. */
export function Rows({ session, paging: { query, setQuery }, limit, firstPage, selectionOnly }: Props) {
  const { chart, call, select } = session;
  const { columns } = chart.drawing;
  const [fetched, setFetched] = useState<Page>();
  const [{ busy, error }, setStatus] = useState<{ busy?: boolean; error?: string }>({});
  const { offset = 0, sort, descending } = query;
  const canUseFirstPage = firstPage && !offset && !sort && firstPage.records.length >= Math.min(limit, firstPage.total);
  const page = canUseFirstPage ? firstPage : (fetched ?? firstPage);

  useEffect(() => {
    setStatus({ busy: !canUseFirstPage });
    if (canUseFirstPage) return;
    let isCurrent = true;
    call("fetch_rows", { id: chart.id, ...query, limit, selected: selectionOnly }).then(
      (next) => {
        if (!isCurrent) return;
        setFetched(next);
        setStatus({});
      },
      (cause: Error) => isCurrent && setStatus({ error: cause.message }),
    );
    return () => {
      isCurrent = false;
    };
  }, [offset, sort, descending, limit, canUseFirstPage, chart.grain]);

  if (!page) return error ? <Notice tone="danger">{error}</Notice> : <Skeleton height={selectionOnly ? 48 : 300} />;
  const records = page.records.slice(0, limit);
  const movePage = (step: number) => setQuery({ ...query, offset: Math.max(0, offset + step * limit) });
  const range = [page.offset + 1, page.offset + records.length].map((n) => formatNumber(n)).join("–");
  const hasRange = Boolean(page.from || page.to);
  if (hasRange && page.total === 0) return <p class="empty soft">No rows are in this range.</p>;
  const toggleRow = (record: Row) =>
    select(isSelected(session, record) ? {} : { row: record.row, values: chart.large ? record.values : undefined });
  return (
    <>
      {selectionOnly && page.total === 1 ? (
        <Fields columns={columns} values={records[0]?.values ?? []} />
      ) : (
        <div class="rows" aria-busy={busy}>
          <table aria-label={selectionOnly ? "Rows behind the selection" : chart.title}>
            <Headings columns={columns} order={query} onSort={setQuery} />
            <tbody>
              {records.map((record) => (
                <tr
                  key={record.row}
                  class={
                    selectionOnly ? "" : isSelected(session, record) ? "selectable-row selected" : "selectable-row"
                  }
                  onClick={selectionOnly ? undefined : () => toggleRow(record)}
                >
                  {columns.map((column, i) => (
                    <Cell
                      key={i}
                      column={column}
                      value={record.values[i] ?? null}
                      pressed={i || selectionOnly ? undefined : isSelected(session, record)}
                    />
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {(page.total > records.length || page.live || hasRange) && (
        <nav class="row" aria-label={selectionOnly ? "Pages of the selection" : "Pages"}>
          {page.live && <LiveBadge />}
          <span class="soft small grow" role="status">
            {range} of {formatNumber(page.total)}
            {hasRange && " in the range"}
          </span>
          <Button variant="quiet" icon="left" label="Previous page" busy={offset === 0} onClick={() => movePage(-1)} />
          <Button
            variant="quiet"
            icon="right"
            label="Next page"
            busy={offset + limit >= page.total}
            onClick={() => movePage(1)}
          />
        </nav>
      )}
      {page.shortened && <p class="soft small">Values that end in … are shortened. The CSV has them whole.</p>}
      <Notice tone="danger">{error}</Notice>
    </>
  );
}

/** Compares the rows of a large result by value, because each run of its query may give them other indexes. */
function isSelected({ chart, selectionPage }: Session, { row, values }: Row): boolean {
  if (chart.selection?.row === undefined) return false;
  if (!chart.large) return row === chart.selection.row;
  return selectionPage?.records[0]?.values.every((value, i) => value === values[i]) ?? false;
}

/** Marks data from a later run of the query, which may differ from what the model saw. */
export function LiveBadge() {
  return (
    <span title="From running the query again, not from the snapshot">
      <Badge tone="info">Live</Badge>
    </span>
  );
}

function Headings({ columns, order, onSort }: { columns: Column[]; order: Order; onSort(order: Order): void }) {
  const { sort, descending } = order;
  const getNextOrder = (name: string) =>
    name !== sort ? { sort: name } : descending ? {} : { sort, descending: true };
  return (
    <thead>
      <tr>
        {columns.map(({ name, kind }) => (
          <th key={name} class={kind} aria-sort={name === sort ? (descending ? "descending" : "ascending") : undefined}>
            <button type="button" class="text-button" onClick={() => onSort(getNextOrder(name))}>
              {name}
              {name === sort && <Icon name={descending ? "down" : "up"} />}
            </button>
          </th>
        ))}
      </tr>
    </thead>
  );
}

/** With `pressed`, the cell holds a button for the keyboard, whose click reaches the row. */
function Cell({ column, value, pressed }: { column: Column; value: string | null; pressed?: boolean }) {
  const text = <span class={value === null ? "cell soft" : "cell"}>{formatValue(value, column)}</span>;
  return (
    <td class={column.kind} title={value && value.length > 30 ? value : undefined}>
      {pressed === undefined ? (
        text
      ) : (
        <button
          type="button"
          class="text-button"
          aria-pressed={pressed}
          aria-label={value?.trim() === "" ? "Empty" : undefined}
        >
          {text}
        </button>
      )}
    </td>
  );
}

function Fields({ columns, values }: { columns: Column[]; values: (string | null)[] }) {
  return (
    <dl class="fields">
      {columns.map((column, i) => (
        <div key={column.name}>
          <dt class="soft small">{column.name}</dt>
          <dd>{formatValue(values[i] ?? null, column)}</dd>
        </div>
      ))}
    </dl>
  );
}
