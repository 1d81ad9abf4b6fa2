// Saving the graph as a page, as pprof or as an image.

import { element } from "../flame/dom.js";
import { DOT } from "../flame/format.js";
import { request } from "./api.js";
import { Dialog } from "./dialog.js";
import { save } from "./parts.js";
import { shown } from "./screen.js";
import { formatSpan, formatZone } from "./time.js";

/** @import { Scene } from "./scene.js" */

const MARGIN = 16;
const LINE_HEIGHT = 20;

/** What a reader who has only the file needs to know. @param {Scene} scene */
function describe({ sides, state }) {
  const described = sides.map(({ side: { selector, range, period, during } }) => {
    const span = range ?? period;
    return during ? `${selector} ${formatSpan(span)} ${formatZone(span[0])}` : selector;
  });
  return [state.function, described.join(" against ")].filter(Boolean).join(DOT);
}

/** @param {HTMLCanvasElement} graph @param {string[]} lines @returns {Promise<Blob | null>} */
function framed(graph, lines) {
  const [margin, height] = [MARGIN, LINE_HEIGHT].map((length) =>
    Math.round(length * devicePixelRatio),
  );
  const top = 1.5 * margin + lines.length * height;
  const canvas = element("canvas");
  const { color, backgroundColor, fontFamily } = getComputedStyle(document.body);

  Object.assign(canvas, { width: graph.width + 2 * margin, height: graph.height + top + margin });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = backgroundColor;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = color;
  lines.forEach((line, i) => {
    context.font = `${i === 0 ? 600 : 400} ${13 * devicePixelRatio}px ${fontFamily}`;
    context.fillText(line, margin, margin + (i + 0.6) * height, graph.width);
  });
  context.drawImage(graph, margin, top);
  return new Promise((done) => canvas.toBlob(done));
}

const dialog = new Dialog("export-dialog", async (submitter) => {
  const { scene, content } = shown;
  if (!scene || !content?.graph) return;
  const { viewer, values } = content.graph;
  const name = `${scene.state.service ?? "services"}-${scene.event}`;
  const title = describe(scene);
  const load = async (/** @type {string} */ route) =>
    (await request(route, { ...values, title })).blob();

  switch (submitter?.getAttribute("value")) {
    case "pprof":
      return save(await load("export/pprof"), `${name}.pb.gz`);
    case "image": {
      const graph = viewer.picture();
      const image = graph && (await framed(graph, [content.heading ?? "", title]));
      if (!image) throw new Error("there is no graph to draw");
      return save(image, `${name}.png`);
    }
    default:
      return save(await load("export/page"), `${name}.html`);
  }
});

export const openExport = () => dialog.open();
