// Writing selectors and patterns.  Only the database reads them.

/** @typedef {{ key: string, operator: string, value: string }} Condition */

/** @param {string} key @param {string} value @returns {Condition} */
export const equals = (key, value) => ({ key, operator: "=", value });

/** JSON's escapes are among Go's. @param {Condition[]} conditions */
export function selectorOf(conditions) {
  const written = conditions.map(({ key, operator, value }) => {
    return (
      (/^[a-z_]\w*$/i.test(key) ? key : JSON.stringify(key)) + operator + JSON.stringify(value)
    );
  });
  return `{${written.join(", ")}}`;
}

/** @param {Condition[]} conditions @param {string} key */
export const pinned = (conditions, key) =>
  conditions.find((each) => each.key === key && each.operator === "=")?.value;

/** @param {Condition[]} conditions @param {string} key */
export const without = (conditions, key) => conditions.filter((each) => each.key !== key);

/**
 * A value that is chosen replaces the key's others.
 * @param {Condition[]} conditions @param {Condition} added
 */
export const adding = (conditions, added) => [
  ...conditions.filter(({ key, operator }) => {
    return key !== added.key || (operator !== "=" && added.operator !== "=");
  }),
  added,
];

/** @param {string} text */
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** What the viewer's search means, as PostgreSQL's regular expression. @param {string} query */
export function regexOf(query) {
  if (query.startsWith("=")) return `^${escaped(query.slice(1))}$`;
  if (!query.startsWith("~")) return `(?i)${escaped(query)}`;
  return query.slice(1).replace(/\\./g, (pair) => ({ "\\b": "\\y", "\\B": "\\Y" })[pair] ?? pair);
}

/** For just this name. @param {string} name */
export const patternOf = (name) => (/^~|%/.test(name) ? `~${regexOf(`=${name}`)}` : name);

/** For the address. @param {Condition[]} conditions */
export const filterOf = (conditions) => (conditions.length > 0 ? selectorOf(conditions) : null);
