import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { orders } from "../harness/api.ts";
import { directory, runSubcommand } from "../harness/servers.ts";
import { makeExchangesSQL } from "../rows/history.ts";
import { type Cases, makeCardHelpers, makeUniqueName, times } from "./case.ts";

const [small, large] = [orders(300), orders(10 * 2 ** 20)].map((text) => Buffer.from(text)) as [Buffer, Buffer];
const changed = (reply: Buffer) => Buffer.from(reply).fill("9", reply.length - 8, reply.length - 7);
const replies: Record<string, Buffer> = {
  "/small": small,
  "/large": large,
  "/small/later": changed(small),
  "/large/later": changed(large),
};

/** Returns the mock API's response for `path`. A "later" response differs in its last order. */
export const reply = (path = "") => replies[path] ?? small;

function makeOpenAPIDocument(operations: number): string {
  const properties = Object.fromEntries(
    times(20, (n) => [`field_${n}`, { type: "string", description: `Field ${n}.` }]),
  );
  const post = (n: number) => ({
    operationId: `create_${n}`,
    summary: `Create a ${["refund", "payout", "invoice"][n % 3]} of kind ${n}`,
    description: "Stores the object, tells the account's webhooks, and returns it with its id. ".repeat(3),
    requestBody: { content: { "application/json": { schema: { type: "object", properties } } } },
    responses: { 200: { description: "The new object" } },
  });
  const paths = Object.fromEntries(times(operations, (n) => [`/kinds/${n}`, { post: post(n) }]));
  return JSON.stringify({ openapi: "3.0.3", info: { title: "Shop", version: "1" }, paths });
}

export const explorer =
  (api: string): Cases =>
  async (fixture) => {
    const document = join(directory, "openapi.json");
    writeFileSync(document, makeOpenAPIDocument(fixture.bySize(5, 2000)));
    runSubcommand(fixture.program, "connection", "add", "shop", api, "--writes=allow", `--openapi=${document}`);
    fixture.sql(makeExchangesSQL(fixture.bySize(30, 10_000)));

    const { make, press } = makeCardHelpers(fixture, "load_explorer");
    const url = api + fixture.bySize("/small", "/large");
    // With a credential, each reply is searched for it.
    const read = { url, headers: [{ name: "Authorization", value: `Bearer ${makeUniqueName()}` }] };
    const [id, later] = [
      await make("send_request", read),
      await make("send_request", { ...read, url: `${url}/later` }),
    ];
    const headers = [{ name: "Content-Type", value: "application/json" }];
    const [body, typed] = [orders(fixture.bySize(300, 1_000_000)), orders(fixture.bySize(300, 50_000))];
    const sent = new RegExp(`"state":"sent".*"status":200.*"size":${fixture.bySize(small, large).length}`);
    const stored = { large: "That reply", expect: sent };
    const posted = { large: "A body of 1 MB", expect: /"state":"sent".*"status":200/ };
    const post = () => ({ url: `${api}/orders?key=${makeUniqueName()}`, headers, body });
    const draft = await make("send_write_request", post());
    const replay = await press(id);
    await fixture.call("replay_exchange", replay);
    const search = { input: { search: "create refund" }, expect: "/kinds/3" };
    let pinned = false;

    return {
      describe_api: { ...search, large: "A search of an OpenAPI document of 2,000 operations" },
      search_operations: { ...search, large: "That document" },
      start_operation: {
        large: "That document",
        input: { connection: "shop", operation: "create_4" },
        expect: "/kinds/4",
      },
      send_request: { large: "A JSON reply of 10 MiB, to a request with a token", input: read, expect: sent },
      // The output of a filter is kept, so each must be new.
      get_exchange: {
        large: "That reply, through jq",
        input: () => ({ id, jq: `.[-1].id # ${makeUniqueName()}` }),
        expect: /"untrusted_body":"\\"order-/,
      },
      load_explorer: { ...stored, input: { id } },
      read_rows: {
        large: "A search of that reply",
        input: { id, count: 120, columns: 100, find: fixture.bySize("order-2", "order-140000") },
        expect: '"matches":1',
      },
      read_body: { ...stored, input: { id, offset: fixture.bySize(0, 5_000_000) }, expect: /"bytes":"[\w+/]{100}/ },
      read_original_body: {
        large: "That reply",
        input: () => press(id, { offset: fixture.bySize(0, 5_000_000) }),
        expect: /"bytes":"[\w+/]{100}/,
      },
      read_value: { large: "One value of that reply", input: { id, line: 2 }, expect: btoa("order-0") },
      reveal_credentials: { large: "That reply", input: () => press(id), expect: '"credentials":[{' },
      find_press: { large: "That reply", input: { key: replay.key }, expect: sent },
      replay_exchange: { ...stored, input: () => press(id) },
      diff_exchanges: { large: "Two such replies", input: { id: later, from: id }, expect: "9ift" },
      pin_exchange: {
        large: "That reply",
        input: () => {
          pinned = !pinned;
          return press(id, { pinned });
        },
        expect: '"structuredContent":{}',
      },
      delete_exchange: {
        large: "That reply",
        input: async () => press(await make("send_request", read)),
        expect: '"structuredContent":{}',
      },
      list_exchanges: { large: "A search of 10,000", input: { search: "post invoices" }, expect: "/v1/invoices/" },
      send_write_request: { ...posted, input: post },
      resend_request: { ...posted, input: () => press(draft, post()) },
      import_curl: { large: "A body of 50 kB", input: { curl: `curl ${api} --json '${typed}'` }, expect: "order-2" },
      export_curl: { large: "A body of 50 kB", input: { url: api, headers, body: typed }, expect: /curl .*order-2/ },
    };
  };
