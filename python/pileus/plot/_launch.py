"""The script that `pileus plot` starts. It finds a Python that has the packages, and draws.

Any Python 3 can run it, with the standard library alone.
"""

import os
import sys

PACKAGES = ["cffi", "matplotlib", "netCDF4", "numpy", "xarray"]
PROBE = "--probe"
ADVICE = (
    "pileus plot needs Python 3.9 or later and some packages: `sudo apt-get install python3-cffi "
    "python3-matplotlib python3-netcdf4 python3-scipy python3-xarray`, or `pip install cffi "
    "matplotlib metpy netCDF4 scipy xarray`. PILEUS_PYTHON chooses the interpreter"
)


def forget_local_modules() -> None:
    """Keeps this folder out of imports, and the working one, for which a stray colon stands."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    unwanted = [os.path.dirname(os.path.realpath(__file__))]
    if entries != [""] and "" in entries or os.curdir in entries:
        unwanted.append(os.getcwd())
    sys.path[:] = [entry for entry in sys.path if entry not in unwanted]


def lack() -> str:
    """What is wrong with this interpreter, if anything is."""
    from importlib.util import find_spec

    if sys.hexversion < 0x03090000:
        return "is too old"
    missing = [name for name in PACKAGES if find_spec(name) is None]
    return "lacks " + ", ".join(missing) if missing else ""


def try_other_interpreters() -> None:
    import subprocess

    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)] + ["/usr/bin"]
    for folder in dict.fromkeys(folders):
        python = os.path.join(folder, "python3")
        if python == sys.executable or not os.access(python, os.X_OK):
            continue
        if subprocess.call([python, __file__, PROBE], stderr=subprocess.DEVNULL) == 0:
            os.execv(python, [python] + sys.argv)


def import_package() -> None:
    """Imports the package that holds this file, and none of its neighbours.

    It gets no bytecode, which would outlast an installed tree. Other packages keep theirs.
    """
    from importlib.machinery import FileFinder, SourceFileLoader
    from importlib.util import module_from_spec, spec_from_file_location

    class Loader(SourceFileLoader):
        def set_data(self, *_: object, **__: object) -> None:
            pass

    def finder(path: str) -> FileFinder:
        if not (path + os.sep).startswith(folder + os.sep):
            raise ImportError(path)
        return FileFinder(path, (Loader, [".py"]))

    folder = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    sys.path_hooks.insert(0, finder)
    sys.path_importer_cache.clear()
    start = os.path.join(folder, "__init__.py")
    spec = spec_from_file_location("pileus", start, loader=Loader("pileus", start))
    assert spec and spec.loader
    sys.modules["pileus"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["pileus"])


def main() -> int:
    forget_local_modules()
    import signal

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C prints no traceback
    fault = lack()
    if sys.argv[1:] == [PROBE]:
        return bool(fault)
    if fault:
        if not os.environ.get("PILEUS_PYTHON"):
            try_other_interpreters()
        print("pileus: error:", sys.executable, fault + ";", ADVICE, file=sys.stderr)
        return 2
    import_package()
    from pileus.plot import _command

    return _command.main(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
