/** Messages as bytes, the same in both directions. `lab/wire.py` describes the layout. */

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
  return JSON.parse(text, (_, value) => (value?.$bytes ? tail.subarray(...value.$bytes) : value));
}
