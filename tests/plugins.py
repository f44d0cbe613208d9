"""Installing systems for a while: a package's metadata in a folder on the path, which is all that pip would add."""

import os
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest

LIFE = Path(__file__).parents[1] / "examples" / "life"


@contextmanager
def installed(folder, entry_points, *sources):
    from driftbloom.systems import plugins, registry

    package = next(iter(entry_points)).replace("-", "_")
    (metadata := folder / f"{package}-1.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.4\nName: {package}\nVersion: 1\n", encoding="utf-8")
    lines = [f"[{plugins.GROUP}]", *(f"{name} = {target}" for name, target in entry_points.items())]
    (metadata / "entry_points.txt").write_text("\n".join(lines), encoding="utf-8")
    try:
        with pytest.MonkeyPatch.context() as patch:
            for path in (folder, *sources):
                patch.syspath_prepend(path)
                patch.setenv("PYTHONPATH", str(path), prepend=os.pathsep)
            registry.refresh()
            yield
    finally:
        registry.refresh()


def installed_life(folder):
    project = tomllib.loads((LIFE / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return installed(folder, project["entry-points"]["driftbloom.systems"], LIFE)
