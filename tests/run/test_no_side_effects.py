"""The libraries never print, end the process, touch its signals or environment, or keep state.

Usage: test_no_side_effects.py PROGRAM_ARCHIVE LIBRARY_ARCHIVE...
"""

import re
import subprocess
import sys

FORBIDDEN_CALLS = {
    "prints": r"(__)?v?printf(_chk)?|puts|putchar|perror|v?(err|warn)x?|error|stdout|stderr",
    "ends the process": r"_?exit|_Exit|quick_exit|abort|__assert_fail|raise|MPI_Abort",
    "changes the process": r"signal|sigaction|(set|unset|put)env|setlocale|umask|chdir|atexit",
    "takes over MPI": r"MPI_Init(_thread)?|MPI_Finalize|ompi_mpi_comm_world",
    "uses the C library's state": r"s?rand|strtok|gmtime|localtime",
}

# METIS installs signal handlers. This file puts the caller's back, and passes on what they caught.
MAY_GUARD_SIGNALS = "metis_call.c.o"


def faults_of(archive):
    member = None
    for line in subprocess.check_output(["objdump", "-t", archive], text=True).splitlines():
        if "file format" in line:
            member = line.split(":")[0]
        name = line.split()[-1] if line else ""
        is_data = re.search(r" (O|    ) (\*COM\*|\.t?(data|bss)(?!\.rel\.ro))", line)
        if member == MAY_GUARD_SIGNALS and name in ("sigaction", "raise", "handlers_lock"):
            continue
        if is_data and not name.startswith(".gomp_critical"):  # a lock holds no state
            yield "keeps state", member, name
        for deed, names in FORBIDDEN_CALLS.items():
            if "*UND*" in line and re.fullmatch(names, name):
                yield deed, member, name


# The program does all of this, which shows that each kind of fault can be found.
found = {deed for deed, _, _ in faults_of(sys.argv[1])}
missed = {"keeps state", "prints", "ends the process", "changes the process", "takes over MPI"}
missed -= found
if missed:
    sys.exit(f"the check does not see that the program {', '.join(missed)}")
faults = [fault for archive in sys.argv[2:] for fault in faults_of(archive)]
sys.exit("\n".join(f"{member} {deed}: {name}" for deed, member, name in faults) or None)
