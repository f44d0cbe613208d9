"""The tools that turn kernels into machine code, native or WebAssembly. Nothing here knows a lattice."""

import os
import sys

# A browser's Python has no Numba. Its kernels were compiled when the site was built.
PREBUILT = sys.platform == "emscripten"

# The process that compiles them has this in its environment.
FOR_WEBASSEMBLY = "DRIFTBLOOM_WEBASSEMBLY"
WEBASSEMBLY = FOR_WEBASSEMBLY in os.environ
