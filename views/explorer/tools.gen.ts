// Code generated from apps/explorer by `make generate`. DO NOT EDIT.

export type ApprovalLink = {
  id: string;
  url: string;
};

export type BodyInput = {
  id: string;
  /** Read the request's body, not the response's. */
  request?: boolean;
  offset: number;
};

export type BodyPreview = {
  glance: Window;
  filename: string;
  download_url: string;
};

export type BodyWindow = {
  bytes: string;
};

export type Change = {
  path: string;
  before?: string;
  after?: string;
};

export type CompareInput = {
  id: string;
  /** Default: the exchange that id was resent from, or else itself. */
  from?: string;
};

export type Comparison = {
  from: Summary;
  to: Summary;
  untrusted_parts: Array<PartChange>;
};

export type DoneResult = { [key: string]: never };

export type ExchangeDetail = {
  at: string;
  site?: string;
  request_url: string;
  request_headers: Array<Header>;
  request_size: number;
  request_start: string;
  response_headers: Array<Header>;
  response_start: string;
  redirect_headers?: Array<Array<Header>>;
  has_credentials?: boolean;
  sight?: BodyPreview;
};

export type ExchangeResult = {
  id: string;
  url: string;
  revision?: number;
  state: State;
  repeat?: string;
  note?: string;
  next?: string;
  connection?: string;
  by_person?: boolean;
  edited?: Array<string>;
  resent_from?: string;
  approval?: ApprovalLink;
  request?: RequestReport;
  response?: ResponseReport;
  resends?: Array<Summary>;
  detail: ExchangeDetail;
};

export type ExportResult = {
  note?: string;
  command: string;
};

export type Filter = {
  /** Words of the method, URL or status. */
  search?: string;
  pinned?: boolean;
  /** List the history before this id. */
  before?: string;
};

export type FindPressInput = {
  /** The press's idempotency key. */
  key: string;
};

export type Header = {
  name: string;
  value?: string;
};

export type HistoryPage = {
  history: Array<Summary>;
  more: boolean;
};

export type ImportInput = {
  curl: string;
};

export type ImportResult = {
  missing?: Array<string>;
  ignored?: Array<string>;
  form: RequestForm;
};

export type LoadInput = {
  id: string;
};

export type Operation = {
  connection: string;
  method: string;
  path: string;
  summary: string;
  url?: string;
  detail?: string;
};

export type OperationList = {
  operations: Array<Operation>;
  total: number;
};

export type OperationName = {
  connection: string;
  operation: string;
};

export type OperationSearch = {
  search?: string;
};

export type OriginalBodyInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  offset: number;
};

export type OriginalBodyWindow = {
  size: number;
  bytes: string;
};

export type PartChange = {
  part: string;
  changes: Array<Change>;
  note?: string;
};

export type PinInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  pinned?: boolean;
};

export type PressInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
};

export type ReadInput = {
  /** Absolute. Sent as written. */
  url?: string;
  method?: ReadMethod;
  headers?: Array<Header>;
  /** A curl command, in place of the rest. */
  curl?: string;
};

export type ReadMethod = "GET" | "HEAD" | "OPTIONS";

export type Redirect = {
  status: number;
  to: string;
  ms: number;
  headers?: Array<Header>;
};

export type RequestForm = {
  /** Default POST. */
  method?: string;
  url: string;
  headers?: Array<Header>;
  body?: string;
};

export type RequestReport = {
  method: string;
  url: string;
  headers?: Array<Header>;
  body?: string;
};

export type ResendInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  /** Default POST. */
  method?: string;
  url: string;
  headers?: Array<Header>;
  body?: string;
  /** The request's origin, to let the model read it from now on. */
  allow_site?: string;
  /** If this repeats the latest write, return that one and send nothing. */
  deduplicate?: boolean;
};

export type ResponseReport = {
  status: number;
  status_text: string;
  headers: Array<Header>;
  ms: number;
  redirects?: Array<Redirect>;
  timing_us?: Timing;
  size: number;
  original_size?: number;
  encoding?: string;
  wire_size?: number;
  media_type?: string;
  charset?: string;
  binary?: boolean;
  cut?: boolean;
  jq?: string;
  untrusted_outline?: string;
  untrusted_body?: string;
  next_offset?: number;
};

export type RevealedCredential = {
  placeholder: string;
  name: string;
  value: string;
};

export type RevealedCredentials = {
  forgotten: number;
  omitted: number;
  credentials: Array<RevealedCredential>;
};

export type Row = {
  line: number;
  depth?: number;
  indent?: number;
  key?: string;
  value: string;
  kind?: string;
  comma?: boolean;
  open?: boolean;
  hidden?: number;
};

export type RowForm = "pretty" | "raw" | "hex" | "headers";

export type RowsInput = {
  id: string;
  form?: RowForm;
  jq?: string;
  /** The first row. */
  from?: number;
  count: number;
  /** Longer lines wrap. */
  columns: number;
  /** Fold all but the top level. */
  folded?: boolean;
  /** Lines that are folded, or open, against that rule. */
  toggled?: Array<number>;
  /** Text to look for in the lines shown, in any letter case. */
  find?: string;
  /** Which matching line to locate, from 0. */
  match?: number;
};

export type RowsResult = {
  window: Window;
};

export type StartedRequest = {
  method: string;
  url: string;
  headers: Array<Header>;
  body: string;
};

export type State = "draft" | "awaiting_approval" | "sending" | "sent" | "failed";

export type Summary = {
  id: string;
  at: string;
  state: State;
  method: string;
  request_url: string;
  status?: number;
  by_person?: boolean;
  edited?: Array<string>;
  pinned?: boolean;
};

export type Timing = {
  dns: number;
  connect: number;
  tls: number;
  wait: number;
  download: number;
};

export type ValueInput = {
  id: string;
  jq?: string;
  /** The line of a row from read_rows. */
  line: number;
  offset?: number;
};

export type ValueResult = {
  bytes: string;
  size: number;
};

export type Window = {
  rows: Array<Row>;
  total: number;
  tree: boolean;
  matches: number;
  found: number;
};

export type WriteInput = {
  url?: string;
  /** Default POST. */
  method?: string;
  headers?: Array<Header>;
  /** Sent as written. Give its Content-Type in headers. */
  body?: string;
  curl?: string;
};

export type Tools = {
  send_request: { input: ReadInput; output: ExchangeResult };
  send_write_request: { input: WriteInput; output: ExchangeResult };
  search_operations: { input: OperationSearch; output: OperationList };
  start_operation: { input: OperationName; output: StartedRequest };
  resend_request: { input: ResendInput; output: ExchangeResult };
  list_exchanges: { input: Filter; output: HistoryPage };
  read_rows: { input: RowsInput; output: RowsResult };
  read_value: { input: ValueInput; output: ValueResult };
  read_body: { input: BodyInput; output: BodyWindow };
  replay_exchange: { input: PressInput; output: ExchangeResult };
  find_press: { input: FindPressInput; output: ExchangeResult };
  pin_exchange: { input: PinInput; output: DoneResult };
  delete_exchange: { input: PressInput; output: DoneResult };
  diff_exchanges: { input: CompareInput; output: Comparison };
  import_curl: { input: ImportInput; output: ImportResult };
  export_curl: { input: RequestForm; output: ExportResult };
  reveal_credentials: { input: PressInput; output: RevealedCredentials };
  read_original_body: { input: OriginalBodyInput; output: OriginalBodyWindow };
  load_explorer: { input: LoadInput; output: ExchangeResult };
};
