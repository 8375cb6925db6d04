// Arrows between boxes. A box is {x, y, width, height}, around its centre.

const BENDS = [0, ...[1, 2, 3, 4, 5, 6, 8, 10, 13].flatMap((n) => [n * 22, n * -22])];
const SAMPLES = 24;
const HEAD = 11;

function isInside(box, point, margin = 0) {
  return (
    Math.abs(point.x - box.x) <= box.width / 2 + margin &&
    Math.abs(point.y - box.y) <= box.height / 2 + margin
  );
}

function between(a, b, share) {
  return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
}

function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

function borderPoint(box, towards, gap) {
  const across = Math.abs(towards.x - box.x) / (box.width / 2 + gap);
  const down = Math.abs(towards.y - box.y) / (box.height / 2 + gap);
  return between(box, towards, 1 / Math.max(across, down, 1));
}

function curve(from, to, bend) {
  const middle = between(from, to, 0.5);
  const scale = bend / (distance(from, to) || 1);
  const control = { x: middle.x + (to.y - from.y) * scale, y: middle.y - (to.x - from.x) * scale };
  const start = borderPoint(from, bend ? control : to, 1);
  const end = borderPoint(to, bend ? control : from, 3);
  return { start, end, control: bend ? control : between(start, end, 0.5) };
}

function pointOn({ start, control, end }, share) {
  return between(between(start, control, share), between(control, end, share), share);
}

/** The straightest curve that runs least behind other boxes. */
function route(from, to, boxes, bends = BENDS) {
  const others = boxes.filter((box) => box !== from && box !== to);
  let best;
  for (const bend of bends) {
    const path = curve(from, to, bend);
    const points = Array.from({ length: SAMPLES }, (_, n) => pointOn(path, (n + 0.5) / SAMPLES));
    const crossed = points.filter((point) => others.some((box) => isInside(box, point, 5))).length;
    const cost = crossed + Math.abs(bend) / 150;
    if (!best || cost < best.cost) best = { ...path, cost };
    if (!crossed) break;
  }
  return best;
}

/** SVG paths for a curve's line and for its arrowhead. */
function arrowPaths({ start, control, end }, head = HEAD) {
  const base = between(end, control, Math.min(1, head / (distance(end, control) || 1)));
  const wing = { x: (end.y - base.y) * 0.45, y: (base.x - end.x) * 0.45 };
  return {
    line: `M${start.x} ${start.y}Q${control.x} ${control.y} ${base.x} ${base.y}`,
    head: `M${end.x} ${end.y}L${base.x + wing.x} ${base.y + wing.y}L${base.x - wing.x} ${base.y - wing.y}Z`,
  };
}
