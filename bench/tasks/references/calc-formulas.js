const calc = agent.app("soffice");
await calc.getByRole("table").range("D1:D4").fill([["Total"], ["=B2*C2"], ["=B3*C3"], ["=B4*C4"]]);
await calc.menu("File", "Save");
