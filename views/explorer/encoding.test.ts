import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeBasic, encodeBasic, partRows, queryRows } from "./encoding.ts";

test("an edit to a query encodes only what changed", () => {
  const query = queryRows("http://a/%2f?x=%7e+1&flag&x=100%&&y[]=a=b#top?z");
  assert.deepEqual(
    query.rows.map(({ name, value }) => `${name}:${value}`),
    ["x:~ 1", "flag:", "x:100%", ":", "y[]:a=b"],
  );
  assert.equal(query.edit(4, { value: "é &" }), "http://a/%2f?x=%7e+1&flag&x=100%&&y[]=%C3%A9%20%26#top?z");
  assert.equal(query.remove(0), "http://a/%2f?flag&x=100%&&y[]=a=b#top?z");
  assert.equal(queryRows("http://a/?x=1").remove(0), "http://a/");
});

test("an edit to a part keeps the others, and no value can end its part", () => {
  const contentType = "multipart/form-data; boundary=B";
  const file = '--B\r\ncontent-disposition: form-data; filename="f"; name="a"\r\nX-Own: 1\r\n\r\n1\n2\r\n';
  const body = `${file}--B\r\nContent-Disposition: form-data; name="b"\r\n\r\n\r\n--B--`;
  const parts = partRows({ contentType, body });
  assert.ok(parts);
  assert.equal(
    parts.edit(1, { name: '$&"', value: "x", type: "a/b" }).body,
    `${file}--B\r\nContent-Disposition: form-data; name="$&%22"\r\nContent-Type: a/b\r\n\r\nx\r\n--B--`,
  );
  const values = partRows(parts.edit(1, { value: "\r\n--B--" }))?.rows.map(({ value }) => value);
  assert.deepEqual(values, ["1\n2", "\r\n--B--"]);
  assert.equal(partRows({ contentType, body: "something else" }), undefined);
});

test("a Basic login is UTF-8, and its password may have colons", () => {
  assert.equal(encodeBasic("mé", "p:w"), Buffer.from("mé:p:w").toString("base64"));
  assert.deepEqual(decodeBasic(encodeBasic("mé", "p:w")), ["mé", "p:w"]);
});
