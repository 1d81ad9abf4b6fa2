// Large JFR recordings, made of small ones.

const SIZE_AT = 8;
const START_NS_AT = 32;

/**
 * Joins copies that each start a microsecond later, since a repeated chunk counts once.
 * @param {Buffer} recording @param {number} count
 */
export function joinCopies(recording, count) {
  const joined = Buffer.concat(Array(count).fill(recording));
  for (let at = 0; at < joined.length; at += Number(joined.readBigInt64BE(at + SIZE_AT))) {
    const delayNs = 1000n * BigInt(Math.floor(at / recording.length));
    joined.writeBigInt64BE(joined.readBigInt64BE(at + START_NS_AT) + delayNs, at + START_NS_AT);
  }
  return joined;
}
