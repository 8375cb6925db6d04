// Streamlit calls the default export whenever Python sends data. The canvas is made only once.

class Canvas {
  constructor(root, editable) {
    this.root = root;
    this.drawing = new Drawing(root.querySelector("svg"));
    this.outbox = new Outbox((message) => this.setStateValue("outbox", message));
    this.selected = null;
    this.arrowFrom = null;
    this.width = 0;
    this.resizing = new ResizeObserver(() => root.clientWidth !== this.width && this.fit());
    this.resizing.observe(root);
    if (!editable) return;
    root.classList.add("editable");
    this.drawing.svg.setAttribute("tabindex", 0);
    for (const button of root.querySelectorAll("[data-tool]")) {
      button.onclick = () => this.use(button.dataset.tool);
    }
    listenToPointers(this);
    listenToKeys(root, this);
  }

  receive(data, setStateValue) {
    const before = new Map(this.drawing.nodes.map((node) => [node.name, node]));
    const isNewRefusal = data.refusal && (this.outbox.edits.length || data.refusal !== this.data?.refusal);
    Object.assign(this, { data, setStateValue });
    this.outbox.acknowledge(data.received);
    if (isNewRefusal && !this.outbox.edits.length) this.selected = null;
    this.redraw();
    const moved = this.drawing.nodes.filter((node) => !before.has(node.name) || distance(before.get(node.name), node));
    // One node that moves is an undo, and the view stays. More are a new layout.
    if (!data.editable || moved.length > 1 || before.size !== data.nodes.length) this.fit();
  }

  redraw() {
    const graph = this.outbox.preview(this.data);
    this.drawing.show(graph, this.selected);
    if (graph.editable) showBars(this.root, this, graph);
  }

  fit() {
    this.width = this.root.clientWidth;
    this.drawing.fit(this.data.heights, !this.data.editable);
  }

  selectedItem() {
    return this.drawing.elements.get(this.selected)?.item;
  }

  choose(item) {
    const cause = this.arrowFrom;
    this.arrowFrom = null;
    if (cause && item?.name !== undefined && item.name !== cause) {
      return this.send({ type: "add", nodes: [cause, item.name] });
    }
    this.selected = item ? idOf(item) : null;
    this.redraw();
  }

  startArrow(name) {
    this.arrowFrom = name;
    this.drawing.elements.get(idOf({ name })).focus({ preventScroll: true });
    this.redraw();
  }

  move(node, { x, y }) {
    this.send({ type: "move", nodes: [node.name], x: Math.round(x), y: Math.round(y) });
  }

  send(edit) {
    if (edit.type !== "rule" && edit.type !== "move") this.selected = null;
    this.arrowFrom = null;
    this.outbox.add(edit);
    this.redraw();
  }

  use(tool) {
    if (tool === "fit") this.fit();
    else if (tool === "in" || tool === "out") this.drawing.zoom(tool === "in" ? 1.25 : 0.8);
    else if (tool === "tidy") this.send({ type: tool, suggested: this.suggestedPairs() });
    else this.send({ type: tool });
  }

  suggestedPairs() {
    return this.data.edges.filter((edge) => edge.kind in EDGE_WORDS).map((edge) => [edge.cause, edge.effect]);
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".canvas");
  root.canvas ??= new Canvas(root, data.editable);
  root.canvas.receive(data, setStateValue);
  return () => root.canvas.resizing.disconnect();
}
