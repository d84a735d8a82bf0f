import { type Cases, makeCardHelpers, makeUniqueName, times } from "./case.ts";

const chunkSize = 512 * 1024;

const cells = [
  (n: number) => n % 1000,
  (n: number) => (n % 997) / 4,
  (n: number) => n % 3 === 0,
  (n: number) => `k${n % 89}`,
];

const csv = (columns: number, rows: number) =>
  [
    times(columns, (c) => `column_${c}`),
    ...times(rows, (r) => times(columns, (c) => cells[c % cells.length]?.(r * 31 + c))),
  ].join("\n");

// The chart's cases made these tables.
const listed = `INSERT INTO chart.tables (name, import, file, rows, bytes)
  SELECT relname, relname, relname || '.csv', 0, 0 FROM pg_class WHERE relname LIKE 'ledger%'`;

export const imports: Cases = async (fixture) => {
  fixture.sql(listed);
  const { make, press } = makeCardHelpers(fixture, "load_import");
  const [columns, rows, textRows] = fixture.bySize([4, 20, 20], [1000, 500, 19_000]) as [number, number, number];
  const [file, text] = [Buffer.from(csv(columns, rows)), csv(Math.min(columns, 5), textRows)];
  const chunks = times(Math.ceil(file.length / chunkSize), (n) =>
    file.toString("base64", n * chunkSize, (n + 1) * chunkSize),
  );

  const announce = async () =>
    press(await make("import_data"), { file_name: `${makeUniqueName()}.csv`, size: file.length });
  async function started() {
    const { structuredContent, _meta } = await fixture.call<{ file: { upload: string } }>(
      "start_upload",
      await announce(),
    );
    return press(structuredContent.id, { upload: _meta["porthole/view"].file.upload });
  }
  async function uploaded() {
    const upload = await started();
    for (const [index, data] of chunks.entries()) await fixture.call("upload_chunk", { ...upload, index, data });
    return press(upload.id);
  }
  const previewed = async () => press(await make("preview_import", await uploaded()));
  async function imported() {
    const table = makeUniqueName();
    return press(await make("import_data", { name: table, text }), { table });
  }

  const { id } = await previewed();
  const wide = { large: "That file", expect: `"total":${columns}` };
  return {
    import_data: {
      large: "19,000 rows as text",
      input: () => ({ name: makeUniqueName(), text }),
      expect: `"rows":${textRows}`,
    },
    start_upload: { input: announce, expect: '"state":"uploading"' },
    upload_chunk: {
      large: "A whole chunk, of 512 KiB",
      input: async () => ({ ...(await started()), index: 0, data: chunks[0] }),
      expect: '"index":0',
    },
    preview_import: { ...wide, large: "A CSV file of 1,000 columns and 500 rows", input: uploaded },
    load_import: { ...wide, input: { id } },
    fetch_columns: { ...wide, input: { id, offset: columns / 2 } },
    finish_import: { ...wide, input: previewed, expect: new RegExp(`"state":"done".*"rows":${rows}`) },
    cancel_import: { ...wide, input: uploaded, expect: '"state":"cancelled"' },
    list_imports: { large: "1,000 tables", input: {}, expect: '"name":"ledger_' },
    delete_import: { large: "One of 19,000 rows, among those", input: imported, expect: '"name":"ledger_' },
  };
};
