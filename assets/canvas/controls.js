// What can be done with the thing that is selected. The bar's buttons and the keys share this list.

const HINT =
  "Drag a box onto another to add an arrow, or onto empty space to move it. " +
  "Click a box to set its rule, or an arrow to change it.";
const DELETE_KEYS = ["Delete", "Backspace"];

function choicesFor(item, canvas) {
  if (item.name !== undefined) {
    const rules = (item.modes ?? []).map((mode, n) => ({
      label: canvas.data.modeNames[mode],
      keys: [String(n + 1)],
      pressed: mode === item.mode,
      act: () => canvas.send({ type: "rule", nodes: [item.name], mode }),
    }));
    return [...rules, { label: "Add arrow…", keys: ["a"], act: () => canvas.startArrow(item.name) }];
  }
  const [forward, backward] = [[item.cause, item.effect], [item.effect, item.cause]];
  const edit = (label, keys, type, nodes) => ({ label, keys, act: () => canvas.send({ type, nodes }) });
  if (item.kind === "refused") return [];
  if (item.kind in EDGE_WORDS) {
    return [
      edit(`Accept ${forward.join(" → ")}`, ["a"], "add", forward),
      edit(`Accept ${backward.join(" → ")}`, ["r"], "add", backward),
      edit("Dismiss", DELETE_KEYS, "dismiss", forward),
    ];
  }
  return [
    edit("Reverse", ["r"], "reverse", forward),
    edit("Delete", DELETE_KEYS, "remove", forward),
    edit("Delete and never suggest", ["f"], "forbid", forward),
  ];
}

function showBars(root, canvas, graph) {
  const focused = root.getRootNode().activeElement;
  const item = canvas.selectedItem();
  const choices = item && !canvas.arrowFrom ? choicesFor(item, canvas) : [];
  let message = HINT;
  if (canvas.arrowFrom) message = `Now choose what ${canvas.arrowFrom} causes. Escape cancels.`;
  else if (item?.kind === "unsure") message = "The data can't tell which way";
  else if (item) message = item.name ?? (item.kind === "suggested" ? "Suggested" : `${item.cause} → ${item.effect}`);
  else if (graph.refusal) message = graph.refusal;

  root.querySelector(".message").textContent = message;
  root.classList.toggle("chosen", Boolean(item));
  root.classList.toggle("refused", message === graph.refusal);
  root.classList.toggle("pending", canvas.outbox.edits.length > 0);
  root.querySelector("[data-tool=undo]").disabled = !graph.canUndo;
  root.querySelector("[data-tool=redo]").disabled = !graph.canRedo;

  // Buttons are reused, so that one being pressed or focused is not pulled away by a redraw.
  const holder = root.querySelector(".choices");
  while (holder.children.length > choices.length) holder.lastChild.remove();
  choices.forEach(({ label, keys, pressed, act }, n) => {
    const button = holder.children[n] ?? holder.appendChild(document.createElement("button"));
    if (button.textContent !== label) button.textContent = label;
    Object.assign(button, { title: `Key: ${keys[0]}`, ariaPressed: pressed ?? null, onclick: act });
  });
  // Keys must keep working after the button that had the focus goes.
  if (focused && (!focused.isConnected || focused.disabled)) canvas.drawing.svg.focus({ preventScroll: true });
}
