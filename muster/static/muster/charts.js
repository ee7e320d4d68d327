// Draws each <canvas data-chart="ID"> from the JSON in the element with that id, and again after htmx
// replaces the JSON. muster/web/charts.py writes that JSON.

const TONES = { main: "--accent", quiet: "--pico-form-element-border-color", warn: "--warn", muted: "--pico-muted-color" };

// A canvas cannot read light-dark() colours, so an element resolves them.
function colour(variable) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(${variable})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

function configuration(chart) {
  const axis = (title, extra) => ({
    title: { display: Boolean(title), text: title },
    grid: { color: colour("--line") },
    ...extra,
  });
  const points = chart.series.flatMap((series) => series.data);
  const numeric = (coordinate) => {
    // An axis of counts has no ticks between whole numbers.
    const isWhole = points.every((point) => Number.isInteger(chart.kind === "line" ? point[coordinate] : point));
    return { type: "linear", beginAtZero: true, ticks: isWhole ? { precision: 0 } : {} };
  };
  const label = (place) => chart.labels[place].replace(/^(.{19}).{2,}$/su, "$1…");
  const named = { type: "category", grid: { display: false }, ticks: { autoSkip: !chart.horizontal, callback: label } };
  return {
    type: chart.kind,
    data: {
      labels: chart.labels,
      datasets: chart.series.map((series) => ({
        label: series.label,
        data: series.data,
        backgroundColor: colour(TONES[series.tone]),
        borderColor: colour(TONES[series.tone]),
        borderDash: series.dashed ? [6, 4] : [],
        borderWidth: chart.kind === "line" ? 2 : 0,
        borderRadius: 3,
        maxBarThickness: 36,
        pointRadius: series.data.length === 1 ? 3 : 0,
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: chart.horizontal ? "y" : "x",
      interaction: { mode: "nearest", intersect: false },
      plugins: { legend: { display: chart.series.length > 1, position: "bottom", labels: { boxWidth: 12 } } },
      scales: {
        x: axis(chart.x_title, chart.kind === "line" || chart.horizontal ? numeric(0) : named),
        y: axis(chart.y_title, chart.horizontal ? named : numeric(1)),
      },
    },
  };
}

function drawCharts() {
  Chart.defaults.color = colour("--pico-muted-color");
  for (const chart of Object.values(Chart.instances)) if (!chart.canvas.isConnected) chart.destroy();
  for (const canvas of document.querySelectorAll("canvas[data-chart]")) {
    const wanted = configuration(JSON.parse(document.getElementById(canvas.dataset.chart).textContent));
    const drawn = Chart.getChart(canvas);
    if (drawn) Object.assign(drawn, { data: wanted.data, options: wanted.options }).update();
    else new Chart(canvas, wanted);
  }
}

drawCharts();
document.addEventListener("htmx:afterSwap", drawCharts);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
