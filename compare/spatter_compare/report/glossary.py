"""Names that a newcomer cannot guess, in a few words each."""

from ..inputs.names import Name

_KERNELS = {
    "Muscl": "a fluid-dynamics stencil over 15 arrays",
    "CFlux": "a fluid's convective flux, over 18 arrays",
    "VFlux": "a fluid's viscous flux, over 23 arrays",
    "CFaceV": "a fluid's values on cell faces, over 20 arrays",
}
# Highway's names for instruction sets, where they are not the makers' own.
_INSTRUCTIONS = {"AVX3": "AVX-512", "EMU128": "no vector instructions"}


def explained_case(name: Name) -> str:
    return name.described() + (f", {_KERNELS[name.kernel]}" if name.kernel in _KERNELS else "")


def kernel_notes(names: list[Name]) -> str:
    """A sentence for each of these kernels that needs one, with a space before it."""
    used = {name.kernel for name in names}
    return "".join(f" {kernel} is {words}." for kernel, words in _KERNELS.items() if kernel in used)


def explained_fact(key: str, value: str) -> str:
    words = _INSTRUCTIONS.get(value) if key == "simd" else None
    return f"{key}: {value}" + (f" ({words})" if words else "")
