"""Binding, NUMA, energy and the warnings, on real and made-up machines."""

import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

from harness import BENCH, BUILD, FAST, SMALL, STANDIN, needs_opencl, result, run

CPUS = sorted(os.sched_getaffinity(0))
ONE_ROW = [*SMALL, "--allocator=default", "--threads=1"]
two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="it needs two CPUs")


def thread_masks(*flags, **options):
    """The CPUs that each thread may use, in the middle of the second case."""
    command = [BENCH, "--kernel=gather", "--elements=1Mi,2Mi", *FAST, *flags]
    command += ["--benchmark_min_time=1", "--allocator=default"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        next(line for line in process.stdout if line.startswith("Gather/"))
        time.sleep(0.3)
        process.send_signal(signal.SIGSTOP)
        tasks = Path(f"/proc/{process.pid}/task").iterdir()
        tasks = [task for task in tasks if (task / "comm").read_text() != "signals\n"]
        masks = [os.sched_getaffinity(task) for task in sorted(int(task.name) for task in tasks)]
        process.kill()
    return masks


@two_cpus
def test_threads_are_pinned_apart():
    first, second = thread_masks("--backend=openmp", "--threads=2")[:2]
    assert len(first) == len(second) == 1
    assert first != second


def test_threads_stay_within_the_allowed_cpus():
    def confine():
        os.sched_setaffinity(0, CPUS[-1:])

    assert (
        thread_masks("--backend=openmp", "--threads=2", preexec_fn=confine)[:2] == [{CPUS[-1]}] * 2
    )
    report = result(*SMALL, "--threads=2", preexec_fn=confine)
    assert any("2 threads share 1 allowed core" in text for text in report["context"]["warnings"])


@two_cpus
def test_the_users_own_binding_is_left_alone():
    environment = os.environ | {"OMP_PROC_BIND": "false"}
    assert thread_masks("--backend=openmp", "--threads=2", env=environment)[0] == set(CPUS)


@two_cpus
@needs_opencl
def test_opencl_workers_do_not_inherit_openmps_one_core():
    masks = thread_masks("--backend=opencl", env=os.environ | {"OMP_PROC_BIND": "true"})
    assert masks[1:3] == [set(CPUS)] * 2


def test_numa_nodes_are_warned_of_and_chosen():
    machine = {"HWLOC_SYNTHETIC": "pack:2 [numa] l3:1(size=1048576) core:1 pu:1"}
    both = result(*SMALL, env=machine)["context"]
    assert both["numa_nodes"] == "0-1"
    assert any("--numa-node=0" in text for text in both["warnings"])
    one = result(*SMALL, "--numa-node=1", env=machine)["context"]
    assert (one["numa_nodes"], one["numa_binding"], one["devices"][0]["cpus"]) == ("1", "1", "1")
    assert not any("NUMA" in text for text in one["warnings"])


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.with_suffix(".new").write_text(f"{text}\n")
    file.with_suffix(".new").replace(file)


@pytest.fixture
def keep_updating():
    """Calls a function of the seconds so far, again and again, as a sensor would."""
    stop, threads = threading.Event(), []

    def start(update, period):
        began = time.monotonic()
        update(0)

        def loop():
            while not stop.wait(period):
                update(time.monotonic() - began)

        threads.append(threading.Thread(target=loop))
        threads[-1].start()

    yield start
    stop.set()
    for thread in threads:
        thread.join()


def rapl_zone(root):
    zone = root / "sys/class/powercap/intel-rapl:0"
    put(zone / "name", "package-0")
    put(zone / "max_energy_range_uj", 50_000_000)  # it wraps twice a second
    put(zone / "constraint_0_power_limit_uw", 80_000_000)
    put(zone / "energy_uj", 1)
    return zone


def energy(root, *flags, **options):
    report = result(
        *ONE_ROW, "--elements=1Mi", *flags, env={"SPATTER_SYSTEM_ROOT": root}, **options
    )
    return report["benchmarks"][-1], report["context"]


def test_a_known_power_through_rapl(tmp_path, keep_updating):
    counter = rapl_zone(tmp_path) / "energy_uj"
    keep_updating(lambda seconds: put(counter, int(100e6 * seconds) % 50_000_000), 0.002)
    row, context = energy(tmp_path)
    assert context["devices"][0]["energy_source"] == "RAPL (package-0)"
    assert row["watts"] == pytest.approx(100, rel=0.15)
    assert row["bytes_per_joule"] > 0


def test_a_known_power_through_cray_counters(tmp_path, keep_updating):
    folder = tmp_path / "sys/cray/pm_counters"

    def update(seconds):
        put(folder / "energy", f"{int(500 * seconds)} J 1 us")
        put(folder / "freshness", int(10 * seconds))

    keep_updating(update, 0.1)
    assert energy(tmp_path, "--energy=measured")[0]["watts"] == pytest.approx(500, rel=0.15)


def test_a_stuck_counter_gives_no_figure(tmp_path):
    rapl_zone(tmp_path)
    row, context = energy(tmp_path)
    assert "bytes_per_joule" not in row
    assert any("did not advance" in text for text in context["warnings"])


def test_the_order_of_energy_sources(tmp_path):
    assert (
        "--tdp=OpenMP:WATTS" in run(BENCH, *ONE_ROW, env={"SPATTER_SYSTEM_ROOT": tmp_path}).stdout
    )
    for mode in ("measured", "tdp"):
        run(BENCH, *ONE_ROW, f"--energy={mode}", code=2, env={"SPATTER_SYSTEM_ROOT": tmp_path})
    zone = rapl_zone(tmp_path)
    assert energy(tmp_path, "--tdp=OpenMP:65,CUDA:300")[0]["watts"] == 65
    assert "watts" not in energy(tmp_path, "--energy=off")[0]
    (zone / "energy_uj").unlink()
    row, context = energy(tmp_path)
    assert row["bytes_per_joule"] == pytest.approx(row["best_bytes_per_second"] / 80)
    assert context["devices"][0]["energy_source"] == "power limit 80 W"


def test_a_busy_machine_is_warned_of(tmp_path, keep_updating):
    def update(seconds):
        put(tmp_path / "proc/stat", "\n".join(f"cpu{n} {int(1e4 * seconds)} 0 0 5" for n in CPUS))

    keep_updating(update, 0.002)
    assert any("busy" in text for text in energy(tmp_path)[1]["warnings"])


@pytest.mark.skipif(not STANDIN.exists(), reason="built without the CUDA stand-in")
def test_a_card_through_nvml():
    def on_card(mode):
        card = {"SPATTER_NVML_LIBRARY": BUILD / "tests/libfake_nvml.so", "FAKE_NVML": mode}
        flags = [*SMALL, "--backend=cuda", "--allocator=default", "--impl=plain"]
        report = result(*flags, "--benchmark_dry_run", program=STANDIN, env=card)
        return report["benchmarks"][0], report["context"]["devices"][0]["energy_source"]

    row, source = on_card("hot")
    assert (row["watts"], source) == (pytest.approx(250, rel=0.15), "NVML")
    assert "throttled" in row["label"]
    row, source = on_card("unsupported")
    assert (row["watts"], source) == (300, "power limit 300 W")
