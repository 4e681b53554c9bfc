const orders = agent.app("orders");
await orders.getByRole("cell", { name: "1097" }).click();
await orders.getByRole("button", { name: "Cancel Order" }).click();
await orders.getByText("Cancel order 1097?").waitFor();
await orders.getByRole("button", { name: "Yes" }).click();
await orders.getByText("Order 1097 is cancelled.").waitFor();
