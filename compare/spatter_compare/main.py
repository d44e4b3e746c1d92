"""The one place that turns an exception into a message and an exit code."""

import io
import os
import signal
import sys

from .errors import Failure, InputError
from .output import say
from .signals import Stopped, raising_on_signals


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name need not fit the terminal's encoding
    try:
        with raising_on_signals():
            from .command_line import parse  # here, so that an early Ctrl-C is handled too

            options = parse(sys.argv[1:] if arguments is None else arguments)
            code: int = options.run(options)
            sys.stdout.flush()
            return code
    except InputError as error:
        say(str(error))
        return 2
    except BrokenPipeError:
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (Failure, OSError) as error:
        say(str(error))
        return 1
    except MemoryError:
        say("out of memory")
        return 1
    except Stopped as stop:
        is_ctrl_c = stop.number == signal.SIGINT
        say("interrupted" if is_ctrl_c else f"stopped by {signal.Signals(stop.number).name}")
        return 128 + stop.number
    except ImportError as error:
        say(f"{sys.executable} cannot load a library: {_last_line(error)}")
        say("install numpy, scipy and matplotlib again, or set SPATTER_PYTHON to another Python")
        return 2
    except Exception as error:  # Python's own exit code would be 1, which means "slower"
        if sys.flags.dev_mode:
            raise
        say(f"unexpected {type(error).__name__}: {_last_line(error)}; PYTHONDEVMODE=1 shows where")
        return 2


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]
