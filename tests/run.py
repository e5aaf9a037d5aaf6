"""Runs every test against a build folder, and ends with `N passed, N failed`, counting single cases."""

import argparse
import fnmatch
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from support.gltf import Gltf, sphere

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
TIME_LIMIT = 900  # seconds for one program, which only a hang should reach

# The acceptance checks that must pass where ../shared exists: each script, and its arguments.
SHARED_CHECKS = {
    "geometry": ["*"],
    "shading": ["*"],
    "inputs": ["*"],
    "broken": ["*"],
    "defaults": ["*"],
    "package": ["default*", "viewport*", "many*", "game*", "label*"],
    "interiors": ["*"],
    "exports": ["*"],
    "real_fbx": [],
    # All but core/InterpolationTest, whose reference shows a later revision of that model, with its cubes moved.
    "fidelity": ["core/[!I]*", "deformed/*", "materials/*", "--lead", "2"],
}

EXAMPLE_ARGUMENTS = {
    "waving_flag": [ROOT / "examples/shaders/flag.shader", Path("flag.png")],
    "rays": [ROOT / "examples/shaders/rays.glsl"],
}

SLOWEST = {
    "shared/fidelity",
    "app/editor.py",
    "render/failures",
    "render/gpu_branches",
}  # these start first, so none runs alone at the end

# No wildcard matches these, since `make test` would take too long with them. .ci/run runs each of them once.
ONLY_BY_NAME = {
    "render/gpu_branches",
    "render/failures",
    "app/editor.py",
    "shared/geometry",
    "shared/shading",
    "shared/inputs",
    "shared/fidelity",
    "shared/defaults",
    "shared/package",
    "shared/interiors",
    "shared/broken",
    "shared/exports",
}

WINDOWED_EXAMPLES = {"game"}  # tests/app/test_window.py plays these

# A report must not end with status 1, which a test of a refusal would accept.
SANITIZERS = {
    "ASAN_OPTIONS": "exitcode=99",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
    "LSAN_OPTIONS": f"exitcode=99:print_suppressions=0:suppressions='{ROOT}/tests/support/leaks.supp'",
}

Counts = tuple[int, int]  # passed, failed


@dataclass
class Suite:
    """One process, and how to count the cases in its output."""

    name: str
    command: list[str | Path]
    count: Callable[[str], Counts]
    folder: Path = ROOT


def count_cmocka(output: str) -> Counts:
    """A case that started and neither passed nor skipped has failed, also where it crashed."""
    started, passed, skipped = (
        len(re.findall(rf"^\[ *{mark} *\] \S+$", output, re.MULTILINE)) for mark in ("RUN", "OK", "SKIPPED")
    )
    return passed, started - passed - skipped // 2  # the summary names each skipped case again


def count_unittest(output: str) -> Counts:
    ran = re.search(r"^Ran (\d+) tests? in ", output, re.MULTILINE)
    failed = len(set(re.findall(r"^(?:FAIL|ERROR): \S+ \((\S+)\)", output, re.MULTILINE)))
    skipped = re.search(r"^(?:OK|FAILED) \(.*skipped=(\d+)", output, re.MULTILINE)
    return max((int(ran[1]) if ran else 0) - failed - (int(skipped[1]) if skipped else 0), 0), failed


def count_summary(output: str) -> Counts:
    """The last line of an acceptance check."""
    if short := re.search(r"^(\d+) of (\d+) scenes fall short", output, re.MULTILINE):
        return int(short[2]) - int(short[1]), int(short[1])
    if re.search(r"^median .* dB, lowest ", output, re.MULTILINE):  # its exit status says whether the scores suffice
        return len(re.findall(r"^\S+ +[\d.]+ dB$", output, re.MULTILINE)), 0
    found = re.findall(r"^(\d+) passed, (\d+) failed", output, re.MULTILINE)
    return (int(found[-1][0]), int(found[-1][1])) if found else (0, 0)


def count_passes(output: str) -> Counts:
    """For a check that asks for a share of its cases. Its exit status says whether enough have passed."""
    return count_summary(output)[0], 0


def example(build: Path, source: Path, scratch: Path) -> Suite:
    """It runs in a folder of its own, with a small model as its argument, unless it takes others."""
    folder = scratch / source.stem
    folder.mkdir()
    file = Gltf()
    file.node(mesh=file.mesh(sphere(8), file.material((0.8, 0.3, 0.1)), normals=sphere(8)))
    arguments = EXAMPLE_ARGUMENTS.get(source.stem, [file.save(folder / "model.glb")])
    command: list[str | Path] = [build / "examples" / source.stem, *arguments]
    return Suite(f"examples/{source.stem}", command, lambda _: (1, 0), folder)


