// Requests as Pyroscope's clients make them.

import { field, message } from "./protobuf.js";

export const PUSH = "/push.v1.PusherService/Push";

/** @param {Record<string, string | number>} query */
export function ingestPath(query) {
  return `/ingest?${new URLSearchParams(Object.entries(query).map(([k, v]) => [k, `${v}`]))}`;
}

/** Node's own encoder makes the form. @param {Record<string, string | Uint8Array>} parts */
export async function form(parts) {
  const data = new FormData();
  for (const [name, content] of Object.entries(parts))
    data.append(name, new Blob([Buffer.from(content)]), `${name}.bin`);
  const encoded = new Response(data);
  const headers = { "content-type": encoded.headers.get("content-type") ?? "" };
  return { body: Buffer.from(await encoded.arrayBuffer()), headers };
}

/** @param {{labels: Record<string, string>, profiles: Buffer[]}[]} series */
export function pushRequest(series) {
  const encoded = series.map(({ labels, profiles }) =>
    field(1, [
      ...Object.entries(labels).map(([key, value]) => field(1, [field(1, key), field(2, value)])),
      ...profiles.map((profile) => field(2, [field(1, [profile]), field(2, "an id")])),
      field(3, [field(1, "an annotation")]),
    ]),
  );
  return { body: Buffer.concat(encoded), headers: { "content-type": "application/proto" } };
}

/**
 * A pprof file as Go writes one, at 100 samples a second.  Each frame is on line 7.
 * @param {{stack: string[], count: number, labels?: Record<string, string>}[]} samples
 */
export function cpuProfile(samples) {
  const texts = [""];
  /** @param {string} text */
  const place = (text) => (texts.includes(text) ? texts.indexOf(text) : texts.push(text) - 1);
  const names = [...new Set(samples.flatMap(({ stack }) => stack))];
  const time = message({ 1: place("cpu"), 2: place("nanoseconds") });
  const parts = [
    message({ 1: message({ 1: place("samples"), 2: place("count") }) }),
    message({ 1: time, 10: 1e10, 11: time, 12: 1e7 }),
    ...samples.map(({ stack, count, labels = {} }) => field(2, [
      ...[...stack].reverse().map((name) => field(1, names.indexOf(name) + 1)),
      field(2, count),
      field(2, count * 1e7),
      ...Object.entries(labels).map(([k, v]) => field(3, message({ 1: place(k), 2: place(v) }))),
    ])),
    ...names.map((name, i) => message({
      4: message({ 1: i + 1, 4: message({ 1: i + 1, 2: 7 }) }),
      5: message({ 1: i + 1, 2: place(name) }),
    })),
  ];
  return Buffer.concat([...parts, ...texts.map((text) => field(6, text))]);
}
