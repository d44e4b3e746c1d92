"""PyTorch's look-ups on the indices of a deck, for scripts/peers.

usage: torch_peer.py DECK Gather|GatherSum THREADS

Prints bytes per second for each row, counted and named as scripts/peers does for spatter_bench.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch  # type: ignore[import-not-found]

ROWS, BAG, PASSES = 1 << 20, 20, 16


def mean_seconds(one_pass: Callable[[], object]) -> float:
    one_pass()
    start = time.perf_counter()
    for _ in range(PASSES):
        one_pass()
    return (time.perf_counter() - start) / PASSES


def main(deck: str, kernel: str, threads: str) -> None:
    torch.set_num_threads(int(threads))
    entries = json.loads(Path(deck).read_text())
    rates = {}
    for width in (16, 32, 128):
        table = torch.ones(ROWS, width)
        for entry in entries:
            indices = torch.tensor(entry["pattern"])
            n = len(indices)
            if kernel == "Gather":
                out = torch.empty(n, width)
                one_pass, written = partial(torch.index_select, table, 0, indices, out=out), n
            else:
                bags = torch.arange(0, n, BAG)
                sums = torch.nn.functional.embedding_bag
                one_pass, written = partial(sums, indices, table, bags, mode="sum"), len(bags)
            skew = [p for p in entry["name"].split("/") if p.startswith("zipf:") and p != "zipf:0"]
            name = " ".join([kernel, f"width:{width}", *skew, f"n:{n}"])
            rates[name] = 4 * width * (n + written) / mean_seconds(one_pass)
    print(json.dumps(rates))


if __name__ == "__main__":
    main(*sys.argv[1:])