def find_suites(build: Path, scratch: Path) -> Iterator[Suite]:
    """Goes by the sources, so that a program left from an old build is not run and a missing one fails."""
    if SHARED.is_dir():
        for name, arguments in SHARED_CHECKS.items():
            count = count_passes if name == "real_fbx" else count_summary
            yield Suite(f"shared/{name}", [sys.executable, SHARED / "checks" / f"{name}.py", *arguments], count)
    for source in sorted(ROOT.glob("tests/*/test_*.py")):
        name = f"{source.parent.name}/{source.stem.removeprefix('test_')}.py"
        yield Suite(name, [sys.executable, "-m", "unittest", "discover", source.parent, source.name], count_unittest)
    for source in sorted(ROOT.glob("tests/*/test_*.c")):
        layer, name = source.parent.name, source.stem.removeprefix("test_")
        yield Suite(f"{layer}/{name}", [build / "tests" / f"{layer}_{name}"], count_cmocka)
    for source in sorted(ROOT.glob("examples/*.c")):
        if source.stem not in WINDOWED_EXAMPLES:
            yield example(build, source, scratch)


def matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatch.fnmatch(name, pattern) for pattern in patterns)


def choose(suites: Iterator[Suite], patterns: list[str], skipped: list[str]) -> Iterator[Suite]:
    """A pattern `SUITE:WORDS` chooses the cases of a Python suite that have WORDS in their names, even if the rest of
    that suite is skipped. Each such pattern runs apart, so that one which matches no case fails."""
    unused = {pattern for pattern in patterns if ":" in pattern}
    for suite in suites:
        wanted = suite.name in patterns if suite.name in ONLY_BY_NAME else matches(suite.name, patterns)
        if wanted and not matches(suite.name, skipped):
            yield suite
        for pattern in patterns:
            name, _, words = pattern.partition(":")
            if words and name == suite.name:
                unused.discard(pattern)
                yield Suite(pattern, [*suite.command, "-k", words], suite.count)
    if unused:
        sys.exit(f"There is no suite for {', '.join(sorted(unused))}")


def run(suite: Suite, environment: dict[str, str]) -> tuple[Counts, str]:
    """Gives the counts, and the report to print."""
    start = time.monotonic()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            status = subprocess.call(
                suite.command, cwd=suite.folder, env=environment, stdout=log, stderr=log, timeout=TIME_LIMIT
            )
            ending = f"It ended with status {status}." if status else ""
        except (OSError, subprocess.TimeoutExpired) as fault:
            ending = str(fault)
        log.seek(0)
        output = log.read()
    passed, failed = suite.count(output)
    if not ending and passed + failed == 0:
        ending = "It ran no test."
    if ending and not failed:  # such as a leak that a sanitizer finds at exit
        passed, failed = max(passed - 1, 0), 1
    seconds = time.monotonic() - start
    line = f"{'FAIL' if failed else 'ok':4} {suite.name}: {passed} of {passed + failed} in {seconds:.1f} s"
    if skipped := re.search(r"^(?:OK|FAILED) \(.*skipped=(\d+)", output, re.MULTILINE):
        line += f", {skipped[1]} skipped"
    return (passed, failed), f"{line}\n{output}{ending}\n" if failed else line


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument(
        "patterns", nargs="*", default=["*"], help="suites to run, such as 'asset/*' or 'cli/batch.py:orbit'"
    )
    parser.add_argument("--skip", action="append", default=[], metavar="PATTERN", help="suites to leave out")
    parser.add_argument("--jobs", type=int, default=2, help="suites that run at once")
    options = parser.parse_args()

    build = options.build.resolve()
    environment = SANITIZERS | os.environ | {"CANDELA": str(build / "bin/candela"), "CANDELA_HOME": str(build)}
    environment["PYTHONPATH"] = os.pathsep.join(str(ROOT / folder) for folder in ("tests", "python"))
    if device := os.environ.get("CANDELA_TEST_DEVICE"):  # the default of every program that a test starts
        environment["CANDELA_DEVICE"] = device
    passed = failed = 0
    with tempfile.TemporaryDirectory(prefix="candela-test-") as scratch, ThreadPoolExecutor(options.jobs) as pool:
        chosen = list(choose(find_suites(build, Path(scratch)), options.patterns, options.skip))
        chosen.sort(key=lambda suite: suite.name not in SLOWEST)
        for future in as_completed([pool.submit(run, suite, environment) for suite in chosen]):
            counts, report = future.result()
            passed, failed = passed + counts[0], failed + counts[1]
            print(report, flush=True)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
