/** Starts Pyodide with the site's packages, in a worker or, for the build's checks, in Node. */

// @ts-expect-error: the build puts it here
import createPyodideModule from "./pyodide.asm.js";
// @ts-expect-error: and this
import { loadPyodide } from "./pyodide.js";

/**
 * @param {{indexURL: string, stdLibURL: string}} places of `pyodide.asm.wasm` and the standard library
 * @param {string} lock Pyodide's description of itself
 * @param {Promise<Uint8Array>} packages a zip file, which may still be on its way
 * @param {() => void} finishStage called twice
 */
export async function startPython(places, lock, packages, finishStage = () => {}) {
  const python = await loadPyodide({ ...places, lockFileContents: lock, createPyodideModule });
  finishStage();
  python.runPython("import site, sys; sys.dont_write_bytecode = True");
  python.unpackArchive(await packages, "zip", { extractDir: python.runPython("site.getsitepackages()[0]") });
  finishStage();
  return python;
}
