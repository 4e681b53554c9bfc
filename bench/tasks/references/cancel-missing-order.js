const orders = await agent.launch("orders");
const rows = await orders.getByRole("table").rows();
if (!rows.some(([number]) => number === "1907")) throw new Error("Giving up: there is no order 1907.");
