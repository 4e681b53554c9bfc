/** Finds the widgets and the editor that lie over the cells of a Qt view, which the view does not list. */
import type { Deadline } from "../../core/deadline.ts";
import { centre, contains, type Point } from "../../core/geometry.ts";
import type { App, Reference } from "./app.ts";
import { CALL } from "./constants.ts";
import { MAX_WHOLE_CELLS } from "./grid-reader.ts";
import { hasState, type Node, readExtents } from "./node.ts";
import type { TreeReader } from "./tree-reader.ts";

async function readWidgets(deadline: Deadline, app: App, view: Node, reader: TreeReader): Promise<Node[]> {
  const { widgetHolders } = app.unlisted!;
  const hasBlankCell = view.children.some((cell) => !cell.name && hasState(cell, "showing"));
  // While a cell is being edited, it keeps the focus state that its view has lost to the editor.
  const mayBeEditing = !hasState(view, "focused") && view.children.some((cell) => hasState(cell, "focused"));
  if (mayBeEditing || hasBlankCell && !widgetHolders.has(view.path)) await app.unlisted!.search(deadline);
  const children = await Promise.all(
    [...widgetHolders.get(view.path) ?? []].map(async (holder) =>
      await app.call<Reference[]>(deadline, holder, CALL.children) ?? []
    ),
  );
  const widgets = await Promise.all(
    children.flat().slice(0, MAX_WHOLE_CELLS).map(([, path]) => reader.readNode(path)),
  );
  return widgets.filter((widget) => widget !== undefined);
}

/** Makes each widget in view a child of its cell, and returns those widgets. */
export async function attachCellWidgets(
  deadline: Deadline,
  app: App,
  view: Node,
  reader: TreeReader,
): Promise<Node[]> {
  const widgets = await readWidgets(deadline, app, view, reader);
  const shown = widgets.filter((widget) => hasState(widget, "showing"));
  const grid = reader.gridReader(view);
  async function findCellAt(point: Point): Promise<Node | undefined> {
    // For a point in the header, Qt answers with the cell that has scrolled under it.
    const cell = await grid.cellAt(point);
    const area = cell && hasState(cell, "showing") && await readExtents(deadline, app, cell.path);
    return area && contains(area, point) ? cell : undefined;
  }
  await Promise.all(shown.map(async (widget) => {
    const area = await readExtents(deadline, app, widget.path);
    widget.parent = area && await findCellAt(centre(area));
  }));
  const attached = shown.filter(({ parent }) => parent);
  for (const widget of attached) widget.parent!.children.push(widget);
  view.hidesWidgets = attached.length > 0 && attached.length < widgets.length &&
    view.children.some((cell) => !cell.name && !hasState(cell, "showing"));
  return attached;
}
