# shellcheck shell=bash
# Sourced by the other scripts: installing what is missing, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034
run_packages=(g++ make cmake pkg-config libbenchmark-dev libcli11-dev libfmt-dev libhwloc-dev
  libhwy-dev libutfcpp-dev nlohmann-json3-dev zlib1g-dev ocl-icd-opencl-dev opencl-clhpp-headers
  pocl-opencl-icd python3-matplotlib python3-scipy libbenchmark-tools liblz4-dev libzstd-dev
  libarchive-dev libdw-dev libboost-dev)
# shellcheck disable=SC2034
test_packages=(libgtest-dev libgmock-dev python3-pytest python3-pandas libopenmpi-dev
  openmpi-bin oclgrind valgrind git gfortran clang libomp-dev)

as_root=()
((EUID == 0)) || as_root=(sudo)

# is_installed NAME[:ARCHITECTURE]. A bare name would also match another architecture's package.
is_installed() {
  local architecture=${1#*:}
  [[ $1 == *:* ]] || architecture=$(dpkg --print-architecture)
  [[ $(dpkg-query -W -f ' ${Architecture}=${db:Status-Status}' "$1") =~ \ ($architecture|all)=installed ]]
}

# apt_get ARGUMENTS: waits while another program holds one of apt's locks, as the upgrades do on a
# machine that has just started. apt's own DPkg::Lock::Timeout covers only dpkg's lock.
apt_get() {
  local errors waits=false
  until errors=$("${as_root[@]}" env LC_ALL=C DEBIAN_FRONTEND=noninteractive \
    apt-get -y -qq "$@" 2>&1 >/dev/null); do
    [[ $errors == *"Could not get lock"* ]] || { echo "$errors" >&2 && return 1; }
    $waits || echo "Waiting for apt: $(grep -m 1 -o 'Could not get lock.*' <<<"$errors")" >&2
    waits=true
    sleep 2
  done
}

# Installs those of the Debian packages named that are missing, and says so first. Where it cannot,
# it names the route that needs no root and goes on, since modules may provide them.
install_missing() {
  if [[ -n ${CONDA_PREFIX:-} && -e $CONDA_PREFIX/include/hwy ]]; then return; fi
  local package missing=()
  for package in "$@"; do is_installed "$package" 2>/dev/null || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  if command -v apt-get >/dev/null && command -v "${as_root[0]:-env}" >/dev/null; then
    echo "Installing with apt-get: ${missing[*]}" >&2
    apt_get update || true
    apt_get install --no-install-recommends "${missing[@]}" && return
  fi
  cat >&2 <<EOF
Cannot install these Debian packages here: ${missing[*]}
Trying with what there is. Without root, conda-forge has the whole toolchain:
  conda env create -f environment.yml && conda activate spatter_bench
EOF
}

# build PRESET [CMAKE OPTIONS]: builds $targets, or everything, and leaves the folder in $build.
targets=(all)
build() {
  local preset=$1 jobs
  shift
  build=$root/build-$preset
  if [[ $preset == release || $preset == strict ]]; then build=$root/build; fi
  jobs=$(env -u OMP_NUM_THREADS nproc)
  (cd "$root" && cmake --preset "$preset" --log-level=WARNING "$@") >&2
  cmake --build "$build" --target "${targets[@]}" \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 16 ? jobs : 16))}" >&2
}
