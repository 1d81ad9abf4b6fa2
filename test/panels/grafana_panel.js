// Runs in the browser: draws nodes with Grafana's own component.

import { createDataFrame, createTheme } from "@grafana/data";
import { FlameGraph } from "@grafana/flamegraph";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

/**
 * The data frame is the one that Grafana's data source makes.
 * @param {{path: string[], total: number, self: number}[]} nodes
 */
window.draw = (nodes) => {
  const theme = createTheme();
  const data = createDataFrame({
    fields: [
      { name: "level", values: nodes.map(({ path }) => path.length - 1) },
      { name: "value", values: nodes.map(({ total }) => total), config: { unit: "short" } },
      { name: "self", values: nodes.map(({ self }) => self), config: { unit: "short" } },
      { name: "label", values: nodes.map(({ path }) => path.at(-1)) },
    ],
  });
  createRoot(document.querySelector("main")).render(
    createElement(FlameGraph, { data, getTheme: () => theme, disableCollapsing: true }),
  );
};
