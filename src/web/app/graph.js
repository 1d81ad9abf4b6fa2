// The flame graph of a scene: of one side or of two, whole or around one function.

import { switcher } from "../flame/dom.js";
import { ARROW, DOT, formatShare, formatWeight } from "../flame/format.js";
import { Viewer } from "../flame/viewer.js";
import { go, readState, settle } from "./address.js";
import { call } from "./api.js";
import { titleOf } from "./events.js";
import { counted } from "./parts.js";
import { sumsOfSide } from "./scene.js";
import { regexOf } from "./selectors.js";
import { rateOf } from "./series.js";
import { MAX_NODES, graphSql, seriesSql } from "./sql.js";

/** @import { FlameData } from "../flame/profile.js" */
/** @import { Found } from "../flame/search.js" */
/** @import { Host } from "../flame/viewer.js" */
/** @import { Arguments } from "./api.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Content, Note } from "./screen.js" */

/** What a side is a part of. @typedef {{ total: number | null, seconds: number | null }} Whole */
/** @typedef {{ module: string | null, build_id: string | null, self: number }} Unnamed */
/** @typedef {FlameData & { events: string[], wholes: Whole[], unnamed: Unnamed[] }} GraphData */
/** @typedef {{ unit: string, factor: number }} Scale */

const MAX_WANTED_BUILDS = 5;

/** @param {Scene} scene */
function argumentsOf({ state, sides, target, event, measure, unit, pattern }) {
  const base = sides.length > 1 ? sides[0].side : null;

  return {
    select: target.selector,
    during: target.during,
    base_select: base?.selector,
    base: base?.during,
    event,
    measure,
    unit,
    pattern: pattern ?? (state.focus && `~${regexOf(state.focus)}`),
    part: pattern ? (state.part ?? "callees") : state.focus && "stacks",
  };
}

/**
 * A merge cannot tell the weight of the recordings that have no duration, so then it has no rate.
 * @param {Scene} scene @param {GraphData} data @returns {GraphData}
 */
function withKnownSeconds({ sides }, data) {
  const wholes = data.wholes.map((whole, i) => {
    const { recordings, timed } = sumsOfSide(sides[i].side, sides[i].series);
    return timed.recordings < recordings ? { ...whole, seconds: null } : whole;
  });
  return { ...data, wholes };
}

/**
 * The ways in which two sides can be compared, the truest first.  Sides seldom have equal numbers
 * of instances and seconds, so a total says little.
 * @param {GraphData} data @returns {Record<string, string>}
 */
function listComparisons({ sides, wholes }) {
  if (sides.length < 2 || sides[0].unit !== sides[1].unit) return {};
  if (sides.every(({ readings }) => readings)) return { total: "Amount", share: "Share" };
  if (wholes.every(({ seconds }) => seconds))
    return { second: "Rate", total: "Amount", share: "Share" };
  return { share: "Share", total: "Amount" };
}

/** @param {GraphData} data @param {Scale[]} scales @returns {FlameData} */
function scaled(data, scales) {
  const times = (/** @type {number[]} */ weights, /** @type {number} */ side) =>
    weights.map((weight) => weight * scales[side].factor);

  return {
    ...data,
    sides: data.sides.map((side, i) => ({
      ...side,
      unit: scales[i].unit,
      self: times(side.self, i),
    })),
    functions: data.functions?.map(({ self, total }, i) => ({
      self: times(self, i),
      total: times(total, i),
    })),
  };
}

/**
 * @param {Arguments} values @param {string} query @param {Scale[]} scales @returns {Promise<Found>}
 */
async function searchWhole(values, query, scales) {
  /** @type {Found} */
  const { weights, functions } = await call("search", { ...values, regex: regexOf(query) });

  return {
    weights: weights.map((weight, side) => weight * scales[side].factor),
    functions: functions.map((rows, side) => {
      const { factor } = scales[side];
      return rows.map((row) => ({ ...row, self: row.self * factor, total: row.total * factor }));
    }),
  };
}

