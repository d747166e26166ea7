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

export const curveColour = (number) => ["#7e22ce", "#b91c1c", "#0f766e", "#a16207"][number % 4];

// A cost that is not finite is null, and leaves a gap. A curve that soars far above where the curves
// began runs off the top, so that the others can still be compared.
export function plotCosts(canvas, curves) {
  const finite = curves.flatMap(({ costs }) => costs).filter((cost) => cost !== null);
  const start = Math.max(0, ...curves.map(({ costs }) => costs[0]));
  const low = finite.reduce((a, b) => Math.min(a, b), 0);
  const high = Math.min(finite.reduce((a, b) => Math.max(a, b), low), 4 * start || Infinity) || (low ? 0 : 1);
  const steps = Math.max(1, ...curves.map(({ costs }) => costs.length));
  const pen = axes(canvas, [0, low], [steps, high], "step");
  pen.rect(LEFT, TOP, INNER, INNER + 1);
  pen.clip();
  for (const { number, costs } of curves) {
    Object.assign(pen, { strokeStyle: curveColour(number), lineWidth: 2, lineJoin: "round" });
    pen.beginPath();
    costs.forEach((cost, step) => {
      if (cost === null) return;
      const height = Math.min((cost - low) / (high - low), 100);
      pen[costs[step - 1] === null ? "moveTo" : "lineTo"](...at(step / steps, height));
    });
    pen.stroke();
  }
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
