import assert from "node:assert/strict";
import { test } from "node:test";
import type { Card, Options } from "../testing/harness.ts";
import { useTeam } from "../testing/team.ts";

const team = useTeam();
const getRequester = () => team.person("ana@example.com");

let requestCount = 0;
async function openRequestCard(args: object = {}, options: Options = {}) {
  const card = await (await getRequester()).open(
    "request_approval",
    { title: `Refund order ${++requestCount}`, ...args },
    options,
  );
  await card.page.setViewportSize({ width: 1280, height: 2000 }); // Playwright cannot scroll the page from the frame
  return card;
}
const getButton = (card: Card, name: string) => card.view.getByRole("button", { name, exact: true });
const waitForText = (card: Card, text: string | RegExp) => card.view.getByText(text).waitFor();

const getTextbox = (card: Card, name: string) => card.view.getByRole("textbox", { name, exact: true });

const amount = { name: "amount", label: "Amount", type: "decimal", value: "80.00", max: "100", editable: true };

test("every type of field is edited and checked, and the decision reaches the model in all three ways", async () => {
  const editable = [
    amount,
    { name: "Reference", type: "text", required: true },
    { name: "Note", type: "long_text", value: "Hello,\nWe are sorry.\nSupport" },
    { name: "Notify", type: "yes_no", value: "yes" },
    { name: "Method", type: "choice", options: ["Card", "Store credit"], value: "Card" },
    { name: "Items", type: "choices", options: ["Lamp", "Shade", "Bulb"], value: "Shade" },
    { name: "Pay on", type: "date", value: "2030-01-31", min: "2030-01-10" },
  ].map((field) => ({ ...field, editable: true }));
  const diff = { name: "Order", type: "diff", before: "id: 7\nstate: paid", value: "id: 7\nstate: refunded" };
  const options = { timeZone: "Pacific/Apia", host: "harshest" } as const;
  const card = await openRequestCard({ details: "Charged **twice**.", fields: [...editable, diff] }, options);
  const { id } = card.result.structuredContent;
  await waitForText(card, "Written by the model");
  await waitForText(card, /The model asked on your behalf through \S+/);
  await waitForText(card, "24 hours left");
  assert.deepEqual(await card.view.locator(".diff :is(del, ins)").allTextContents(), [
    "state: paid",
    "state: refunded",
  ]);

  await getTextbox(card, "Amount").fill("80"); // the same number, so no edit
  await getButton(card, "Approve").click();
  await waitForText(card, 'The field "Reference" is required.');
  await getTextbox(card, "Reference").fill("R-1");
  await getTextbox(card, "Amount").fill("100.000000000000000001");
  await getButton(card, "Approve with edits").click();
  await waitForText(card, 'The field "Amount" must be at most 100.');
  assert.equal(await getTextbox(card, "Amount").getAttribute("aria-invalid"), "true");

  await getTextbox(card, "Amount").fill("30.000000000000000001");
  await getTextbox(card, "Note").fill("Hello,\nWe are very sorry.\nSupport");
  for (const option of ["No", "Store credit", "Lamp"]) await card.view.getByLabel(option, { exact: true }).check();
  await getButton(card, "Calendar for Pay on").click();
  assert.ok(await getButton(card, "Wednesday, January 9, 2030").isDisabled());
  await getTextbox(card, "Comment").fill("Same card, please.");
  await card.checkAccessibility();
  await getButton(card, "Thursday, January 31, 2030").press("ArrowDown");
  await card.view.locator(":focus").press("Enter");
  assert.equal(await getTextbox(card, "Pay on").inputValue(), "2030-02-07");
  await getButton(card, "Approve with edits").click();

  assert.match(await card.context(/is approved/), /Same card, please\./);
  await getButton(card, "Continue in the chat").click();
  assert.match(await card.message(id), /is approved with edits\..*\s+My comment: Same card, please\./);
  const { values } = (await (await getRequester()).call("get_approval", { id })).structuredContent;
  assert.deepEqual(
    values.slice(0, editable.length).map(({ value }: { value: string }) => value),
    [
      "30.000000000000000001",
      "R-1",
      "Hello,\nWe are very sorry.\nSupport",
      "no",
      "Store credit",
      "Lamp\nShade",
      "2030-02-07",
    ],
  );
  await card.checkAccessibility();
});

