"""The header and the context say where the threads really are."""

import os

import pytest

from harness import BENCH, SMALL, SPATTER, result, run

CPUS = sorted(os.sched_getaffinity(0))
TWO = [*SMALL, "--impl=plain", "--threads=2", "--benchmark_dry_run"]
HAS_CORES = int(result(*SMALL, "--benchmark_dry_run")["context"]["devices"][0]["threads"]) > 1
two_cores = pytest.mark.skipif(not HAS_CORES, reason="it needs two cores")
FIRST = str(CPUS[0])


def context(environment):
    found = result(*TWO, env=environment)["context"]
    return found["devices"][0], " ".join(found["warnings"])


@two_cores
@pytest.mark.parametrize(
    "environment",
    [
        {"OMP_PROC_BIND": "master", "OMP_PLACES": "threads"},
        {"OMP_PLACES": "{" + FIRST + "}"},
        {"GOMP_CPU_AFFINITY": FIRST},
    ],
)
def test_threads_on_one_cpu_are_reported(environment):
    device, warnings = context(environment)
    assert device["thread_cpus"] == FIRST != device["cpus"]
    assert f"2 threads on 1 core (CPU {FIRST})" in warnings
    assert f"2 threads on CPU {FIRST}," in run(BENCH, *TWO, env=environment).stdout
    assert "on 1 core" in run(SPATTER, "-bopenmp", "-p0", "-t2", "-r1", env=environment).stderr


@two_cores
@pytest.mark.parametrize("environment", [{}, {"OMP_PROC_BIND": "spread", "OMP_PLACES": "cores"}])
def test_threads_apart_draw_no_warning(environment):
    device, warnings = context(environment)
    assert not device["thread_cpus"].isdecimal()
    assert "OpenMP's variables" not in warnings


@pytest.mark.skipif("libgomp" not in run("ldd", BENCH).stdout, reason="the runtime is not GNU's")
def test_a_variable_that_the_runtime_ignores_leaves_the_pinning_on():
    device, warnings = context({"KMP_AFFINITY": "compact"})
    assert device["binding"].startswith("pinned") == ("KMP_AFFINITY has no effect" in warnings)
    library = next(w for w in run("ldd", BENCH).stdout.split() if "/libgomp" in w)
    assert device["binding"].startswith("pinned") == ("libgomp" in os.path.realpath(library))


def machine_with(folder, megahertz):
    def sets(mask):
        return f'cpuset="{mask}" complete_cpuset="{mask}" nodeset="0x1" complete_nodeset="0x1"'

    cores = "".join(
        f'<object type="Core" os_index="{n}" {sets(hex(1 << n))}>'
        f'<object type="PU" os_index="{n}" {sets(hex(1 << n))}/></object>'
        for n in range(2)
    )
    kinds = "".join(
        f'<cpukind cpuset="{hex(1 << n)}"><info name="FrequencyMaxMHz" value="{speed}"/></cpukind>'
        for n, speed in enumerate(megahertz)
    )
    (folder / "machine.xml").write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE topology SYSTEM "hwloc2.dtd">\n'
        f'<topology version="2.0"><object type="Machine" os_index="0" {sets("0x3")} '
        f'allowed_cpuset="0x3" allowed_nodeset="0x1"><object type="NUMANode" os_index="0" '
        f'{sets("0x3")} local_memory="1073741824"/>{cores}</object>{kinds}</topology>\n'
    )
    return {"HWLOC_XMLFILE": folder / "machine.xml"}


def test_mixed_kinds_of_core_are_warned_of(tmp_path):
    _, warnings = context(machine_with(tmp_path, [5000, 3600]))
    assert "2 kinds of core, and each pass waits for the slowest (CPUs 1)" in warnings
    assert "taskset -c 0" in warnings
    assert "kinds of core" not in context(machine_with(tmp_path, [5000, 4900]))[1]


@pytest.mark.parametrize("command", [[BENCH, *SMALL], [SPATTER, "-bopenmp", "-p0"]])
def test_too_many_threads_are_refused(command):
    done = run(*command, code=2, env={"OMP_NUM_THREADS": 100000})
    assert "OMP_NUM_THREADS=100000 is past the limit of 4096" in done.stderr
