import assert from "node:assert/strict";

const READER = `
import json, sys, xml.etree.ElementTree as tree
root = tree.parse(sys.argv[1]).getroot()
for total, tag in [("tests", "testcase"), ("failures", "failure"), ("errors", "error")]:
    assert int(root.get(total)) == len(list(root.iter(tag))), total
print(json.dumps([
    {**case.attrib, **{part.tag: part.text for part in case}, **{p.get("name"): p.get("value") for p in case.iter("property")}}
    for case in root.iter("testcase")
]))`;

/** The test cases of a JUnit file as a real XML parser reads them, each with its attributes and parts. */
export function casesIn(path) {
  const { success, stdout, stderr } = new Deno.Command("python3", { args: ["-c", READER, path] })
    .outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  return JSON.parse(new TextDecoder().decode(stdout));
}
