import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getEmbeddedDatabaseURL, runPsql } from "../harness/database.ts";
import { makeToolCall, send } from "../harness/mcp.ts";
import { makeTimer, measureMedians, median, sampling } from "../harness/measure.ts";
import { createTeamMember, directory, type Program, porthole, withServer } from "../harness/servers.ts";
import { atMost, type Row, ratioAtMost } from "../harness/table.ts";

interface Reply {
  structuredContent: { id: string; state: string };
  _meta: Record<string, unknown>;
}

const callAs = <Result = Reply>(user: Program, url: string, tool: string, input: object) =>
  send<Result>(url, { ...makeToolCall(tool, input), token: user.smallCall.request.token });

/** The times from sending a decision to one replica to the return of the call that waits for it on another. */
async function measureDelays(people: Program[], deciding: string, waiting: string, waiters: number): Promise<number[]> {
  const requests = [];
  for (const user of people) {
    for (let n = 0; n < waiters / people.length; n++) {
      const { id } = (await callAs(user, deciding, "request_approval", { title: randomUUID() })).structuredContent;
      requests.push({ user, id });
    }
  }
  const calls = requests.map(({ user, id }) => ({
    user,
    id,
    reply: callAs(user, waiting, "get_approval", { id, wait_seconds: 50 }),
  }));
  await sleep(3000); // for all of them to arrive

  const times: number[] = [];
  for (const { user, id, reply } of calls.slice(0, sampling.calls / 20)) {
    const token = (await callAs(user, deciding, "load_approval", { id }))._meta["porthole/token"];
    await sleep(Math.random() * 100); // or each decision would come just after a poll
    const startTime = performance.now();
    const decided = callAs(user, deciding, "decide_approval", { id, token, key: randomUUID(), decision: "approve" });
    const [{ structuredContent }] = await Promise.all([reply, decided]);
    if (structuredContent.state !== "approved") throw new Error(`A wait ended with ${structuredContent.state}.`);
    times.push(performance.now() - startTime);
  }
  for (const { user, id } of calls.slice(times.length)) await callAs(user, deciding, "cancel_approval", { id });
  await Promise.all(calls.map(({ reply }) => reply));
  return times;
}

export function benchmarkApprovalWait(): Promise<Row[]> {
  const first = createTeamMember();
  const people = [first, ...Array.from({ length: 19 }, () => createTeamMember())];
  return withServer(first, (deciding) =>
    withServer(first, async (waiting) => {
      const few = await measureDelays(people, deciding.url, waiting.url, 60);
      const many = await measureDelays(people, deciding.url, waiting.url, 1060);
      const against = { unit: " ms", peerName: "up to 60 waiters", target: atMost(250) } as const;
      const work = "A decision reaches another replica, with 1,000 waiters";
      return [
        { ...against, work: `${work}: median`, porthole: median(many), peer: median(few) },
        { ...against, work: `${work}: slowest`, porthole: Math.max(...many), peer: Math.max(...few) },
      ];
    }),
  );
}

// Half are the caller's and half a colleague's. One in five is pending, so every list is full at both sizes.
const makeApprovalsSQL = (count: number) => `
  INSERT INTO core.people (email, role) VALUES ('sam@example.com', 'member');
  INSERT INTO approval.requests (id, owner, state, revision, level, awaits_owner, fingerprint, created_at, expires_at)
  SELECT 'a' || n, 1 + n % 2, CASE WHEN n % 5 = 0 THEN 'pending' ELSE 'approved' END, 1,
    CASE WHEN n % 3 = 0 THEN 'confirm' ELSE 'review' END, n % 3 = 0, sha256(n::text::bytea),
    now() - (${count} - n) * interval '1 second', now() + interval '1 day'
  FROM generate_series(1, ${count}) n;
  INSERT INTO approval.revisions (request, revision, title, details, approvers)
  SELECT id, 1, 'Refund order ' || id, repeat('x', 200), 1 FROM approval.requests`;

function withInbox<T>(count: number, use: (url: string) => Promise<T>): Promise<T> {
  const program = { ...porthole, env: { PORTHOLE_DATA_DIR: join(directory, `inbox-${count}`) } };
  return withServer(program, ({ url }) => {
    runPsql(getEmbeddedDatabaseURL(program), `--command=${makeApprovalsSQL(count)}`, "--command=VACUUM ANALYZE");
    return use(url);
  });
}

/** The inbox's two renderings, as text. */
const readers: Record<string, (url: string) => Promise<string>> = {
  "`get_approval`": async (url) =>
    (await send<{ content: [{ text: string }] }>(url, makeToolCall("get_approval"))).content[0].text,
  "the page": async (url) => (await fetch(new URL("/approvals", url))).text(),
};

/** The inbox has 75 rows, of which a tool's result drops some to fit its size limit. */
const minInboxRows = 50;

export function benchmarkInbox(): Promise<Row[]> {
  return withInbox(1000, (few) =>
    withInbox(100_000, async (many) => {
      const rows: Row[] = [];
      for (const [name, read] of Object.entries(readers)) {
        const list = (url: string) =>
          makeTimer(async () => {
            const rowCount = (await read(url)).match(/Refund order/g)?.length ?? 0;
            if (rowCount < minInboxRows)
              throw new Error(`${name} lists ${rowCount} rows, expected ${minInboxRows} or more.`);
          });
        const ms = await measureMedians({ porthole: list(many), peer: list(few) }, sampling.calls / 4);
        const work = `Inbox at 100,000 approvals: ${name}`;
        rows.push({ ...ms, work, unit: " ms", peerName: "at 1,000", target: ratioAtMost(2) });
      }
      return rows;
    }),
  );
}
