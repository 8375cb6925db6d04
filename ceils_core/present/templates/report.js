// Each figure is drawn once, no wider than its box, which fits on paper as well.
for (const box of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(box.dataset.figure);
  Plotly.newPlot(box, data, layout, { displayModeBar: false });
}
