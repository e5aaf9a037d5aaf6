"""Fuzzes the parsers with libFuzzer, under the address and undefined-behaviour sanitizers.

`build` needs .deps/ and a configured build/, and leaves in the folder all that `run` needs.
`run` needs only Python, and fails on any finding, whose input it leaves in the folder's findings/.
`keep` shrinks the corpus that runs have grown, and stores it for the tests to replay.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEPS = ROOT / ".deps"
CORPUS = Path(__file__).with_name("corpus.tar.xz")
SANITIZE = ["-g1", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fno-omit-frame-pointer"]
LIBRARIES = ["jansson", "png", "jpeg", "webpdecoder", "OpenEXRCore", "meshoptimizer", "z", "zstd", "stdc++", "m"]
HEADERS = ["OpenEXR", "Imath", "freetype2", "harfbuzz", "fribidi"]
LIMITS = ["-max_len=8192", "-timeout=25", "-rss_limit_mb=6000"]


def unpack_corpus(folder: Path) -> None:
    """A folder for each target, with its seeds and what earlier runs have grown from them."""
    from seeds import make_seeds  # it needs NumPy and Pillow, which `run` does not

    for target, seeds in make_seeds().items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for index, seed in enumerate(seeds):
            (folder / target / f"seed-{index}").write_bytes(seed)
    if CORPUS.exists():
        with tarfile.open(CORPUS) as archive:
            archive.extractall(folder, filter="data")


def build(folder: Path) -> None:
    sources = [path for layer in ("base", "asset", "world") for path in (ROOT / "src" / layer).rglob("*.c*")]
    sources = [path for path in sources if path.parent.name != "importer"]
    sources += (ROOT / "build/fonts").glob("cd_font_*.c")
    sources += [ROOT / "tests/fuzz/targets.c", ROOT / "tests/fuzz/programs/libfuzzer.c"]
    includes = [ROOT / "include", ROOT / "src", ROOT / "tests", *(DEPS / "include" / name for name in HEADERS)]
    flags = [*SANITIZE, "-D_GNU_SOURCE", '-DCD_DEPENDENCY_LIBRARIES=\\"\\"', *(f"-I{path}" for path in includes)]
    compiler = f"{DEPS}/bin/clang-22 {' '.join(flags)} -idirafter {DEPS}/include"
    links = f"-L{DEPS}/lib -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/lib' " + " ".join(f"-l{n}" for n in LIBRARIES)
    objects = {f"{'_'.join(path.relative_to(ROOT).parts)}.o": path for path in sources}
    work = folder.with_name(folder.name + "-objects")
    work.mkdir(parents=True, exist_ok=True)
    (work / "build.ninja").write_text(
        f"rule compile\n command = {compiler} -fsanitize=fuzzer-no-link -MD -MF $out.d -c $in -o $out\n"
        f" depfile = $out.d\nrule link\n command = {compiler} -fsanitize=fuzzer $in {links} -o $out\n"
        + "".join(f"build {name}: compile {path}\n" for name, path in objects.items())
        + f"build {folder}/fuzz: link {' '.join(objects)}\n"
    )
    (folder / "lib").mkdir(parents=True, exist_ok=True)
    subprocess.run([DEPS / "bin/ninja", "-C", work, "--quiet"], check=True)
    needing = [folder / "fuzz"]
    while needing:
        for name in subprocess.check_output(
            [DEPS / "bin/patchelf", "--print-needed", needing.pop()], text=True
        ).split():
            if (DEPS / "lib" / name).exists() and not (folder / "lib" / name).exists():
                needing.append(Path(shutil.copy(DEPS / "lib" / name, folder / "lib")))
                subprocess.run([next(DEPS.glob("bin/*-linux-gnu-strip")), needing[-1]], check=True)
    unpack_corpus(folder / "corpus")


def fuzz(folder: Path, target: str, *arguments: str | Path) -> bool:
    (folder / "findings").mkdir(exist_ok=True)
    command = [folder / "fuzz", *LIMITS, f"-artifact_prefix={folder}/findings/{target}-", *arguments]
    done = subprocess.run(command, env=os.environ | {"CANDELA_FUZZ": target}, capture_output=True, check=False)
    lines = done.stderr.decode(errors="replace").splitlines()
    report = lines[-60:] if done.returncode else [line for line in lines if "DONE" in line or line.startswith("Done")]
    print("\n".join(f"{target}: {line[:200]}" for line in report), flush=True)
    return done.returncode == 0


def keep(folder: Path, targets: list[str]) -> None:
    with tarfile.open(folder / CORPUS.name, "w:xz", format=tarfile.USTAR_FORMAT) as archive:
        for target in targets:
            least = folder / "least"
            shutil.rmtree(least, ignore_errors=True)
            least.mkdir()
            if not fuzz(folder, target, "-merge=1", "-use_counters=0", least, folder / "corpus" / target):
                sys.exit(1)
            for index, path in enumerate(sorted(least.iterdir(), key=Path.read_bytes)):
                entry = tarfile.TarInfo(f"{target}/{index}")
                entry.size = path.stat().st_size
                with path.open("rb") as stream:
                    archive.addfile(entry, stream)
    shutil.move(folder / CORPUS.name, CORPUS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["build", "run", "keep"])
    parser.add_argument("targets", nargs="*", help="of `run`; all by default")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/fuzz")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets that run at once")
    options = parser.parse_args()
    folder = options.folder.resolve()
    if options.action == "build":
        build(folder)
        return 0
    every = sorted(path.name for path in (folder / "corpus").iterdir())
    if options.action == "keep":
        keep(folder, every)
        return 0
    with ThreadPoolExecutor(options.jobs) as pool:
        time = f"-max_total_time={options.seconds}"
        clean = list(
            pool.map(lambda name: fuzz(folder, name, time, folder / "corpus" / name), options.targets or every)
        )
    print(f"{sum(clean)} passed, {clean.count(False)} failed")
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
