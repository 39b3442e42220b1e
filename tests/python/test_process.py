"""A storm within its process: MPI's start and end, other libraries, threads, forks and ranks."""

import os

import pytest
from small_storm import SETS, SIMULATED, assert_same_files, script

NEEDS_MPI4PY = "from mpi4py import MPI; world = MPI.COMM_WORLD; rank = world.rank\n"


def test_the_process_is_left_as_it_was(tmp_path):
    os.mkdir("temporary")
    script(
        """
import signal, subprocess
def state():
    with open("/proc/self/status") as status:
        signals = [line for line in status if line.startswith(("SigIgn", "SigBlk"))]
    with open("/proc/self/status") as status:  # the C library takes those above 31 for its threads
        caught = [int(line[8:], 16) % 2**31 for line in status if line.startswith("SigCgt")]
    variables = set(subprocess.check_output(["env", "-0"]).split(b"\\0"))
    variables.discard(b"HDF5_USE_FILE_LOCKING=FALSE")
    tiny = np.float32(1e-38) / np.float32(16)
    return signals, caught, variables, os.sched_getaffinity(0), os.getcwd(), tiny
signal.signal(signal.SIGTERM, print)
before = state()
kept = pileus.Storm(output="kept", minutes=2, **KEYS)
kept.advance(2)
assert state() == before, set(map(str, state())) ^ set(map(str, before))
run = [os.environ["PILEUS"], "devices", "--quiet"]
for launcher in [], [os.environ["MPIEXEC"], "-n", "2"]:
    subprocess.run(launcher + run, check=True, stdout=subprocess.DEVNULL)
from mpi4py import MPI
assert MPI.COMM_WORLD.allreduce(3) == 3
pileus.Storm(comm=MPI.COMM_SELF, **KEYS).advance()
""",
        TMPDIR=str(tmp_path / "temporary"),
    )
    assert os.listdir("temporary") == []


@pytest.mark.parametrize("first", ["import netCDF4, mpi4py.MPI", ""])
def test_netcdf4_reads_a_live_storms_files_whichever_is_loaded_first(first):
    script(
        f"""
import warnings; warnings.filterwarnings("ignore", "numpy.ndarray size changed")
{first}
storm = pileus.Storm(output="run", minutes=4, frames_per_outfile=2, **KEYS)
storm.advance(0)
import netCDF4
frame = netCDF4.Dataset("run/wrfout_d01_2000-01-01_00:00:00")
assert np.array_equal(frame["QVAPOR"][0], storm["qv"])
storm.advance(until=4)
frame.close()
assert netCDF4.Dataset("run/wrfout_d01_2000-01-01_00:00:00")["W"].shape[0] == 2
"""
    )


def test_a_pools_workers_leave_nothing_behind(tmp_path):
    os.mkdir("temporary")
    script(
        """
import multiprocessing
def work(steps):
    with pileus.Storm(**KEYS) as storm:
        storm.advance(steps)
        return storm.step
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(work, [1, 2]) == [1, 2]
""",
        TMPDIR=str(tmp_path / "temporary"),
    )
    assert os.listdir("temporary") == []


def test_threads_forks_and_the_end():
    script(
        """
import threading, warnings
warnings.simplefilter("ignore")
# The storm waits inside C for its sounding, which only Python's other thread can write.
os.mkfifo("pipe")
with open(os.environ["SOURCE"] + "/input/supercell/input_sounding") as file:
    sounding = file.read()
def feed():
    with open("pipe", "w") as pipe:
        pipe.write(sounding)
threading.Thread(target=feed, daemon=True).start()
storm = pileus.Storm(output="run", minutes=1e5, sounding="pipe", **{**KEYS, "history_interval": 0})

if not os.fork():
    assert "forked" in refusal(storm.advance) and "forked" in refusal(pileus.Storm)
    storm.close()
    del storm
    sys.exit(7)
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
assert "another run" in refusal(lambda: pileus.Storm(output="run", **KEYS))

threading.Thread(target=storm.advance, kwargs={"until": 1e5}, daemon=True).start()
while not os.path.exists("run/stats.csv"):
    os.sched_yield()
"""
    )
    assert os.path.exists("run/checkpoint")


