import { type Cases, makeCardHelpers } from "./case.ts";

export const hello: Cases = async (fixture) => {
  const { make, press } = makeCardHelpers(fixture, "load_hello");
  const id = await make("hello", { name: "Ada" });
  return {
    hello: { input: { name: "Ada" }, expect: "Hello, Ada!" },
    get_time: { input: {}, expect: /"time":"\d{4}-/ },
    wave: { input: () => press(id), expect: /"waves":[1-9]/ },
    load_hello: { input: { id }, expect: "Hello, Ada!" },
  };
};
