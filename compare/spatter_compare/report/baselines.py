"""The baselines of `report --stream`."""

from collections.abc import Sequence

from ..errors import InputError
from ..inputs.results import Result
from ..inputs.stream import read_stream


def given_baselines(results: Sequence[Result], streams: Sequence[str]) -> dict[str, float]:
    """Bytes a second by backend. One STREAM figure cannot stand for two devices."""
    devices: dict[str, set[str]] = {}
    for result in results:
        for backend, device in result.devices.items():
            devices.setdefault(backend, set()).add(device["name"])
    spelled = {name.lower(): name for name in ("OpenMP", "OpenCL", "CUDA", *devices)}
    given = {}
    for item in (item for stream in streams for item in stream.split(",")):
        prefix, _, value = item.partition(":")
        backend = spelled.get(prefix.lower(), "") if value else ""
        if not backend:
            if len(devices) != 1:
                raise InputError(
                    f"the results have {len(devices)} backends; say which is meant, as in "
                    f"{next(iter(devices), 'OpenMP')}:{item}"
                )
            backend, value = next(iter(devices)), item
        if backend not in devices:
            raise InputError(f"no result has the backend {backend}")
        if backend in given:
            raise InputError(f"{backend} is given twice")
        if len(devices[backend]) > 1:
            raise InputError(
                f"one baseline cannot stand for {' and '.join(sorted(devices[backend]))}; give "
                "each machine its own with spatter_bench --stream"
            )
        given[backend] = read_stream(value)
    return given
