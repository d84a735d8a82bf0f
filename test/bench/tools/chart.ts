import { type Cases, makeCardHelpers } from "./case.ts";

const schema = (tables: number) => `DO $$ BEGIN FOR n IN 1..${tables} LOOP EXECUTE format(
  'CREATE TABLE chart_data.ledger_%s (id bigint, account varchar(40), booked_on date,
    amount numeric(12, 2), currency char(3),
     settled boolean, batch integer, created_at timestamptz, updated_at timestamptz, reference_%s uuid)', n, n);
  END LOOP; END $$`;

const sales = (rows: number) => `CREATE TABLE chart_data.sales AS
  SELECT timestamptz '2026-01-01 00:00Z' + n * interval '10 minutes' AS at,
    (n * 7919 % 100000 / 100.0)::numeric(9, 2) AS amount,
    n AS id, 'Customer ' || n % 400 AS customer, (ARRAY['free', 'team', 'business'])[n % 3 + 1] AS plan,
    n % 9 + 1 AS seats
  FROM generate_series(1, ${rows}) n`;

export const chart: Cases = async (fixture) => {
  const rows = fixture.bySize(20, 50_000);
  fixture.sql(schema(fixture.bySize(5, 1000)));
  fixture.sql(sales(rows));
  const { make, press } = makeCardHelpers(fixture, "load_chart");
  const line = { sql: "table sales", type: "line", x: "at", y: ["amount"] };
  const [id, adjusted] = [await make("visualize_data", line), await make("visualize_data", line)];
  const snapshot = { large: "A snapshot of 50,000 rows of 6 columns", expect: `"rows":${rows}` };
  const same = { ...snapshot, large: "That snapshot" };
  let callCount = 0;
  return {
    describe_data: { large: "A search of 1,000 tables", input: { search: "amount reference_5" }, expect: "ledger_5" },
    query_data: {
      large: "1,000 rows of 6 columns",
      input: { sql: "table sales limit 1000", max_rows: 1000 },
      expect: `,${Math.min(rows, 1000)},Customer`,
    },
    visualize_data: { ...snapshot, input: line },
    get_chart: { ...same, input: { id }, expect: `${rows.toLocaleString("en-US")} rows` },
    load_chart: { ...same, input: { id } },
    adjust_chart: {
      large: "That snapshot, redrawn",
      input: () => press(adjusted, { type: "area", from: `2026-01-01 00:${10 + (callCount++ % 50)}:00` }),
      expect: '"type":"area"',
    },
    fetch_rows: {
      large: "Its middle page, sorted",
      input: { id, sort: "amount", offset: rows / 2, limit: 50 },
      expect: `"total":${rows},"records":[{`,
    },
    fetch_details: { ...same, input: () => press(id, { series: 0, index: 10 }), expect: "The person selected" },
    rerun_chart: { ...same, input: () => press(id) },
    share_chart: { ...same, input: () => press(id, { shared: callCount++ % 2 === 0 }) },
    export_chart: { ...same, large: "That snapshot, as a link", input: { id } },
  };
};
