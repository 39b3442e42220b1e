"""Pileus from outside its checkout: installed and moved, as a .deb, and built by other projects."""

import csv
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.support.scratch import SOURCE, InScratchFolder, main

BUILD, CMAKE, VERSION = Path(os.environ["BUILD"]), os.environ["CMAKE"], os.environ["VERSION"]
ABI = VERSION.rsplit(".", 1)[0]
# 2.3 g/m3 falls at about 6.5 m/s for a minute, and the middle of the rod is at 1/8.
ANSWERS = {"wsm5_step": r"0\.[89]\d mm of rain", "lu_solve": r"middle is at 0\.125000"}
ANSWERS["hail_shaft"] = r"1\.[5-9]\d mm has landed, and 0\.[3-8]"
ANSWERS["storm_step"] = r"updraft is [78]\.\d m/s"
SMALL = [f"--set={setting}" for setting in "e_we=13 e_sn=13 e_vert=13 dx=4000 dy=4000".split()]


class AsUser(InScratchFolder):
    def check_python(self, root):
        """The tree's program draws, and its package has the libraries and the cases."""
        python = BUILD / "venv/bin/python"
        alone = {"PYTHONPATH": "", "PILEUS_PYTHON": python}
        self.start(root / "bin/pileus", "run", *SMALL, "--minutes", 1, "-o", "storm")
        self.start(root / "bin/pileus", "plot", "storm", "-o", "map.png", **alone)
        self.assertEqual(Path("map.png").read_bytes()[:4], b"\x89PNG")

        packages = root / os.environ["PYTHONDIR"]
        links = list((packages / "pileus/_native").iterdir())
        self.assertEqual(len(links), 6)
        for link in links:
            self.assertIn(root, link.resolve(strict=True).parents)
        program = "import pileus, scipy.sparse as s; print(pileus.splu(2 * s.eye(1)).solve([1.0]))"
        self.assertEqual(self.start(python, "-c", program, PYTHONPATH=packages).stdout, "[0.5]\n")

    def build_examples(self, examples, names, *options):
        self.start(CMAKE, "-S", examples, "-B", "build", *options)
        self.start(CMAKE, "--build", "build", "--target", *names)
        for name in names:
            self.assertRegex(self.start(f"build/{name}").stdout, ANSWERS[name])


