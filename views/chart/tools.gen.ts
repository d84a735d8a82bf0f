// Code generated from apps/chart by `make generate`. DO NOT EDIT.

export type AdjustInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  type?: ChartType;
  grain?: Grain;
  hidden?: Array<string>;
  from?: string;
  to?: string;
};

export type Aggregate = "sum" | "avg" | "count" | "min" | "max";

export type CancelImportInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
};

export type Chart = {
  id: string;
  url: string;
  revision?: number;
  title: string;
  type?: ChartType;
  x?: string;
  /** Numeric columns. */
  y?: Array<string>;
  /** Column that splits one y; a heatmap's rows. */
  series?: string;
  /** Column, for scatter. */
  size?: string;
  /** Combines rows with one x. Lets the person change grain. */
  aggregate?: Aggregate;
  grain?: Grain;
  /** Draw missing periods as 0. */
  fill_zero?: boolean;
  hidden?: Array<string>;
  from?: string;
  to?: string;
  source: string;
  ran_at: string;
  time_zone: string;
  rows: number;
  large?: boolean;
  live?: boolean;
  summary: Array<string>;
  notes: Array<string>;
  shared?: boolean;
  visitor?: boolean;
  previous?: string;
  newer?: Newer;
  selection?: Selection;
  drawing: RenderData;
  description: string;
};

export type ChartType = "line" | "area" | "bar" | "stacked_bar" | "horizontal_bar" | "scatter" | "pie" | "histogram" | "heatmap" | "figure" | "table";

export type Choice = {
  value: string;
  label: string;
};

export type ChunkInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  upload: string;
  /** From 0. */
  index: number;
  /** Of the data in the chunk. A chunk's parts must come in order. */
  offset?: number;
  /** Base64. */
  data: string;
};

export type ChunkReceipt = {
  index: number;
};

export type Column = {
  name: string;
  kind: Kind;
  type?: ValueType;
};

export type ColumnOptions = {
  /** Its name in the file */
  column: string;
  name?: string;
  type?: Type;
  decimal?: Mark;
  date_order?: Order;
  invalid?: InvalidPolicy;
};

export type ColumnPage = {
  columns: Array<ImportColumn>;
  offset: number;
  /** How many columns the plan has. fetch_columns has the rest. */
  total: number;
};

export type ColumnsInput = {
  id: string;
  offset: number;
};

export type DeleteImportInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  table: string;
};

export type Details = {
  selection?: Selection;
  page: Page;
  description: string;
};

export type DetailsInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  row?: number;
  series?: number;
  index?: number;
  /** With row, for a live result: the row as shown. */
  values?: Array<string | null>;
};

export type Export = {
  filename: string;
  csv?: string;
  download_url: string;
  rows: number;
  live?: boolean;
};

export type ExportInput = {
  id: string;
};

export type FinishInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  /** The table's. Default: as previewed. */
  name?: string;
  replace?: boolean;
};

export type Grain = "hour" | "day" | "week" | "month" | "quarter" | "year";

export type Import = {
  id: string;
  url: string;
  revision?: number;
  state: ImportState;
  status?: string;
  table?: string;
  rows?: number;
  columns?: Array<string>;
  notes?: Array<string>;
  /** Why the last preview or import failed. */
  problem?: string;
  /** The table's name, unquoted. */
  name: string;
  file: ImportFile | null;
  answers: Options;
  plan: ImportPlan | null;
  /** What has the name now. Null once done. */
  existing: ImportedTable | null;
  team: boolean;
  limits: ImportLimits;
  /** The button was pressed, and the table is being made. */
  importing: boolean;
  /** Once done: empty, 'replaced' or 'deleted'. */
  since: string;
};

export type ImportColumn = {
  key: string;
  name: string;
  type: Type;
  fits: Array<Type>;
  sql: string;
  unit?: string;
  empty: number;
  notes?: Array<string>;
  sample: Array<string>;
};

export type ImportFile = {
  /** For upload_chunk. */
  upload: string;
  /** Empty for the model's text. */
  name: string;
  size: number;
  received: number;
};

export type ImportInput = {
  /** The table's */
  name?: string;
  /** Small data, as CSV or JSON. */
  text?: string;
  replace?: boolean;
  separator?: string;
  /** 0 for none */
  header_row?: number;
  first_row?: number;
  last_row?: number;
  footer?: Inclusion;
  subtotals?: Inclusion;
  hidden?: Inclusion;
  merged?: MergePolicy;
  decimal?: Mark;
  date_order?: Order;
  columns?: Array<ColumnOptions>;
};

export type ImportLimits = {
  /** The size of every chunk but the last. */
  chunk: number;
  /** The least that a call may carry, unless it ends its chunk. */
  part: number;
  file: number;
  quota: number;
  /** By this person's tables and uploads. */
  used: number;
};

export type ImportList = {
  tables: Array<ImportedTable>;
  total: number;
  limits: ImportLimits;
};

export type ImportPlan = {
  format: string;
  sheets: Array<string>;
  sheet: string;
  separator: string;
  header_row: number;
  questions: Array<Question>;
  /** How many follow once these are answered. */
  more_questions: number;
  columns: Array<ImportColumn>;
  offset: number;
  /** How many columns the plan has. fetch_columns has the rest. */
  total: number;
};

