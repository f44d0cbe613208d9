/** Messages as bytes, the same in both directions. `session/wire.py` describes the layout. */

/** @param {object} message */
export function pack(message) {
  /** @type {Uint8Array[]} */
  const parts = [];
  let length = 0;
  const text = JSON.stringify(message, (_, value) => {
    if (!(value instanceof Uint8Array)) return value;
    parts.push(value);
    length += value.length;
    return { $bytes: [length - value.length, length] };
  });
  const json = new TextEncoder().encode(text);
  const packed = new Uint8Array(4 + json.length + length);
  new DataView(packed.buffer).setUint32(0, json.length, true);
  let at = 4;
  for (const part of [json, ...parts]) {
    packed.set(part, at);
    at += part.length;
  }
  return packed;
}

/** @param {ArrayBuffer} buffer */
export function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const tail = new Uint8Array(buffer, 4 + length);
  const text = new TextDecoder().decode(new Uint8Array(buffer, 4, length));
  return JSON.parse(text, (_, value) => {
    if (value?.$bytes) return tail.subarray(...value.$bytes);
    return value?.$sparse ? expanded(value.$sparse, value.bits, value.values) : value;
  });
}

/** @param {number} length @param {Uint8Array} bits which places have a value @param {Uint8Array} values */
function expanded(length, bits, values) {
  const all = new Uint8Array(length);
  for (let byte = 0, next = 0; byte < bits.length; byte++) {
    for (let left = bits[byte]; left; ) {
      const place = Math.clz32(left) - 24;
      all[8 * byte + place] = values[next++];
      left ^= 128 >> place;
    }
  }
  return all;
}
