// Mouse, touch and keyboard.

const DRAG_DISTANCE = 6;
const KEY_STEP = 16;
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TOOL_KEYS = { "+": "in", "=": "in", "-": "out", 0: "fit", t: "tidy" };

function listenToPointers(canvas) {
  const { drawing } = canvas;
  const { svg } = drawing;
  const fingers = new Map();
  const screenPoint = (event) => ({ x: event.clientX, y: event.clientY });
  let press = null;

  function dropTarget(event) {
    const point = drawing.locate(screenPoint(event));
    const from = drawing.node(press.item.name);
    const aimed = drawing.nodes.findLast((node) => node !== from && isInside(node, point, 5));
    const grabbed = drawing.locate(press.start);
    const centre = { x: from.x + point.x - grabbed.x, y: from.y + point.y - grabbed.y };
    return { from, point: centre, aimed };
  }

  svg.onpointerdown = (event) => {
    if (event.button > 0) return;
    svg.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, screenPoint(event));
    const item = event.target.closest(".node, .edge")?.item;
    press = fingers.size === 1 ? { item, start: screenPoint(event), dragged: false } : null;
    drawing.showDrag(null);
  };

  svg.onpointermove = (event) => {
    const [before, now] = [fingers.get(event.pointerId), screenPoint(event)];
    if (!before) return;
    fingers.set(event.pointerId, now);
    if (fingers.size === 2) {
      const other = [...fingers.values()].find((finger) => finger !== now);
      drawing.zoom(distance(now, other) / (distance(before, other) || 1), other);
    } else if (press && (press.dragged ||= distance(now, press.start) > DRAG_DISTANCE)) {
      if (press.item?.name === undefined) return drawing.pan(now.x - before.x, now.y - before.y);
      const { from, point, aimed } = dropTarget(event);
      drawing.showDrag(from, point, aimed);
    }
  };

  svg.onpointerup = (event) => {
    if (press && !press.dragged) {
      canvas.choose(press.item);
    } else if (press?.item?.name !== undefined) {
      const { from, point, aimed } = dropTarget(event);
      const frame = svg.getBoundingClientRect();
      const view = { x: frame.x + frame.width / 2, y: frame.y + frame.height / 2 };
      const inView = isInside({ ...view, width: frame.width, height: frame.height }, screenPoint(event));
      if (inView && aimed) canvas.send({ type: "add", nodes: [from.name, aimed.name] });
      else if (inView) canvas.move(from, point);
    }
    svg.onpointercancel(event);
  };

  svg.onpointercancel = (event) => {
    fingers.delete(event.pointerId);
    press = null;
    drawing.showDrag(null);
  };

  // A plain wheel scrolls the page. A trackpad's pinch arrives as a wheel with Ctrl.
  svg.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      drawing.zoom(Math.exp(-Math.min(Math.max(event.deltaY, -25), 25) / 100), screenPoint(event));
    },
    { passive: false },
  );
}

function listenToKeys(root, canvas) {
  const { drawing } = canvas;

  function actionFor(event) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const focused = event.target.item;
    const item = focused ?? canvas.selectedItem();
    if (event.ctrlKey || event.metaKey) {
      const tool = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key];
      return tool && (() => canvas.use(tool));
    }
    if (key === "Escape") return () => canvas.choose(undefined);
    if (focused && (key === "Enter" || key === " ")) return () => canvas.choose(focused);
    if (key in TOOL_KEYS) return () => canvas.use(TOOL_KEYS[key]);
    if (key in ARROW_KEYS) {
      const [dx, dy] = ARROW_KEYS[key].map((n) => n * KEY_STEP);
      if (item?.name === undefined) return () => drawing.pan(-2 * dx, -2 * dy);
      return () => canvas.move(item, { x: item.x + dx, y: item.y + dy });
    }
    return item && choicesFor(item, canvas).find((choice) => choice.keys.includes(key))?.act;
  }

  root.onkeydown = (event) => {
    const action = actionFor(event);
    if (!action) return;
    // Streamlit has shortcuts of its own, such as R to rerun.
    event.stopPropagation();
    event.preventDefault();
    action();
  };

  root.addEventListener("focusin", ({ target }) => {
    if (target.item?.name !== undefined && target.matches(":focus-visible")) drawing.reveal(target.item);
  });
}