def test_ranks_give_the_command_lines_files_with_no_mpi4py(command):
    command("run", *SETS, "--minutes", 4, "-o", "program")
    done = script(
        """
pileus.run(output="python", minutes=4, **KEYS)
pileus.run(output="study", minutes=4, vary={"noise_seed": [1, 2, 3]}, **KEYS)
storm = pileus.Storm(**KEYS)
if storm.rank == 1:
    print(storm, storm["w"].shape, "mpi4py" in sys.modules)
""",
        ranks=2,
    )
    assert done.stdout.endswith("rank 1 of 2> (11, 12, 16) False\n")
    assert_same_files("program", "python")
    with open("program/stats.csv") as lone, open("study/1_noise_seed=1/stats.csv") as member:
        assert lone.read() == member.read()


def test_any_ranks_edit_counts_with_one_rank_on_a_gpu(command):
    command("run", *SETS, "--minutes", 2, "-o", "program")
    script(
        NEEDS_MPI4PY
        + """
import warnings
device = "gpu" if rank else "cpu"
pileus.run(output="python", minutes=2, comm=world, device=device, **KEYS)
both = pileus.Storm(comm=world, device=device, **KEYS)
alone = pileus.Storm(comm=MPI.COMM_SELF, device="cpu", **KEYS)
def step_and_compare():
    both.advance(2), alone.advance(2)
    assert all(both[name].tobytes() == alone[name].tobytes() for name in both)

for storm in both, alone:
    storm["theta"][1:3] += 1
step_and_compare()

for editor in 0, 1:
    if rank == editor:
        both["u"][2] += 1
        both["qv"] = both["qv"] * 0.9
    alone["u"][2] += 1
    alone["qv"] *= 0.9
    step_and_compare()

theta = both["theta"]
theta[rank] -= 1
alone["theta"][:2] -= 1
step_and_compare()
assert np.array_equal(theta, alone["theta"])

box = both.box("theta")
both.write("theta", both.read("theta", box) + 1, box)
alone["theta"] += 1
step_and_compare()

theta[0, 0, 0] = 290 + rank
alone["theta"][0, 0, 0] = 290
with warnings.catch_warnings(record=True) as heard:
    step_and_compare()
assert ["different values" in str(w.message) for w in heard] == [True] * (rank == 0)
assert both.statistics() == alone.statistics()
""",
        ranks=2,
        **SIMULATED,
    )
    assert_same_files("program", "python")


def test_one_ranks_mistake_is_an_error_on_all():
    script(
        NEEDS_MPI4PY
        + """
import warnings
assert "dx is given" in refusal(lambda: pileus.Storm(**{**KEYS, "dx": {} if rank else 2000}))
assert "null" in refusal(lambda: pileus.Storm(comm=MPI.COMM_NULL))
for _ in range(2):  # the first is dropped, and so gives up its folder
    storm = None
    storm = pileus.Storm(output="run", minutes=4, **KEYS)
assert "no field" in refusal(lambda: storm["x" if rank else "u"])
assert "shape" in refusal(lambda: storm.__setitem__("u", np.ones(3) if rank else 0))
assert "whole number" in refusal(lambda: storm.advance(0.5 if rank else 1))
assert "same arguments" in refusal(lambda: storm.advance(1 + rank))
assert "together" in refusal(storm.statistics if rank else storm.advance)
if rank:
    storm["qv"][0, 0, 0] = -1
assert "0 or more" in refusal(storm.advance)
storm.advance()
assert np.array_equal(storm.to_xarray().W[0], storm["w"])
pileus._storm.mirrors.PATIENCE_SECONDS = 0
if rank:
    assert "let every rank" in world.recv()
else:
    warnings.showwarning = lambda message, *_: world.send(str(message), 1)
    storm["u"]
warnings.simplefilter("ignore")
storm.advance()
if rank:
    storm.close()
else:
    assert "close()" in refusal(storm.advance)
    storm.close()
late = pileus.Storm(**KEYS)
MPI.Finalize()
assert "MPI_Finalize" in refusal(late.advance)
""",
        ranks=2,
    )


def test_a_rank_that_dies_ends_the_job():
    source = "with pileus.Storm(**KEYS):\n    world.Barrier() if rank else 1 / 0"
    assert "ZeroDivisionError" in script(NEEDS_MPI4PY + source, ranks=2, fails=True).stderr
