"""How much more memory this process may take before the system kills it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The rest is left to other processes, and to what no estimate counts.
_SHARE = 0.8


def room() -> float:
    """Return the bytes left within the machine's memory and any container's or scheduler's cap."""
    import psutil

    limit = min([psutil.virtual_memory().total, *_cgroup_limits()])
    return max(0.0, _SHARE * (limit - psutil.Process().memory_info().rss))


def _cgroup_limits() -> Iterator[int]:
    """Yield the limits of this process's control groups, of either version, and their parents'."""
    with contextlib.suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or "memory" in controllers.split(","):
                name = "memory.limit_in_bytes" if controllers else "memory.max"
                own = Path(group.lstrip("/"))
                for folder in (own, *own.parents):
                    # A container sees only its own part of the tree, and "max" means no limit.
                    with contextlib.suppress(OSError, ValueError):
                        yield int((_CGROUPS / controllers / folder / name).read_text())
