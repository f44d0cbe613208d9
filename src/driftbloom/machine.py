"""What this process may use of the machine. A container or a batch job often has far less than its host."""

from contextlib import suppress
from pathlib import Path

OWN_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def memory_limit() -> int:
    """In bytes: the machine's memory, or the container's if that is less."""
    import psutil  # a browser has none, and asks only `within_container`

    return within_container(psutil.virtual_memory().total)


def within_container(size: int, share: float = 1) -> int:
    """`size` bytes, or that share of the container's memory if it is less."""
    return min([size, *(int(share * limit) for limit in _container_limits())])


def _container_limits() -> list[int]:
    """Linux holds a process to the limits of its control group and of every group above that."""
    files: list[Path] = []
    with suppress(OSError):
        for line in OWN_GROUPS.read_text(encoding="utf-8", errors="surrogateescape").splitlines():
            _, controllers, path = line.split(":", 2)
            groups = [own := Path(path.lstrip("/")), *own.parents]
            if not controllers:  # version 2
                files += [GROUPS / group / name for group in groups for name in ("memory.max", "memory.high")]
            elif "memory" in controllers.split(","):
                files += [GROUPS / "memory" / group / "memory.limit_in_bytes" for group in groups]
    limits = []
    for file in files:
        with suppress(OSError, ValueError):  # "max" is no limit
            limits.append(int(file.read_bytes()))
    return limits
