// @ts-nocheck: the checker has the browser's types, not Node's
/** `node node.js CODE`, beside a site's runtime: runs Python there, and writes the bytes that it gives to `result`. */

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startPython } from "./python.js";

const beside = (name) => join(import.meta.dirname, name);
try {
  const [lock, packages] = [readFileSync(beside("lock.json"), "utf8"), readFileSync(beside("packages.zip"))];
  const places = { indexURL: import.meta.dirname, stdLibURL: beside("stdlib.zip") };
  const python = await startPython(places, lock, Promise.resolve(new Uint8Array(packages)));
  writeFileSync(beside("result"), python.runPython(process.argv[2]).toJs());
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
