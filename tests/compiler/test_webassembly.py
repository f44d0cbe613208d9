"""Small kernels, compiled both ways. A site's build compares the real ones."""

import ast

import pytest

from driftbloom import BadInput
from driftbloom.compiler import webassembly
from driftbloom.lab.hosts.browser.programs import run_in_pyodide
from driftbloom.lab.hosts.browser.runtime import runtime

KERNELS = """
from driftbloom.compiler.lanes import bits, loader, minimum, total
from driftbloom.compiler.policy import entry
eight, sixteen, block = loader(8), loader(16), loader(64)

@entry
def masks(values):
    return bits(eight(values, 1) > 99), bits(sixteen(values, 2) > 99), bits(block(values, 3) > 99)

@entry
def mixed(pair, scale, flag, values):
    return pair[0] - pair[1][0], scale / 3, not flag, (total(minimum(block(values, 0), 1)), len(values))
"""
CALLS = """
import numpy as np
from sample.kernels import masks, mixed
values = (np.arange(70) * 37 % 200).astype(np.uint8)
results = masks(values), mixed((-(2**40), (np.int64(5),)), 0.1, True, values)
"""
IN_THE_BROWSER = """
import pathlib, site
for name, data in {files!r}.items():
    (path := pathlib.Path(site.getsitepackages()[0], name)).parent.mkdir(exist_ok=True)
    path.write_bytes(data)
{calls}
try:
    masks(values.astype(int))
except TypeError as error:
    refusal = str(error)
repr((results, refusal)).encode()
"""


def test_an_entry_must_have_been_called_and_then_gives_the_same_in_webassembly(tmp_path, monkeypatch):
    (tmp_path / "sample").mkdir()
    (tmp_path / "sample/kernels.py").write_text(KERNELS)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(BadInput, match=r"no trial run called them: sample\.kernels\.masks, sample\.kernels\.mixed\."):
        webassembly.entries_in(["sample"])

    exec(CALLS, native := {})
    module = webassembly.compiled(webassembly.entries_in(["sample"]))
    files = {"driftbloom_kernels.so": module, "sample/kernels.py": KERNELS.encode()}
    answer = run_in_pyodide(runtime(), IN_THE_BROWSER.format(files=files, calls=CALLS))
    refusal = "The kernel sample.kernels.masks needs an array of uint8."
    assert ast.literal_eval(answer.decode()) == (native["results"], refusal)
