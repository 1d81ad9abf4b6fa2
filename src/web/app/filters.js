// A side's conditions, and the dialog that adds one from the keys and values that the store has.

import { button, element } from "../flame/dom.js";
import { go, readState } from "./address.js";
import { call } from "./api.js";
import { Dialog, find } from "./dialog.js";
import { visible } from "./parts.js";
import { adding, filterOf, selectorOf, without } from "./selectors.js";

/** @import { State } from "./address.js" */
/** @import { Condition } from "./selectors.js" */
/** @import { Side } from "./sides.js" */

const MAX_OFFERS = 100;
const FIRST_KEYS = ["version", "service.version", "instance", "thread_name"];

const keyField = find("#filter-key", HTMLInputElement);
const operatorMenu = find("#filter-operator", HTMLSelectElement);
const valueField = find("#filter-value", HTMLInputElement);
const keyOffers = find("#filter-keys", HTMLElement);
const valueOffers = find("#filter-values", HTMLElement);

/**
 * "conditions" are those that stay.
 * @type {{ side: Side, isCompared: boolean, conditions: Condition[] } | null}
 */
let edited = null;
/** @type {string[]} */
let values = [];

/**
 * The keys that a side has, the usual ones first.
 * @param {{ key: string }[]} rows @param {Side} side
 */
export function orderKeys(rows, { scope }) {
  const keys = rows.map(({ key }) => key).filter((key) => !scope.some((each) => each.key === key));
  return [...new Set([...FIRST_KEYS.filter((key) => keys.includes(key)), ...keys])];
}

/**
 * The changes that give one side these conditions, and leave the other's.
 * @param {Side} side @param {boolean} isCompared @param {Condition[]} conditions
 * @returns {Partial<State>}
 */
function refiltered(side, isCompared, conditions) {
  const leavesRecording = side.recording && !conditions.some(({ key }) => key === "profile_id");
  const times = leavesRecording ? { [side.isBase ? "base" : "range"]: null } : {};

  if (side.isBase) return { ...times, base_select: selectorOf(conditions) };
  const base = isCompared ? (readState().base_select ?? selectorOf(side.conditions)) : null;
  return { ...times, select: filterOf(conditions), base_select: base };
}

/** @param {string} value */
function addCondition(value) {
  if (!edited) return;
  const { side, isCompared, conditions } = edited;
  const added = { key: keyField.value.trim(), operator: operatorMenu.value, value };

  go(refiltered(side, isCompared, adding(conditions, added)));
  dialog.element.close();
}

const dialog = new Dialog("filter-dialog", () => addCondition(valueField.value));

function offerValues() {
  const typed = valueField.value.toLowerCase();
  const matching = values.filter((value) => value.toLowerCase().includes(typed));
  const offers = matching.slice(0, MAX_OFFERS);

  valueOffers.replaceChildren(
    ...offers.map((value) => button(visible(value), "", () => addCondition(value))),
  );
  if (matching.length > offers.length)
    valueOffers.append(`${matching.length - offers.length} more; type to find them`);
}

async function loadValues() {
  if (!edited) return;
  const { side, conditions } = edited;
  const key = keyField.value.trim();
  const select = selectorOf([...side.scope, ...without(conditions, key)]);

  for (const offer of keyOffers.children)
    offer.setAttribute("aria-pressed", `${offer.textContent === key}`);
  values = [];
  offerValues();
  /** @type {{ value: string }[]} */
  const rows = key ? await call("values", { select, during: side.whole, key }) : [];
  if (key !== keyField.value.trim()) return;
  values = rows.map(({ value }) => value);
  offerValues();
}

/** @param {string} key */
function chooseKey(key) {
  keyField.value = key;
  valueField.value = "";
  return dialog.attempt(loadValues);
}

/** @param {Side} side @param {boolean} isCompared @param {Condition} [condition] To start from. */
function openFilter(side, isCompared, condition) {
  const conditions = side.conditions.filter((each) => each !== condition);

  edited = { side, isCompared, conditions };
  operatorMenu.value = condition?.operator ?? "=";
  keyField.value = valueField.value = "";
  keyOffers.replaceChildren();
  valueOffers.replaceChildren();
  dialog.open();
  dialog.attempt(async () => {
    const keys = orderKeys(await call("keys", { select: side.selector, during: side.whole }), side);

    keyOffers.replaceChildren(...keys.map((key) => button(key, "", () => chooseKey(key))));
    keyField.value ||= condition?.key ?? keys[0] ?? "";
    if (condition?.operator.includes("~")) valueField.value = condition.value;
    await loadValues();
  });
}

/** @param {Side} side @param {boolean} isCompared */
export function chipsOf(side, isCompared) {
  const chips = side.conditions.map((condition) => {
    const { key, operator, value } = condition;
    const file = key === "profile_id" && side.recording?.file_name;
    const text = file || `${key} ${operator} ${value ? visible(value) : '""'}`;
    const others = side.conditions.filter((each) => each !== condition);
    const remove = button("\u00d7", `Remove ${text}`, () =>
      go(refiltered(side, isCompared, others)),
    );

    remove.setAttribute("aria-label", remove.title);
    return element(
      "span",
      { class: "chip" },
      button(text, "Change", () => openFilter(side, isCompared, condition)),
      remove,
    );
  });
  return [
    ...chips,
    button("+ Filter", "By version, instance, thread or any label", () =>
      openFilter(side, isCompared),
    ),
  ];
}

keyField.addEventListener("change", () => chooseKey(keyField.value));
valueField.addEventListener("input", offerValues);
