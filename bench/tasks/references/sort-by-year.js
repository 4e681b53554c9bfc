for (const { name } of await agent.fs.list("Invoices")) {
  const year = name.match(/^(\d{4})-/)?.[1];
  if (!year) continue;
  await agent.fs.mkdir(`Invoices/${year}`);
  await agent.fs.move(`Invoices/${name}`, `Invoices/${year}/${name}`);
}