test("an open card follows a review without losing what is typed, and the requester accepts an edit", async () => {
  const ben = await team.person("ben@example.com", "approver");
  const card = await openRequestCard({ level: "review", fields: [amount] });
  const { url } = card.result.structuredContent;
  // From here on the card calls as a chat does: with a token, not a signed-in browser.
  const authorization = `Bearer ${(await getRequester()).token}`;
  await card.page.route("/mcp", (route) =>
    route.continue({ headers: { ...route.request().headers(), authorization } }),
  );
  await waitForText(card, "Review: 0 of 1 approval");
  assert.equal(await getButton(card, "Approve").count(), 0);
  await getTextbox(card, "Comment").fill("Fine by me");

  const page = await ben.visit(url);
  await getTextbox(page, "Amount").fill("30");
  await getTextbox(page, "Comment").fill("Only as store credit");
  await getButton(page, "Approve with edits").click();
  await waitForText(page, "wait for ana@example.com to accept");

  await waitForText(card, "This changed while it was open");
  assert.equal(await getTextbox(card, "Amount").inputValue(), "30");
  assert.equal(await getTextbox(card, "Comment").inputValue(), "Fine by me");
  await card.checkAccessibility();
  assert.equal(await getButton(card, "Accept edits").count(), 0);
  await getButton(card, "Open the page to decide").click();
  assert.equal(await card.link(), url);
  await getButton(await (await getRequester()).visit(url), "Accept edits").click();
  assert.match(await card.context(/is approved/), /30/);
  await waitForText(page, "ana@example.com accepted the edits");
  await waitForText(card, "It will not run anything itself");
  assert.match(
    await card.context(/is approved/),
    /ben@example.com approved it at \S+ Their comment: "Only as store credit"/,
  );
  await getButton(card, "Continue in the chat").click();
  assert.match(
    await card.message("is approved"),
    /runs nothing itself.*from ben@example.com .*"Only as store credit"/s,
  );
});

test("an optional field is cleared and approved", async () => {
  const card = await openRequestCard({ fields: [{ name: "Note", type: "text", value: "Sorry", editable: true }] });
  await getTextbox(card, "Note").fill("");
  await getButton(card, "Approve with edits").click();
  assert.match(await card.context(/is approved/), /from "Sorry" to ""/);
  const { values } = (await (await getRequester()).call("get_approval", { id: card.result.structuredContent.id }))
    .structuredContent;
  assert.deepEqual(values, [{ name: "Note", value: "" }]);
});

test("JSON is edited by value, and everything else stays as written", async () => {
  const value = String.raw`{"id": 9007199254740993, "prices": [80.00, 1e3],  "city": "K\u00f6ln", "note": "", "a.b": "\u202e"}`;
  const card = await openRequestCard(
    { fields: [{ name: "Body", type: "json", value, editable: true }] },
    { width: 360 },
  );
  assert.equal(await getTextbox(card, "id").inputValue(), "9007199254740993");
  assert.equal(await getTextbox(card, "city").inputValue(), "Köln");
  assert.equal(await getTextbox(card, '"a.b"').inputValue(), String.raw`"\u202e"`);

  await getTextbox(card, "prices.0").fill("49,50"); // in an array, this would be valid JSON with one more item
  await waitForText(card, "at prices.0 takes a number such as 49.50");
  assert.ok(await getButton(card, "Approve with edits").isDisabled());
  await getButton(card, "Undo").click();
  assert.equal(await getTextbox(card, "prices.0").inputValue(), "80.00");

  await getButton(card, "Source").click();
  await getTextbox(card, "Body").fill('{"id": 1,}');
  await waitForText(card, "is not valid JSON");
  await getTextbox(card, "Body").fill(value);
  await getButton(card, "Values").click();
  await getTextbox(card, "prices.0").fill("30.00");
  await getTextbox(card, "note").fill('Say "hi"');
  await card.view.locator(".decision").getByText("Body › prices.0").waitFor();
  assert.deepEqual(await card.view.locator(".decision mark").allTextContents(), ["8", "3", String.raw`Say \"hi\"`]);
  await card.checkAccessibility();
  await getButton(card, "Approve with edits").click();
  await card.view.getByRole("list", { name: "History" }).getByText("Body › prices.0").waitFor();
  const { values } = (await (await getRequester()).call("get_approval", { id: card.result.structuredContent.id }))
    .structuredContent;
  assert.equal(values[0].value, value.replace("80.00", "30.00").replace('""', String.raw`"Say \"hi\""`));
});

