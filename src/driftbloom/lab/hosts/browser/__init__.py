"""The lab as a static site, whose session runs in a worker under Pyodide.

`host.py` and `trial.py` run in the browser's Python, and `static/` around it. The other modules build the site.
"""

from pathlib import Path

STATIC = Path(__file__).with_name("static")

type Files = dict[str, bytes]  # by relative path, with forward slashes
