#!/bin/sh
# Runs spatter_compare with the first Python that has its libraries.
set -euf

parent="$(dirname -- "$(readlink -f -- "$0")")/@package_parent@"

# With -c the working folder comes first on sys.path, where a stray file could hide a library.
probe='
import sys
sys.path[:] = [folder for folder in sys.path if folder]
from importlib.metadata import version
version("numpy"), version("scipy")
matplotlib = [int(part) for part in version("matplotlib").split(".")[:2]]
sys.exit(sys.version_info < (3, 10) or matplotlib < [3, 6])'
start='
import sys
sys.path[:] = [sys.argv.pop(1)] + [folder for folder in sys.path if folder]
from spatter_compare.main import main
sys.exit(main())'

# -B: bytecode beside an installed package would outlive its removal.
run_with() {
  python=$1
  shift
  if "$python" -c "$probe" >/dev/null 2>&1; then exec "$python" -B -c "$start" "$parent" "$@"; fi
}

needs="Python 3.10 or later with numpy, scipy and matplotlib 3.6 or later"
if [ -n "${SPATTER_PYTHON:-}" ]; then
  run_with "$SPATTER_PYTHON" "$@"
  echo "spatter_compare: SPATTER_PYTHON=$SPATTER_PYTHON is not $needs." >&2
else
  folders="$PATH:/usr/bin"
  IFS=:
  for folder in $folders; do run_with "$folder/python3" "$@"; done
  echo "spatter_compare: found no $needs." >&2
fi
cat >&2 <<'END'
Install them with one of these, or set SPATTER_PYTHON to a Python that has them:
  apt install python3-numpy python3-scipy python3-matplotlib
  python3 -m pip install numpy scipy matplotlib
END
exit 2
