"""The compiled programs, which pip puts into this folder's bin/ and lib/, and their commands.

This is apart from the module spatter_bench so that a command never loads NumPy. That would slow
each start, and the OpenMP runtime of NumPy's BLAS can pin the process to one core.
"""

import os
import signal
import sys
from functools import partial
from typing import NoReturn

FOLDER = os.path.join(os.path.dirname(__file__), "bin")


def _become(name: str) -> NoReturn:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec keeps that
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(FOLDER, name)
    os.execv(program, [program, *sys.argv[1:]])


spatter = partial(_become, "spatter")
spatter_bench = partial(_become, "spatter_bench")
spatter_profile = partial(_become, "spatter_profile")
spatter_trace = partial(_become, "spatter_trace")
