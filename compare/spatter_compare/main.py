"""The one place that turns an exception into a message and an exit code."""

import io
import os
import sys

from .command_line import parse
from .errors import Failure, InputError
from .output import say


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name need not fit the terminal's encoding
    try:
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
    except KeyboardInterrupt:
        say("interrupted")
        return 130
