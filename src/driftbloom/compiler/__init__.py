"""The tools that turn kernels into machine code, native or WebAssembly. Nothing here knows a lattice."""

import sys

# A browser's Python has no Numba. Its kernels were compiled when the site was built.
PREBUILT = sys.platform == "emscripten"
