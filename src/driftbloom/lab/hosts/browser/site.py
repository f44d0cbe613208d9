"""Building a site.

Only `index.html` and the service worker have fixed names. All else is in folders that are named after their
contents, so no cache can ever mix two builds, and a rebuild costs visitors only what has changed.
"""

import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from string import Template

from driftbloom.extras import need
from driftbloom.lab.hosts import PAGE
from driftbloom.lab.hosts.browser import STATIC, Files, folder, programs
from driftbloom.lab.hosts.browser.gallery import gallery
from driftbloom.lab.hosts.browser.runtime import Say, digest, runtime
from driftbloom.lab.session import wire

DOWNLOADS = ("lock.json", "pyodide.asm.wasm", "stdlib.zip", "packages.zip")  # those that the progress bar follows
BESIDE_PYODIDE = ("python.js", "worker.js")
AT_THE_TOP = ("index.html", "service-worker.js")


def build(path: Path, sources: Sequence[str] = (), say: Say = lambda _: None) -> Files:
    """Write a site, and return its files. Nothing is written unless every check passes."""
    for module in ("ziglang", "pip"):
        need(module, "site")
    programs.program("node")
    folder.check(path)
    exhibits, picture = gallery(sources)
    parts = {
        "runtime": runtime(say) | {name: (STATIC / name).read_bytes() for name in BESIDE_PYODIDE},
        "gallery": {"gallery.bin": wire.pack({"exhibits": [asdict(exhibit) for exhibit in exhibits]})},
        "lab": _page(),
    }
    homes = {part: f"{part}-{digest(files)}" for part, files in parts.items()}
    files = {f"{homes[part]}/{name}": data for part in parts for name, data in parts[part].items()}
    downloads = [*(f"{homes['runtime']}/{name}" for name in DOWNLOADS), f"{homes['gallery']}/gallery.bin"]
    sizes = json.dumps({name: len(files[name]) for name in downloads})
    index = _filled("index.html", **homes, sizes=sizes, picture=b64encode(picture).decode())
    worker = _filled("service-worker.js", build=digest({"index.html": index}), files=" ".join(files))
    # Without `.nojekyll`, GitHub Pages would treat the folder as the source of a blog.
    files |= {".nojekyll": b"", "index.html": index, "service-worker.js": worker}
    folder.write(path, files)
    return files


def _page() -> Files:
    """Laid out as in the package, so that imports need no change."""
    paths = [path for top in (PAGE, STATIC) for path in sorted(top.rglob("*.*"))]
    elsewhere = [STATIC / name for name in (*BESIDE_PYODIDE, *AT_THE_TOP)]
    return {path.relative_to(PAGE.parent).as_posix(): path.read_bytes() for path in paths if path not in elsewhere}


def _filled(name: str, **values: str) -> bytes:
    return Template((STATIC / name).read_text(encoding="utf-8")).safe_substitute(values).encode()