test("a demoted approver's open card says that they have no access", async () => {
  const cy = await team.person("cy@example.com", "approver");
  const { url } = (await (await getRequester()).call("request_approval", { title: "Deploy", level: "review" }))
    .structuredContent;
  const page = await cy.visit(url);
  await waitForText(page, "You can approve or reject this");
  await team.cli(["user", "role", cy.email, "member"]);
  await waitForText(page, "You have no access to this request any more");
  assert.equal(await getButton(page, "Approve").count(), 0);
});

test("a card notices a rejection made elsewhere, and has no buttons once it is reopened", async () => {
  const card = await openRequestCard({}, { host: "claude-desktop" });
  await getTextbox(card, "Comment").fill("Half a thought");
  const page = await (await getRequester()).visit(card.result.structuredContent.url);
  await getTextbox(page, "Comment").fill("a".repeat(2001));
  await waitForText(page, "1 character too long");
  assert.ok(await getButton(page, "Reject").isDisabled());
  await getTextbox(page, "Comment").fill("Wrong order");
  await getButton(page, "Reject").click();

  assert.match(await card.context(/is rejected/), /Wrong order/);
  await waitForText(card, "Your comment was not sent: Half a thought");
  await card.reopen();
  await waitForText(card, "You rejected this");
  assert.equal(await card.view.getByRole("button").count(), 0);
});

test("the model's text stays text and fits a phone, and a repeated request is withdrawn", async () => {
  const details = `<img src=x onerror=alert(1)>\n\n![logo](https://a.test/logo.png)\n\n${"wide".repeat(80)}`;
  const request = { title: "<b>Pay</b>", details, fields: [{ name: "<img>", type: "text", value: "w".repeat(300) }] };
  await (await getRequester()).call("request_approval", request);
  const card = await openRequestCard(request, { width: 320, host: "short" });
  for (const text of ["<b>Pay</b>", "<img src=x onerror=alert(1)>"]) await waitForText(card, text);
  assert.equal(await card.view.getByText("same request as before").count(), card.givenWhole ? 1 : 0);
  assert.equal(await card.view.locator("img").count(), 0);
  assert.ok(await card.view.locator(".proposal").evaluate((frame) => frame.scrollWidth <= frame.clientWidth));
  await card.view.getByRole("link").click();
  const linkURL = "https://a.test/logo.png";
  if (card.offers("links")) assert.equal(await card.link(), linkURL);
  else await (await card.frame()).waitForFunction((text) => String(getSelection()).includes(text), linkURL);
  await card.checkAccessibility();
  await getButton(card, "Source").click();
  await waitForText(card, "![logo](https://a.test/logo.png)");

  await getButton(card, "Withdraw").click();
  await card.context(/Do not go ahead/);
  await card.reopen();
  await waitForText(card, "You withdrew this");
  assert.equal(await getButton(card, "Approve").count(), 0);
});

test("an open card expires", async () => {
  const card = await openRequestCard({ expires_in_seconds: 3 });
  await waitForText(card, "Nobody decided in time");
  assert.equal(await getButton(card, "Approve").count(), 0);
});
