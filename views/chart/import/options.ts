// The import options that the user has set. The server needs all of them with each preview.

import type { ColumnOptions, Options, Question } from "../tools.gen.ts";

/** The options that change the file's columns, and so invalidate the per-column options. */
const columnResettingOptions = ["sheet", "separator", "encoding", "header_row", "hidden"];

/** The options that apply to one sheet, and are reset when the sheet changes. */
const sheetSettings = ["header_row", "first_row", "last_row", "footer", "subtotals", "hidden", "merged"] as const;

export function withSetting(options: Options, setting: Options): Options {
  const kept = { ...options };
  if (columnResettingOptions.some((argument) => argument in setting)) kept.columns = undefined;
  if ("sheet" in setting) {
    for (const argument of sheetSettings) kept[argument] = undefined;
  }
  return { ...kept, ...setting };
}

export function findColumnOptions(options: Options, key: string): ColumnOptions | undefined {
  return options.columns?.find(({ column }) => column === key);
}

export function withColumnOptions(options: Options, change: ColumnOptions): Options {
  const others = options.columns?.filter(({ column }) => column !== change.column) ?? [];
  return { ...options, columns: [...others, { ...findColumnOptions(options, change.column), ...change }] };
}

export function getAnswer(options: Options, { argument, column }: Question): string | undefined {
  const given: Record<string, unknown> | undefined = column ? findColumnOptions(options, column) : options;
  return given?.[argument]?.toString();
}

export function withAnswer(options: Options, { argument, column }: Question, value: string): Options {
  if (column) return withColumnOptions(options, { column, [argument]: value });
  // No sheet has been read yet, so any other options are the model's, and apply to whichever sheet is chosen.
  if (argument === "sheet" && options.sheet === undefined) return { ...options, sheet: value };
  return withSetting(options, { [argument]: argument.endsWith("_row") ? Number(value) : value });
}