class Installed(AsUser):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.first = Path(folder.name) / "first"
        subprocess.run(
            [CMAKE, "--install", BUILD, "--prefix", cls.first], check=True, capture_output=True
        )
        cls.root = cls.first.rename(Path(folder.name) / "moved here")
        cls.libraries = cls.root / os.environ["LIBDIR"]
        cls.program = cls.root / "bin/pileus"
        cls.examples = cls.root / "share/pileus/examples"

    def test_nothing_names_the_checkout_or_the_first_place(self):
        for path in self.root.rglob("*"):
            if path.is_file():
                data = path.read_bytes()
                if data.startswith(b"\x7fELF"):
                    data = self.start("readelf", "--dynamic", path).stdout.encode()
                for place in (f"{SOURCE}/", BUILD, self.first):
                    self.assertNotIn(str(place).encode(), data, path)
            self.assertNotIn("_sim", path.name)

    def test_has_what_the_checkout_offers(self):
        places = {"include/pileus": "include/pileus", "docs": "share/doc/pileus/docs"}
        places.update({name: f"share/pileus/{name}" for name in ("bindings", "input", "jobs")})
        for folder, place in places.items():
            for path in (SOURCE / folder).rglob("*"):
                copy = self.root / place / path.relative_to(SOURCE / folder)
                self.assertEqual(copy.exists(), path.suffix != ".inc", copy)

    def test_libraries_are_versioned_and_export_just_the_headers(self):
        headers = "".join(path.read_text() for path in (self.root / "include/pileus").iterdir())
        exported = []
        for name in ("libpileus.so", "libpileus_lu.so", "libpileus_storm.so"):
            library = self.libraries / name
            self.assertEqual(library.resolve().name, f"{name}.{VERSION}")
            self.assertIn(f"[{name}.{ABI}]", self.start("readelf", "--dynamic", library).stdout)
            exported += self.start("nm", "-D", "--defined-only", "-j", library).stdout.split()
        self.assertCountEqual(exported, re.findall(r"^PILEUS_API [^(]*?(\w+)\(", headers, re.M))

    def test_wsm5_library_needs_no_mpi_files_or_blas(self):
        needed = self.start("ldd", self.libraries / "libpileus.so").stdout
        self.assertNotRegex(needed, "lib(mpi|netcdf|hdf5|.*blas|cuda)")

    def test_each_header_stands_alone(self):
        for header in (self.root / "include/pileus").iterdir():
            compiler = os.environ["MPICC" if header.name in ("lu_mpi.h", "storm.h") else "CC"]
            flags = ["-std=c11", "-pedantic-errors", "-fsyntax-only", f"-I{self.root}/include"]
            self.start(compiler, *flags, "-x", "c", header)

    def test_program_runs_its_built_in_storm_and_a_case(self):
        for case in ([], [self.root / "share/pileus/input/dry_bubble"]):
            self.start(self.program, "run", *case, "--minutes", 1, "--overwrite", "-o", "storm")
            *_, last = csv.DictReader(Path("storm/stats.csv").read_text().splitlines())
            self.assertGreater(float(last["w_max_ms"]), 0.1, "the bubble does not rise")

    def test_python(self):
        self.check_python(self.root)

    @unittest.skipUnless(os.environ["WITH_CUDA"] == "1", "built without the CUDA Toolkit")
    def test_program_and_library_find_the_cuda_module(self):
        self.build_examples(self.examples, ["wsm5_step"], f"-DCMAKE_PREFIX_PATH={self.root}")
        for words in ([self.program, "devices"], ["build/wsm5_step"]):
            loaded = re.findall("calling init: (.*)", self.start(*words, LD_DEBUG="libs").stderr)
            self.assertIn(self.libraries / "libpileus_cuda.so", [Path(p).resolve() for p in loaded])

    def test_find_package(self):
        self.build_examples(self.examples, ANSWERS, f"-DCMAKE_PREFIX_PATH={self.root}")

    def test_find_package_names_a_missing_component(self):
        Path("CMakeLists.txt").write_text("project(p NONE)\nfind_package(Pileus REQUIRED qr)\n")
        refusal = self.start(CMAKE, ".", f"-DCMAKE_PREFIX_PATH={self.root}", status=1)
        self.assertIn("no component 'qr'", refusal.stderr)

    def test_pkg_config(self):
        os.environ["PKG_CONFIG_PATH"] = str(self.libraries / "pkgconfig")
        for name, package in zip(ANSWERS, ("pileus", "pileus-lu", "pileus-storm")):
            self.assertEqual(
                self.start("pkg-config", "--modversion", package).stdout, VERSION + "\n"
            )
            flags = shlex.split(self.start("pkg-config", "--cflags", "--libs", package).stdout)
            compiler = os.environ["MPICC" if name == "storm_step" else "CC"]
            self.start(compiler, self.examples / f"{name}.c", *flags, "-o", name)
            printed = self.start(f"./{name}", LD_LIBRARY_PATH=self.libraries).stdout
            self.assertRegex(printed, ANSWERS[name])

    def commands(self):
        listed = re.findall(r"^  (\S+(?: \S+)?) ", self.start(self.program, "-h").stdout, re.M)
        pages = self.start(self.program, "--help-all").stdout.split("usage: pileus ")[1:]
        self.assertEqual(len(pages), len(listed))
        return {name: re.findall(r"^  (--\S+)", page, re.M) for name, page in zip(listed, pages)}

    @unittest.skipUnless(shutil.which("groff"), "groff is missing")
    def test_manual_has_every_command_and_option(self):
        page = self.root / "share/man/man1/pileus.1"
        shown = self.start("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", page)
        self.assertEqual(shown.stderr, "")
        self.assertIn(f"Pileus {VERSION}", shown.stdout)
        sections = re.split(r"^   pileus ", shown.stdout, flags=re.M)[1:]
        self.assertEqual(len(sections), len(self.commands()))
        for section, (name, options) in zip(sections, self.commands().items()):
            self.assertTrue(section.startswith(name), section)
            self.assertEqual(re.findall(r"^ +(--[a-z-]+)", section, re.M)[: len(options)], options)

    def complete(self, *words):
        script = (
            'source "$0"; COMP_WORDS=(pileus "$@") COMP_CWORD=$#; _pileus; echo ${COMPREPLY[@]}'
        )
        completion = self.root / "share/bash-completion/completions/pileus"
        return self.start("bash", "-c", script, completion, *words).stdout.split()

    def test_completion(self):
        for name, options in self.commands().items():
            *first, last = name.split()
            self.assertIn(last, self.complete(*first, last[:2]))
            self.assertEqual(self.complete(*name.split(), "--"), options)
        self.assertEqual(self.complete("solve", "--device", ""), ["auto", "cpu", "gpu"])
        self.assertEqual(self.complete("solve", "--device", "=", "g"), ["gpu"])
        self.assertEqual(self.complete("solve", "--json", ""), [])
        self.assertEqual(self.complete("submit", "--wait", "--", "micro"), ["microphysics"])
        self.assertEqual(self.complete("submit", "--", "bench", "lu", "--tr"), ["--transpose"])


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "dpkg-dev is missing")
class Debian(AsUser):
    def test_package_depends_on_what_it_loads_and_draws(self):
        self.start(os.environ["CPACK"], "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        (package,) = self.folder.glob(f"pileus_{VERSION}_*.deb")
        depends = self.start("dpkg-deb", "--field", package, "Depends").stdout
        names = [item.split()[0] for item in re.split("[,|]", depends)]
        for needed in ("libnetcdf-mpi", "libhdf5-openmpi", "libopenmpi", "libmetis", "openmpi-bin"):
            self.assertTrue(any(name.startswith(needed) for name in names), depends)
        for needed in ("cffi", "matplotlib", "netcdf4", "xarray"):
            self.assertIn(f"python3-{needed}", names)
        self.assertNotRegex(depends, r"cairo|-dev\b|cuda|nvidia|cunit|libnetcdf\d|pileus")
        self.start("dpkg-deb", "--extract", package, "root")
        self.assertEqual(
            self.start("root/usr/bin/pileus", "--version").stdout, f"pileus {VERSION}\n"
        )
        self.check_python(self.folder / "root/usr")


class FromSource(AsUser):
    # CMake may find no header or package, and no compiler but that for C.
    BARE = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "PACKAGE")]
    BARE += [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("MPI", "BLAS", "PkgConfig")]
    BARE += ["-DCMAKE_FIND_ROOT_PATH=/none", "-DCMAKE_CUDA_COMPILER=NOTFOUND"]
    BARE += ["-DCMAKE_CXX_COMPILER=false", "-DCMAKE_Fortran_COMPILER=false"]

    def test_wsm5_library_asks_for_only_a_c_compiler(self):
        self.start(CMAKE, "-S", SOURCE, "-B", "build", "-DPILEUS_PROGRAM=OFF", *self.BARE)

    @unittest.skipUnless(shutil.which("git"), "git is missing")
    def test_fetch_content(self):
        ignored = shutil.ignore_patterns(".git", "build*", "tests", "*.tar.xz", "pileus-demo")
        source = shutil.copytree(SOURCE, self.folder / "pileus", ignore=ignored)
        who = ["-c", "user.name=test", "-c", "user.email=test", "-c", "commit.gpgsign=false"]
        for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "All"]):
            self.start("git", *who, *words, cwd=source)
        examples = source / "examples"
        options = [f"-DPILEUS_URL={source.as_uri()}", "-DCMAKE_BUILD_TYPE=None"]  # it is quicker
        self.build_examples(examples, ["wsm5_step"], *options, "-DPILEUS_LU=OFF", *self.BARE)
        self.build_examples(examples, ["lu_solve"], "-DPILEUS_LU=ON", "-UCMAKE_*FIND_*PA*")
        self.start(CMAKE, "--install", "build", "--prefix", "theirs")
        self.assertFalse(Path("theirs").exists(), "it adds itself to another project's install")


if __name__ == "__main__":
    main()
