// Errors in the page's words.  The database writes for those who type SQL.

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message || `HTTP status ${status}`);
    this.status = status;
  }
}

/** @type {[RegExp, string][]} */
const REWORDINGS = [
  [/^canceling statement due to statement timeout.*/s,
    "this took too long. Try a shorter period, or a filter"],
  [/^permission denied for (table|view|function|schema).*|^new row violates row-level.*/s,
    "the gateway's role in the database may not do this"],
  [/^input is not a recording.*/s, "this is not a recording in a format that profilex reads"],
  [/\bexecArgs\b/g, "the options"],
  [/'nanoseconds'/g, "'time'"],
];

/** A sentence that names a function or an argument, or shows bytes. */
const FOR_SQL = /\w\(\)|=>|\\x\w\w|\b0x\w|(\b[0-9a-f]{2} ){3}/;

/** @param {unknown} error */
export function explain(error) {
  const said = error instanceof Error ? error.message : `${error}`;
  const reworded = REWORDINGS.reduce((text, [from, to]) => text.replace(from, to), said);
  const [first, ...details] = reworded.split(/(?<=[.:]) (?=[A-Z])/);
  const text = [first, ...details.filter((detail) => !FOR_SQL.test(detail))].join(" ");

  return text.charAt(0).toUpperCase() + text.slice(1).replace(/:$/, "");
}
