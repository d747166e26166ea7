// The two plots of training. Each fills a square canvas, with room for the axes' labels.
const SIDE = 400, LEFT = 56, TOP = 12, INNER = 332;
const COLOURS = [[37, 99, 235], [234, 88, 12], [22, 163, 74], [147, 51, 234], [202, 138, 4], [8, 145, 178]];
const colourOf = (label) => COLOURS[label % COLOURS.length];
const at = (x, y) => [LEFT + x * INNER, TOP + (1 - y) * INNER]; // from the unit square
const short = (number) => String(Number(number?.toPrecision(3)));

function axes(canvas, low, high, title) {
  canvas.width = canvas.height = 2 * SIDE;
  const pen = canvas.getContext("2d");
  pen.scale(2, 2);
  Object.assign(pen, { font: "14px system-ui, sans-serif", fillStyle: "#4b5563", strokeStyle: "#9ca3af" });
  pen.strokeRect(LEFT, TOP, INNER, INNER);
  const label = (text, align, x, y) => ((pen.textAlign = align), pen.fillText(text, x, y));
  label(short(high[1]), "right", LEFT - 6, TOP + 10);
  label(short(low[1]), "right", LEFT - 6, TOP + INNER);
  label(short(low[0]), "left", LEFT, TOP + INNER + 18);
  label(title, "center", LEFT + INNER / 2, TOP + INNER + 18);
  label(short(high[0]), "right", LEFT + INNER, TOP + INNER + 18);
  return pen;
}

// A cost that is not finite is null, and leaves a gap.
export function plotCosts(canvas, costs) {
  const finite = costs.filter((cost) => cost !== null);
  const low = finite.reduce((a, b) => Math.min(a, b), 0);
  const high = finite.reduce((a, b) => Math.max(a, b), low) || (low ? 0 : 1);
  const steps = Math.max(costs.length, 1);
  const pen = axes(canvas, [0, low], [steps, high], "step");
  Object.assign(pen, { strokeStyle: "#b91c1c", lineWidth: 2, lineJoin: "round" });
  costs.forEach((cost, step) => {
    if (cost === null) return;
    pen[costs[step - 1] === null ? "moveTo" : "lineTo"](...at(step / steps, (cost - low) / (high - low)));
  });
  pen.stroke();
}

// Each pixel takes the colour of the class with the best score, interpolated from the grid.
// It is palest where the two best are level, and dark on the boundary itself.
export function plotPlane(canvas, { scores, points, labels, low, high }) {
  const pen = axes(canvas, low, high, "");
  const image = new ImageData(INNER, INNER), cells = scores.length - 1, classes = scores[0][0].length;
  const winners = new Int32Array(INNER * INNER);
  for (let pixel = 0; pixel < winners.length; pixel++) {
    const row = Math.floor(pixel / INNER), column = pixel % INNER;
    const x = ((column + 0.5) / INNER) * cells, y = (1 - (row + 0.5) / INNER) * cells;
    const i = Math.floor(y), j = Math.floor(x), up = y - i, across = x - j;
    let best = -Infinity, second = -Infinity;
    for (let k = 0; k < classes; k++) {
      const below = scores[i][j][k] * (1 - across) + scores[i][j + 1][k] * across;
      const above = scores[i + 1][j][k] * (1 - across) + scores[i + 1][j + 1][k] * across;
      const score = below * (1 - up) + above * up;
      second = Math.max(second, Math.min(score, best));
      if (score > best) (best = score), (winners[pixel] = k);
    }
    const winner = winners[pixel];
    const isEdge = (column && winners[pixel - 1] !== winner) || (row && winners[pixel - INNER] !== winner);
    image.data.set(isEdge ? [17, 24, 39] : colourOf(winner), 4 * pixel);
    image.data[4 * pixel + 3] = isEdge ? 255 : 16 + 64 * Math.min(best - second, 1);
  }
  const layer = new OffscreenCanvas(INNER, INNER);
  layer.getContext("2d").putImageData(image, 0, 0);
  pen.drawImage(layer, LEFT, TOP);
  pen.strokeStyle = "white";
  points.forEach((point, k) => {
    pen.fillStyle = `rgb(${colourOf(labels[k])})`;
    pen.beginPath();
    pen.arc(...at(...point), 4, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  });
}
