// The planned table: each column's name and type above its sample values.

import { useEffect, useState } from "preact/hooks";
import { Button, Notice } from "../../shared/components.tsx";
import { formatNumber } from "../../shared/format.ts";
import { host } from "../../shared/host.ts";
import type { ColumnOptions, ColumnPage, ImportColumn, ImportPlan, Type } from "../tools.gen.ts";
import { Select, TextInput } from "./fields.tsx";
import { findColumnOptions, withColumnOptions } from "./options.ts";
import type { ImportCard, Session } from "./session.ts";

const inlineRows = 5;
const pageWidth = 20;
const types: Type[] = ["integer", "decimal", "boolean", "date", "timestamp", "json", "text"];

type Props = { card: ImportCard; plan: ImportPlan; session: Session };

/**
 * Paginates the columns. The plan contains the first page. Page widths vary, so earlier offsets are kept in a
 * stack.
 */
function usePages({ data, call }: ImportCard, first: ColumnPage) {
  const [offsetStack, setOffsetStack] = useState<number[]>([]);
  const [fetched, setFetched] = useState<ColumnPage>();
  const [error, setError] = useState<string>();
  const offset = offsetStack.at(-1) ?? 0;
  useEffect(() => {
    let current = true;
    setError(undefined);
    if (offset === 0) setFetched(undefined);
    else {
      call("fetch_columns", { id: data.id, offset }).then(
        (page) => current && setFetched(page),
        (cause: Error) => current && setError(cause.message),
      );
    }
    return () => {
      current = false;
    };
  }, [offset, JSON.stringify(data.answers)]);
  const loadedPage = (offset > 0 && fetched) || first;
  const page = { ...loadedPage, columns: loadedPage.columns.slice(0, pageWidth) };
  const end = page.offset + page.columns.length;
  return {
    page,
    end,
    error,
    back: offset > 0 ? () => setOffsetStack(offsetStack.slice(0, -1)) : undefined,
    forward: end < page.total && page.offset === offset ? () => setOffsetStack([...offsetStack, end]) : undefined,
  };
}

export function Columns({ card, plan, session }: Props) {
  const { page, end, error, back, forward } = usePages(card, plan);
  const { columns } = page;
  const columnsWithQuestion = new Set(plan.questions.map(({ column }) => column));
  const sampled = Math.max(...columns.map(({ sample }) => sample.length));
  const rows = [...Array(host.expanded ? sampled : Math.min(sampled, inlineRows)).keys()];
  return (
    <>
      <div key={page.offset} class="sample" aria-busy={session.activity === "checking"}>
        <table aria-label="Columns and first rows">
          <thead>
            <tr>
              {columns.map((column) => (
                <Heading key={column.key} column={column} session={session} />
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row}>
                {columns.map(({ key, type, sample }) => (
                  <td key={key} class={type}>
                    <Value text={sample[row]} hasQuestion={columnsWithQuestion.has(key)} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {columns.length < page.total && (
        <nav class="row" aria-label="Pages of columns">
          <span class="soft small grow" role="status">
            Columns {formatNumber(page.offset + 1)}–{formatNumber(end)} of {formatNumber(page.total)}
          </span>
          <Button variant="quiet" icon="left" label="Previous columns" busy={!back} onClick={back} />
          <Button variant="quiet" icon="right" label="Next columns" busy={!forward} onClick={forward} />
        </nav>
      )}
      <Notice tone="danger">{error}</Notice>
    </>
  );
}

/** A column with an open question shows no values, as they depend on the answer. */
function Value({ text, hasQuestion }: { text?: string; hasQuestion: boolean }) {
  if (hasQuestion) return <span class="soft">?</span>;
  return text ? <bdi title={text}>{text}</bdi> : <i class="soft">empty</i>;
}

function Heading({ column, session }: { column: ImportColumn; session: Session }) {
  const { key, fits, unit } = column;
  const unsaved = session.unsaved ? findColumnOptions(session.answers, key) : undefined;
  const name = unsaved?.name || column.name;
  const change = (to: Partial<ColumnOptions>) =>
    session.edit({ answers: withColumnOptions(session.answers, { column: key, ...to }) });
  /** An ellipsis marks a type that may not hold every value: the server counts those values and asks first. */
  function formatType(type: Type): string {
    if (type === column.type) return unit ? `${type} (${unit})` : type;
    return fits.includes(type) ? type : `${type}…`;
  }
  return (
    <th scope="col" aria-label={name} style={{ "--letters": name.length }}>
      <TextInput aria-label={`Name of ${key}`} value={name} onCommit={(text) => change({ name: text || undefined })} />
      <Select
        label={`Type of ${key}`}
        value={unsaved?.type ?? column.type}
        options={types.map((type) => [type, formatType(type)])}
        onChange={(type) => change({ type: type as Type, invalid: undefined })}
      />
    </th>
  );
}