export type ImportState = "empty" | "uploading" | "preview" | "done" | "cancelled" | "expired";

export type ImportedTable = {
  name: string;
  /** False for a sample, which has only a name. */
  imported: boolean;
  /** An email, 'local' or 'the command line'. */
  by: string;
  mine: boolean;
  file: string;
  at: string;
  rows: number;
  bytes: number;
  /** Whether this person may replace or delete it. */
  can_replace: boolean;
};

export type Inclusion = "keep" | "omit";

export type InvalidPolicy = "null" | "text";

export type Kind = "text" | "number" | "money" | "duration" | "date" | "timestamp" | "instant";

export type ListImportsInput = { [key: string]: never };

export type LoadInput = {
  id: string;
};

export type Mark = "point" | "comma";

export type MergePolicy = "once" | "repeat";

export type Newer = {
  id: string;
  url: string;
  ran_at: string;
  edited?: boolean;
};

export type Options = {
  /** A workbook's sheet */
  sheet?: string;
  /** For a file that is not Unicode */
  encoding?: string;
  separator?: string;
  /** 0 for none */
  header_row?: number;
  first_row?: number;
  last_row?: number;
  footer?: Inclusion;
  subtotals?: Inclusion;
  hidden?: Inclusion;
  merged?: MergePolicy;
  decimal?: Mark;
  date_order?: Order;
  columns?: Array<ColumnOptions>;
};

export type Order = "dmy" | "mdy" | "ymd";

export type Page = {
  offset: number;
  total: number;
  records: Array<Record>;
  shortened: boolean;
  live?: boolean;
  from?: string;
  to?: string;
};

export type PartialPeriod = {
  x: string;
  reason: string;
};

export type PeriodAxis = {
  grain: Grain;
  starts?: Array<string>;
};

export type PreviewInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  /** The table's. Default: as it is. */
  name?: string;
  /** All of them, not only the new. */
  answers?: Options;
};

export type Question = {
  text: string;
  argument: string;
  column?: string;
  choices: Array<Choice>;
};

export type Record = {
  row: number;
  values: Array<string | null>;
};

export type RenderData = {
  sql: string;
  columns: Array<Column>;
  option?: string;
  periods?: PeriodAxis;
  is_sequence?: boolean;
  partial?: Array<PartialPeriod>;
  first_page?: Page;
  types: Array<ChartType>;
  grains: Array<Grain>;
  extent?: Array<string>;
  can_share: boolean;
};

export type RerunInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  /** Omit to refresh. */
  sql?: string;
};

export type RowsInput = {
  id: string;
  offset?: number;
  limit?: number;
  sort?: string;
  descending?: boolean;
  /** Only the rows behind the selection. */
  selected?: boolean;
};

export type Selection = {
  row?: number;
  series?: number;
  index?: number;
  rows: number;
  text: string;
};

export type ShareInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  shared?: boolean;
};

export type StartUploadInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  file_name: string;
  size: number;
};

export type Type = "integer" | "decimal" | "boolean" | "date" | "timestamp" | "json" | "text";

export type ValueType = {
  base: string;
  range?: boolean;
  multirange?: boolean;
  array?: boolean;
  labels?: string;
  collation?: string;
  scale?: number;
};

export type VisualizeInput = {
  sql?: string;
  source?: string;
  type?: ChartType;
  x?: string;
  /** Numeric columns. */
  y?: Array<string>;
  /** Column that splits one y; a heatmap's rows. */
  series?: string;
  /** Column, for scatter. */
  size?: string;
  /** Combines rows with one x. Lets the person change grain. */
  aggregate?: Aggregate;
  grain?: Grain;
  /** Draw missing periods as 0. */
  fill_zero?: boolean;
  title?: string;
  /** IANA name. Default UTC. */
  time_zone?: string;
  /** Instead of sql: an earlier chart. */
  id?: string;
};

export type Tools = {
  visualize_data: { input: VisualizeInput; output: Chart };
  adjust_chart: { input: AdjustInput; output: Chart };
  fetch_rows: { input: RowsInput; output: Page };
  fetch_details: { input: DetailsInput; output: Details };
  rerun_chart: { input: RerunInput; output: Chart };
  share_chart: { input: ShareInput; output: Chart };
  export_chart: { input: ExportInput; output: Export };
  load_chart: { input: LoadInput; output: Chart };
  load_import: { input: LoadInput; output: Import };
  import_data: { input: ImportInput; output: Import };
  start_upload: { input: StartUploadInput; output: Import };
  upload_chunk: { input: ChunkInput; output: ChunkReceipt };
  preview_import: { input: PreviewInput; output: Import };
  fetch_columns: { input: ColumnsInput; output: ColumnPage };
  finish_import: { input: FinishInput; output: Import };
  cancel_import: { input: CancelImportInput; output: Import };
  list_imports: { input: ListImportsInput; output: ImportList };
  delete_import: { input: DeleteImportInput; output: ImportList };
};
