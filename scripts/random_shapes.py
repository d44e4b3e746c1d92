"""Shapes drawn at random for scripts/peers, and how each side of the comparison is told of one."""

import random
from dataclasses import dataclass

# What examples/programs/shape_loop.c is compiled with.
KERNELS = {
    "Gather": ["GATHERS"],
    "Scatter": ["SCATTERS"],
    "GS": ["GATHERS", "SCATTERS"],
    "ScatterAdd": ["SCATTERS", "ADDS"],
    "GSAdd": ["GATHERS", "SCATTERS", "ADDS"],
    "GatherSum": ["GATHERS"],
}
SOURCE_BYTES = 2**27
MOST_INDICES = 2**23
WORKSETS = 2


@dataclass(frozen=True)
class Shape:
    kernel: str
    element_bits: int
    index_bits: int
    fields: int
    width: int
    bag: int
    order: str

    @property
    def access_bytes(self) -> int:
        return self.fields * self.width * self.element_bits // 8

    @property
    def indices(self) -> int:
        tiles = 16 * self.bag
        return min(SOURCE_BYTES // self.access_bytes, MOST_INDICES) // tiles * tiles

    @property
    def bytes_moved(self) -> int:
        return self.access_bytes * (self.indices + self.indices // self.bag)

    def __str__(self) -> str:
        bag = f" bag:{self.bag}" if self.bag > 1 else ""
        types = f"f{self.element_bits} i{self.index_bits}"
        return f"{self.kernel} {types} fields:{self.fields} width:{self.width}{bag} {self.order}"

    def flags(self) -> list[str]:
        return [
            f"--kernel={self.kernel}",
            f"--type=f{self.element_bits}",
            f"--index=i{self.index_bits}",
            f"--fields={self.fields}",
            f"--width={self.width}",
            *([f"--bag={self.bag}"] if self.bag > 1 else []),
            f"--elements={self.indices}",
            "--stride=1",
            f"--rand={100 if self.order == 'shuffled' else 0}",
            f"--worksets={WORKSETS}",
        ]

    def macros(self) -> list[str]:
        return [
            f"-DREAL={'double' if self.element_bits == 64 else 'float'}",
            f"-DINDEX=int{self.index_bits}_t",
            f"-DFIELDS={self.fields}",
            f"-DWIDTH={self.width}",
            f"-DBAG={self.bag}",
            *(f"-D{trait}=1" for trait in KERNELS[self.kernel]),
        ]

    def arguments(self) -> list[object]:
        return [self.indices, self.order, WORKSETS]


def draw(count: int, seed: int) -> list[Shape]:
    """The kernels take turns. Most programs have either fields or rows, so most shapes do too."""
    chance = random.Random(seed)
    shapes: dict[Shape, None] = {}
    while len(shapes) < count:
        kernel = list(KERNELS)[len(shapes) % len(KERNELS)]
        few, short = chance.randint(1, 16), chance.randint(1, 16)
        long = chance.choice([24, 33, 64, 100, 128, 256])
        layouts = [(few, 1), (1, short), (few, short), (chance.randint(1, 2), long)]
        ((fields, width),) = chance.choices(layouts, weights=[3, 3, 3, 1])
        bag = chance.choice([2, 4, 8, 20, 50]) if kernel == "GatherSum" else 1
        bits = chance.choices([32, 64], k=2)
        order = chance.choice(["ordered", "shuffled"])
        shapes[Shape(kernel, bits[0], bits[1], fields, width, bag, order)] = None
    return list(shapes)
