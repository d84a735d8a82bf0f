import { type Cases, makeCardHelpers, makeUniqueName, times } from "./case.ts";

const paragraph = "- Refund **order 1042** to the card that paid, as [the policy](https://example.com/policy) says.\n";

export const approval: Cases = async (fixture) => {
  const { make, press } = makeCardHelpers(fixture, "load_approval");
  const fields = times(fixture.bySize(1, 50), (n) => ({
    name: `note_${n}`,
    label: `Note ${n}`,
    type: "text",
    value: "The parcel came late. ".repeat(5),
    editable: true,
  }));
  const edits = fields.map(({ name }) => ({ name, value: "Checked." }));
  const request = () => ({
    title: `Refund ${makeUniqueName()}`,
    details: paragraph.repeat(fixture.bySize(1, 100)),
    fields,
  });
  const pending = () => make("request_approval", request());
  const id = await pending();
  const inState = (state: string) => ({ large: "That request", expect: `"state":"${state}"` });
  return {
    request_approval: { ...inState("pending"), large: "50 fields, and 10,000 characters of Markdown", input: request },
    get_approval: { ...inState("pending"), input: { id } },
    load_approval: { ...inState("pending"), input: { id } },
    decide_approval: {
      ...inState("approved"),
      large: "That request, with every field edited",
      input: async () => press(await pending(), { decision: "approve", edits }),
    },
    withdraw_approval: { ...inState("cancelled"), input: async () => press(await pending()) },
    cancel_approval: { ...inState("cancelled"), input: async () => ({ id: await pending() }) },
  };
};
