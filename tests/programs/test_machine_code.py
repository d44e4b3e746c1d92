"""The CUDA kernels as ptxas compiled them. It needs no GPU, only NVIDIA's disassembler."""

import re
import shutil
from dataclasses import dataclass

import pytest

from harness import BUILD, run

OBJECTS = sorted(BUILD.glob("kernels/cuda/**/moves/*_kernels.cu.o"))
OBJECTS += BUILD.glob("kernels/cuda/**/rows/*_kernels.cu.o")
pytestmark = pytest.mark.skipif(
    not (OBJECTS and shutil.which("cuobjdump") and shutil.which("nvdisasm")),
    reason="it needs the CUDA backend, and cuobjdump and nvdisasm on PATH",
)
BYTES = {"float": 4, "double": 8, "double2": 16, "float4": 16, "uint4": 16}


@dataclass
class Kernel:
    name: str
    arguments: list[str]
    registers: int
    stack: int
    code: str


@pytest.fixture(scope="module", params=["sm_80", "sm_90"])
def kernels(request):
    found = []
    for file in OBJECTS:
        text = run("cuobjdump", "-res-usage", "-sass", "-arch", request.param, file).stdout
        text = run("c++filt", input=text).stdout
        usage = re.findall(r"Function (void [^\n]*):\s+REG:(\d+) STACK:(\d+)", text)
        code = dict(re.findall(r"Function : ([^\n]*)\n(.*?)\.{10}", text, re.DOTALL))
        for symbol, registers, stack in usage:
            name, arguments = re.search(r"(move_\w+|sum_rows)<(.*)>", symbol).groups()
            arguments = re.sub(r"\([\w:]+\)", "", arguments).split(", ")
            found.append(Kernel(name, arguments, int(registers), int(stack), code[symbol]))
    if not found:
        pytest.skip(f"not built for {request.param}")
    return found


def registers_in(text, count=1):
    return [
        int(number) + k
        for number, pair in re.findall(r"\bR(\d+)(\.64)?", text)
        for k in range(2 if pair else count)
    ]


def data_bytes_in_flight(code):
    """The most bytes that are loaded before any of them is used, of those that are later stored."""
    origins = {}  # of each register: the loads that its value comes from
    stored, waits, pending = set(), [], {}

    def loads_behind(registers):
        return set().union(*(origins.get(register, ()) for register in registers))

    for place, line in enumerate(re.findall(r"/\*\w+\*/ +(?:@!?U?P\d )?(\S+ [^;]*);", code)):
        opcode, operands = line.split(" ", 1)
        first, _, rest = re.sub(r"^U?P\w, ", "", operands).partition(",")
        words = 4 if ".128" in opcode else 2 if re.search(r"\.F?64|\.WIDE|^D", opcode) else 1
        written = registers_in(first, words) if first.startswith("R") else []
        sources = loads_behind(registers_in(rest if written else operands))
        if opcode.startswith(("STG", "RED", "ATOM")):
            stored |= loads_behind(registers_in(operands.rpartition("]")[2], words))
        if used := sources & pending.keys():
            waits.append(dict(pending))
            pending = {load: size for load, size in pending.items() if load > max(used)}
        if opcode.startswith("LDG"):
            sources, pending[place] = {place}, 4 * words
        origins.update(dict.fromkeys(written, sources))
    return max(sum(loads[load] for load in loads.keys() & stored) for loads in waits)


def batch_and_bytes(kernel):
    """Of a kernel for one long list; None for a replay's."""
    match kernel.name, kernel.arguments:
        case "move_list", [_, _, batch, element, _]:
            return int(batch), BYTES[element]
        case "move_rows", [_, sides, unit, batch, "false"] if sides != "4":
            return int(batch), BYTES[unit]
        case "sum_rows", [terms, tasks, _, unit, _] if terms != "2" and tasks != "1":  # no chain
            return 4, BYTES[unit]
    return None


def test_the_count_of_loads_in_flight_sees_a_wait():
    def code(*lines):
        return "".join(f"/*0*/ {line} ;\n" for line in lines)

    index = ["LDG.E.128 R8, [R2.64]", "IMAD.WIDE R4, R8, R0, R6", "IMAD.WIDE R6, R10, R0, R6"]
    first, second, use = "LDG.E R20, [R4.64]", "LDG.E R21, [R6.64]", "FADD R1, R1, R20"
    end = ["FADD R1, R1, R21", "STG.E [R2.64], R1"]
    assert data_bytes_in_flight(code(*index, first, second, use, *end)) == 8
    assert data_bytes_in_flight(code(*index, first, use, second, *end)) == 4


def test_kernels_for_one_list_are_lean_and_load_before_they_use(kernels):
    for_lists = [(kernel, *shape) for kernel in kernels if (shape := batch_and_bytes(kernel))]
    assert {kernel.name for kernel, *_ in for_lists} == {"move_list", "move_rows", "sum_rows"}
    faults = []
    for kernel, batch, size in for_lists:
        rows = data_bytes_in_flight(kernel.code) // size
        if batch <= 8 and (kernel.registers > 64 or rows < batch):
            faults.append((kernel.name, kernel.arguments, kernel.registers, rows))
    assert faults == []


def test_few_kernels_have_many_registers_and_none_spills(kernels):
    assert max(kernel.registers for kernel in kernels) <= 128
    assert sum(kernel.registers > 64 for kernel in kernels) <= 0.05 * len(kernels)
    assert [kernel.arguments for kernel in kernels if kernel.stack > 0] == []
