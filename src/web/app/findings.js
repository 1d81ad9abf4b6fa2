// What the store has found by itself: functions that releases made dearer, and the releases.

import { element } from "../flame/dom.js";
import { ARROW, DOT, formatShare } from "../flame/format.js";
import { NO_EVENT, NO_SELECTION } from "./address.js";
import { titleOf } from "./events.js";
import { counted, fill, link, visible } from "./parts.js";
import { equals, selectorOf } from "./selectors.js";
import { HOUR, asRange, formatTime } from "./time.js";

/** @import { Scene } from "./scene.js" */
/** @import { Side } from "./sides.js" */
/** @import { Span } from "./time.js" */

/**
 * @typedef {Record<"service" | "tenant" | "label" | "base" | "target" | "event" | "code_signature",
 *   string> & Record<"base_share" | "share" | "base_cost" | "cost", number>
 *   & Record<"base_span" | "span", Span>} Finding
 * @typedef {{ target: string, time: number, has_findings: boolean }} Release
 */

/** A finding outlasts the period on show, so that a Friday's is still there on Monday. */
const NEWS_LASTS = 7 * 24 * HOUR;
const MAX_FINDINGS = 50;

const panel = element("div", { class: "findings" });

/** @param {Finding} finding */
function comparisonOf({ service, tenant, label, base, target, event, span, ...finding }) {
  const ofTenant = tenant ? [equals("tenant", tenant)] : [];

  return link(finding.code_signature, {
    ...NO_SELECTION,
    ...NO_EVENT,
    service,
    event,
    view: "graph",
    select: selectorOf([...ofTenant, equals(label, target)]),
    base_select: selectorOf([...ofTenant, equals(label, base)]),
    period: [Math.min(finding.base_span[0], span[0]), Math.max(finding.base_span[1], span[1])],
    base: finding.base_span,
    range: span,
    per: "share",
    sort: "growth",
    search: `=${finding.code_signature}`,
  });
}

/** @param {Finding} finding */
function findingItem(finding) {
  const { service, base, target, base_cost: before, cost } = finding;
  const rise = cost < 100 * before ? `+${Math.round(100 * (cost / before - 1))}%` : "new";
  const shares = [finding.base_share, finding.share].map(formatShare).join(ARROW);
  const facts = [
    `${visible(service)} ${base}${ARROW}${target}`,
    `${shares} of ${titleOf(finding.event)}`,
    formatTime(finding.span[0]),
  ];

  return element(
    "li",
    {},
    element("b", {}, rise),
    comparisonOf(finding),
    element("span", {}, facts.join(DOT)),
  );
}

/** On the overview, and only if there are any. @param {Scene} scene */
export async function findingsPanel({ state, loader, target }) {
  if (state.service || state.task || state.select) return [];
  const [from, until] = target.period;
  const during = asRange([Math.min(from, until - NEWS_LASTS), until]);
  /** @type {Finding[]} */
  const findings = await loader.load("findings", { during });

  fill(panel, findings, () => [
    element(
      "div",
      { class: "caption" },
      element("b", {}, `Releases made ${counted(findings.length, "function")} dearer`),
      findings.length > MAX_FINDINGS ? `The newest ${MAX_FINDINGS} are shown` : "",
    ),
    element("ul", {}, ...findings.slice(0, MAX_FINDINGS).map(findingItem)),
  ]);
  return findings.length > 0 ? [panel] : [];
}

/**
 * Those of the side's whole service, whatever its filter.
 * @param {Scene} scene @param {Side} side @returns {Promise<Release[]>}
 */
export async function loadReleases({ state: { service }, loader }, { whole }) {
  return service && whole ? loader.load("releases", { service, during: whole }) : [];
}
