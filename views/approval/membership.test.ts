import assert from "node:assert/strict";
import { test } from "node:test";
import { useTeam } from "../testing/team.ts";

const team = useTeam();

test("user remove withdraws a request, and inviting the person again does not restore it", async () => {
  const admin = await team.person("ada@example.com", "admin");
  const requester = await team.person("ray@example.com");
  const { id } = (await requester.call("request_approval", { title: "Deploy", level: "review" })).structuredContent;

  const page = await admin.page("/admin/people");
  await page.getByRole("link", { name: requester.email }).click();
  await page.getByRole("link", { name: "Remove from the team" }).click();
  await page.getByText("The pending review “Deploy”").waitFor();

  await team.cli(["user", "remove", requester.email]);
  await team.cli(["user", "add", requester.email]);
  assert.equal((await admin.call("get_approval", { id })).structuredContent.state, "cancelled");
});
