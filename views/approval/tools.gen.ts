// Code generated from apps/approval by `make generate`. DO NOT EDIT.

export type Approval = {
  id: string;
  url: string;
  revision?: number;
  state: State;
  title: string;
  level: Level;
  requester: string;
  expires_at: string;
  app?: string;
  summary: string;
  review?: Tally;
  values?: Array<Edit>;
  outcome?: Outcome;
  history: Array<HistoryEntry>;
  details?: string;
  repeated?: boolean;
  source: string;
  html: string;
  fields: Array<Field>;
  original: Array<Edit>;
  open: boolean;
  can: Permissions;
  viewer: string;
  now: string;
};

export type Change = {
  name: string;
  label: string;
  path?: string;
  before: string;
  after: string;
};

export type CommentedPress = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  comment?: string;
};

export type DecideInput = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
  comment?: string;
  decision: Decision;
  edits?: Array<Edit>;
};

export type Decision = "approve" | "reject" | "accept" | "edit";

export type Edit = {
  name: string;
  value: string;
};

export type EventKind = "request" | "edit" | "accept" | "approve" | "reject" | "cancel" | "recount" | "expire" | "start" | "succeed" | "fail" | "lose";

export type Field = {
  name: string;
  label?: string;
  type: Type;
  /** 12.50, yes, 2030-01-31; choices: one per line */
  value?: string;
  required?: boolean;
  editable?: boolean;
  min?: string;
  /** Value, length or count */
  max?: string;
  options?: Array<string>;
  /** For diff */
  before?: string;
};

export type HistoryEntry = {
  kind: EventKind;
  at: string;
  revision: number;
  person?: string;
  by_model?: boolean;
  client?: string;
  not_counted?: boolean;
  comment?: string;
  changes?: Array<Change>;
};

export type Level = "confirm" | "review";

export type LoadInput = {
  id: string;
};

export type Outcome = {
  summary: string;
  url?: string;
};

export type Permissions = {
  approve: boolean;
  reject: boolean;
  edit: boolean;
  accept: boolean;
  withdraw: boolean;
  in_browser: boolean;
};

export type RequestInput = {
  /** The action, in one line. */
  title: string;
  /** Markdown: what will happen, and why. */
  details?: string;
  fields?: Array<Field>;
  /** review: others decide. */
  level?: Level;
  /** To need more. */
  approvers?: number;
  /** Default: a day. */
  expires_in_seconds?: number;
};

export type State = "pending" | "approved" | "rejected" | "cancelled" | "expired" | "running" | "succeeded" | "failed" | "unknown";

export type Tally = {
  needed: number;
  approved_by: Array<string>;
  awaits_acceptance: boolean;
};

export type Type = "text" | "long_text" | "json" | "decimal" | "yes_no" | "choice" | "choices" | "date" | "diff";

export type Tools = {
  request_approval: { input: RequestInput; output: unknown };
  decide_approval: { input: DecideInput; output: Approval };
  withdraw_approval: { input: CommentedPress; output: Approval };
  load_approval: { input: LoadInput; output: Approval };
};
