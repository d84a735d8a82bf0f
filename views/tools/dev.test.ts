import assert from "node:assert/strict";
import { test } from "node:test";
import { stop } from "esbuild";
import { getHostPage } from "./dev/views.ts";

test("the host page of make dev subscribes to the proxy's events", async (t) => {
  t.after(stop);
  assert.ok((await getHostPage()).includes('"/dev/events"'));
});
