import psutil
import pytest

from driftbloom import machine

MB = 2**20


@pytest.mark.parametrize(
    ("own", "files", "limit"),
    [
        ("0::/\n", {"memory.max": 500 * MB}, 500 * MB),
        ("0::/jobs/7\n", {"jobs/7/memory.max": "max", "jobs/memory.max": 300 * MB, "other/memory.max": MB}, 300 * MB),
        ("0::/a\n", {"a/memory.max": 300 * MB, "a/memory.high": 200 * MB}, 200 * MB),
        # Docker with version 1 names the host's path, and mounts that group as the root.
        ("5:cpu:/x\n4:memory:/docker/abc\n", {"memory/memory.limit_in_bytes": 100 * MB}, 100 * MB),
        ("4:memory:/\n", {"memory/memory.limit_in_bytes": 2**63 - 4096}, None),
        (None, {}, None),
    ],
)
def test_the_memory_limit_is_the_least_of_the_groups_above_and_the_machine(tmp_path, monkeypatch, own, files, limit):
    monkeypatch.setattr(machine, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    for name, text in (files | ({"own": own} if own else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(text))
    assert machine.memory_limit() == (limit or psutil.virtual_memory().total)
    assert machine.within_container(256 * MB, share=1 / 4) == (limit // 4 if limit else 256 * MB)
