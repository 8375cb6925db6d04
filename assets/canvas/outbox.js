// Edits on their way to Python. Streamlit may skip a message when another follows quickly, so each
// message carries every edit not yet acknowledged. Until then they are shown as if they were made.

const REST_MS = 150;

class Outbox {
  constructor(post) {
    this.post = post;
    this.resting = false;
    this.posted = 0;
    this.canvas = Math.random().toString(36).slice(2);
    this.count = 0;
    this.edits = [];
  }

  add(edit) {
    this.edits = [...this.edits, { ...edit, number: ++this.count }];
    this.flush();
  }

  /** At once, but then not again for a moment: a held key must not flood the server with reruns. */
  flush() {
    if (this.resting || this.posted === this.count) return;
    this.post({ canvas: this.canvas, edits: this.edits });
    this.posted = this.count;
    this.resting = true;
    setTimeout(() => {
      this.resting = false;
      this.flush();
    }, REST_MS);
  }

  acknowledge(received = {}) {
    this.edits = this.edits.filter((edit) => edit.number > (received[this.canvas] ?? 0));
  }

  preview(data) {
    if (!this.edits.length) return data;
    return { ...this.edits.reduce(previewEdit, data), cycle: [], refusal: null, canUndo: true };
  }
}

function previewEdit(graph, { type, nodes: [a, b] = [], x, y, mode }) {
  const changed = (change) => graph.nodes.map((node) => (node.name === a ? { ...node, ...change } : node));
  const replaced = (edge) =>
    (edge.cause === a && edge.effect === b) ||
    (edge.cause === b && edge.effect === a && edge.kind in EDGE_WORDS);
  const without = graph.edges.filter((edge) => !replaced(edge));
  switch (type) {
    case "move":
      return { ...graph, nodes: changed({ x, y }) };
    case "rule":
      return { ...graph, nodes: changed({ mode }) };
    case "add":
      return { ...graph, edges: [...without, { cause: a, effect: b, kind: "drawn" }] };
    case "reverse":
      return { ...graph, edges: [...without, { cause: b, effect: a, kind: "drawn" }] };
    case "remove":
    case "forbid":
    case "dismiss":
      return { ...graph, edges: without };
    default:
      return graph;
  }
}
