// Draws each .chart from the JSON beside it, which annotations/dashboard/charts.py describes.
(() => {
  const css = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  // Plotly renders some HTML in its labels.
  const plain = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
  const short = (text, most) => {
    const letters = [...text];
    if (letters.length <= most) return plain(text);
    const tail = Math.floor(most / 2); // names often differ only at their end
    return plain(`${letters.slice(0, most - tail - 1).join("")}…${letters.slice(-tail).join("")}`);
  };
  const hover = (mark) => (mark ? mark.hover.map((line) => short(line, 44)).join("<br>") : "");
  const marks = (list) => ({
    hovertext: list.map(hover),
    customdata: list.map((mark) => mark?.link),
    hoverinfo: "text",
  });
  const axis = (options = {}) => ({
    automargin: true,
    fixedrange: true,
    zeroline: false,
    ticklabelstandoff: 5,
    gridcolor: css("well"),
    ...options,
    title: { text: options.title, standoff: 8 },
  });
  // Marks sit at their positions, so a name such as 007 is never read as a number.
  const namedAxis = (names, most, options) =>
    axis({
      tickvals: names.map((_, place) => place),
      ticktext: names.map((name) => short(name, most)),
      ticks: "",
      showgrid: false,
      ...options,
    });
  const countTicks = (values) => ({ tickformat: ",d", dtick: Math.max(...values) < 6 ? 1 : undefined });

  function heatMap({ names, cells }, width, titles) {
    const most = width < 420 ? 11 : 20;
    const longest = Math.min(most, Math.max(...names.map((name) => name.length)));
    const side = Math.min(names.length < 5 ? 90 : 64, (width - 7 * longest - 30) / names.length);
    const upright = longest * 7 > side;
    const size = side < 13 ? 9 : 11;
    const labelled = side >= 27;
    const tone = (name) => css(labelled ? `${name}-pale` : name); // pale enough to carry text
    const trace = {
      type: "heatmap",
      z: cells.map((row) => row.map((cell) => cell && cell.value)),
      text: cells.map((row) => row.map((cell) => cell?.text ?? "")),
      texttemplate: labelled ? "%{text}" : "",
      textfont: { size: side >= 36 ? 12 : 10, color: css("ink") },
      hovertext: cells.map((row) => row.map(hover)),
      customdata: cells.map((row) => row.map((cell) => cell?.link)),
      hoverinfo: "text",
      hoverongaps: false,
      zmin: -1,
      zmax: 1,
      colorscale: [[0, tone("against")], [0.5, css("well")], [1, tone("accent")]],
      showscale: !titles && !labelled,
      colorbar: { thickness: 8, len: 0.6, outlinewidth: 0, xpad: 4, tickvals: [-1, 0, 1] },
      xgap: side < 13 ? 1 : 2,
      ygap: side < 13 ? 1 : 2,
    };
    const common = { tickfont: { size } };
    const layout = {
      height: Math.max(side, 11) * names.length + (upright ? 5.5 * longest : 0) + (titles ? 60 : 30),
      xaxis: namedAxis(names, most, { ...common, title: titles?.x, tickangle: upright ? -90 : 0 }),
      yaxis: namedAxis(names, most, { ...common, title: titles?.y, autorange: "reversed" }),
    };
    return [[trace], layout];
  }

  const KINDS = {
    histogram({ bars }) {
      const y = bars.map((bar) => bar.value);
      const x = bars.map((_, place) => (place + 0.5) / bars.length);
      const color = x.map((margin) => css(margin < 0.2 ? "against" : "accent"));
      // On a plain scale, one tall bar of sure labels would flatten the few that need a look.
      const [tallest, ...rest] = y.filter(Boolean).sort((a, b) => b - a);
      const skewed = tallest > 20 * rest[Math.floor(rest.length / 2)];
      const log = { type: "log", dtick: 1, tickformat: ",d", range: [-0.3, Math.log10(tallest) + 0.15] };
      const yaxis = skewed
        ? axis({ title: "Items (log scale)", ...log })
        : axis({ title: "Items", rangemode: "tozero", ...countTicks(y) });
      return [
        [{ type: "bar", x, y, marker: { color }, ...marks(bars) }],
        {
          hovermode: "x", // so that the lowest bars, which matter most, are easy to hit
          bargap: 0.12,
          xaxis: axis({ title: "Margin", range: [0, 1], dtick: 0.2, showgrid: false, hoverformat: " " }),
          yaxis,
        },
      ];
    },

    bars({ bars }, width) {
      const x = bars.map((bar) => bar.value);
      const trace = {
        type: "bar",
        orientation: "h",
        x,
        text: bars.map((bar) => bar.text),
        textposition: "outside",
        cliponaxis: false,
        marker: { color: css("accent") },
        ...marks(bars),
      };
      const names = bars.map((bar) => bar.name);
      const layout = {
        height: Math.max(250, 20 * bars.length),
        bargap: bars.length < 5 ? 0.55 : 0.3,
        xaxis: axis({ visible: false, range: [0, 1.18 * Math.max(1, ...x)] }),
        yaxis: namedAxis(names, width < 420 ? 14 : 24, { autorange: "reversed" }),
      };
      return [[trace], layout];
    },

    confusion: (chart, width) => heatMap(chart, width, { x: "Vote", y: "Label" }),
    kappa: (chart, width) => heatMap(chart, width),

    scatter({ points }) {
      const looks = { People: ["accent", "circle"], Models: ["model", "square"], Flagged: ["against", "x"] };
      const size = points.length > 200 ? 6 : 10;
      const traces = Object.entries(looks).map(([name, [colour, symbol]]) => {
        const own = points.filter((point) => point.group === name);
        const [x, y] = [own.map((point) => point.x), own.map((point) => point.y)];
        const marker = { color: css(colour), symbol, size, opacity: 0.8 };
        return { type: "scatter", mode: "markers", name, x, y, marker, cliponaxis: false, ...marks(own) };
      });
      const votes = points.map((point) => point.x);
      const spread = Math.max(...votes) > 30 * Math.min(...votes);
      const scale = spread ? { type: "log", dtick: 1 } : { rangemode: "tozero", ...countTicks(votes) };
      const layout = {
        showlegend: true,
        legend: { orientation: "h", y: 1, yanchor: "bottom", x: 0 },
        xaxis: axis({ title: "Votes", ...scale }),
        yaxis: axis({ title: "Estimated accuracy", range: [0, 1.03], tickformat: ".0%" }),
      };
      return [traces, layout];
    },

    lines({ lines, log }) {
      const traces = lines.map(({ name, x, y }, place) => ({
        type: "scatter",
        mode: x.length < 20 ? "lines+markers" : "lines",
        name,
        x,
        y,
        line: { color: css(place ? "model" : "accent"), dash: place ? "dot" : "solid" },
        hovertemplate: "%{y:.4g} at iteration %{x}",
      }));
      const yaxis = axis(log ? { type: "log", exponentformat: "power", nticks: 5, minorloglabels: "none" } : {});
      const iterations = lines.map(({ x }) => x.at(-1));
      return [traces, { xaxis: axis({ title: "Iteration", showgrid: false, ...countTicks(iterations) }), yaxis }];
    },
  };

  async function draw(element) {
    const chart = JSON.parse(document.getElementById(`${element.id}-data`).textContent);
    const width = element.clientWidth;
    const [traces, own] = KINDS[chart.kind](chart, width);
    if (own.height) element.style.minHeight = `${own.height}px`;
    const layout = {
      showlegend: false,
      ...own,
      width,
      height: element.clientHeight,
      margin: { t: 6, r: 10, b: 6, l: 6 },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      font: { family: getComputedStyle(element).fontFamily, color: css("muted"), size: 12 },
      hoverlabel: { bgcolor: css("card"), bordercolor: css("edge"), font: { color: css("ink") }, align: "left" },
      barcornerradius: 3,
      dragmode: false,
    };
    const config = { displayModeBar: false, displaylogo: false, showSendToCloud: false };
    await Plotly.newPlot(element, traces, layout, config);
    element.on("plotly_click", ({ points: [{ customdata }] }) => customdata && location.assign(customdata));
  }

  const charts = [...document.querySelectorAll(".chart")];
  const onResize = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      requestAnimationFrame(() => {
        const { width, height } = target.layout ?? {};
        if (width !== target.clientWidth || height !== target.clientHeight) draw(target);
      });
    }
  });
  charts.forEach((element) => onResize.observe(element));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => charts.forEach(draw));
})();