/** @param {Arguments} values @param {Scale[]} scales @param {boolean} isCut @returns {Host} */
function hostOf(values, scales, isCut) {
  const { search, inverted, zoom, sort } = readState();

  return {
    view: {
      search: search ?? "",
      inverted: inverted ?? false,
      zoom: zoom ?? "",
      sort: sort ?? "growth",
    },
    onView: (changes) => settle(/** @type {object} */ (changes)),
    onOpen: (name) => go({ function: name, focus: null, zoom: null, search: null, inverted: null }),
    hasOnlyTotals: values.part === "callers",
    whole: isCut
      ? {
          search: (query) => searchWhole(values, query, scales),
          show: (focus) => go({ focus, function: null, part: null, zoom: null }),
        }
      : undefined,
  };
}

/** @param {Scene} scene @param {GraphData} data @param {Viewer} viewer @param {string} per */
function headings({ event, state, target }, data, { profile }, per) {
  const totals = profile.sides.map(({ total, unit }) => formatWeight(total[0], unit));
  const sums = data.sides.map(({ self }) => self.reduce((sum, weight) => sum + weight, 0));
  const [{ unit, readings }] = data.sides;
  const [{ seconds }] = data.wholes;
  const heading = [titleOf(event)];
  const notes = [data.events.join(" + ")].filter((names) => names !== event);

  if (!profile.isEmpty)
    heading.push(profile.isDiff ? `base ${totals[0]}${ARROW}target ${totals[1]}` : totals[0]);
  if (!profile.isEmpty && !profile.isDiff && !readings && seconds) {
    const rate = rateOf(event, unit, seconds);
    heading.push(
      formatWeight(sums[0] * rate.factor, rate.unit) + (target.recording ? "" : " per instance"),
    );
  }
  if (state.function || state.focus) {
    notes.push(
      `${sums.map((sum, i) => formatShare(sum / (data.wholes[i].total ?? 0))).join(ARROW)} of all`,
    );
  }
  if (per === "second") notes.push("for an instance, while it recorded");
  if (data.sides.some((side) => side.readings)) {
    const counts = data.sides.map((side) => counted(side.readings ?? 0, "reading"));
    notes.push(`mean of an instance, from ${counts.join(" and ")}`);
  }
  if (data.names.includes("[other]")) notes.push("the lightest frames are in [other]");
  return { heading: heading.join(DOT), subheading: notes.filter(Boolean).join(DOT) };
}

/** @param {GraphData} data @returns {Note[]} */
function notesOnSymbols({ unnamed, wholes }) {
  const whole = wholes[wholes.length - 1].total;
  const weight = unnamed.reduce((sum, { self }) => sum + self, 0);
  const builds = unnamed.flatMap(({ module, build_id }) =>
    build_id ? [module ? `${build_id} (${module})` : build_id] : [],
  );
  const more = builds.splice(MAX_WANTED_BUILDS).length;

  if (!whole || (weight === 0 && builds.length === 0)) return [];
  const share = `${formatShare(weight / whole)} of the weight is in code that has no name.`;
  const wanted = builds.join(", ") + (more > 0 ? ` and ${more} more` : "");
  const advice = ` Give "profilex symbols" the files of these build ids: ${wanted}`;
  return [[wanted ? share + advice : share]];
}

/** @param {Scene} scene @returns {Promise<Content>} */
export async function graphView(scene) {
  const values = argumentsOf(scene);
  const route = scene.sides.length > 1 ? "diff" : "flame";
  const loaded = await scene.loader.load(route, { ...values, max_nodes: MAX_NODES });
  const data = withKnownSeconds(scene, loaded);
  const comparisons = listComparisons(data);
  const ways = Object.keys(comparisons);
  const per = ways.find((way) => way === scene.state.per) ?? ways[0] ?? "share";
  const scales = data.sides.map(({ unit }, i) =>
    per === "second" ? rateOf(scene.event, unit, data.wholes[i].seconds ?? 1) : { unit, factor: 1 },
  );
  const viewer = new Viewer(
    { ...scaled(data, scales), comparesAmounts: per !== "share" },
    hostOf(values, scales, data.names.includes("[other]")),
  );

  if (ways.length > 0)
    viewer.controls.append(switcher(comparisons, per, (way) => go({ per: way })));
  return {
    ...headings(scene, data, viewer, per),
    notes: notesOnSymbols(data),
    element: viewer.element,
    controls: [viewer.controls],
    sql: [...graphSql(scene, values.part, values.pattern), seriesSql("The timeline", scene)],
    graph: { viewer, values },
  };
}
