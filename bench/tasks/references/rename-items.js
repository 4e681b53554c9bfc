const album = agent.app("album");
const items = album.getByRole("table");
const field = album.getByLabel("New name");
for (const [index, [name]] of (await items.rows()).entries()) {
  await (index ? items.press("Down") : items.select(name));
  await agent.expect(field).toHaveValue(name);
  await field.fill(name.replace("IMG_", "Holiday "));
  await album.getByRole("button", { name: "Rename" }).click();
}
await album.getByRole("cell", { name: "Holiday 050" }).waitFor();
