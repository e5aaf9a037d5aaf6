"""Times `candela batch`, and shows where the time goes: batch.py MODEL [VIEWS [JOBS [FLAG...]]]

Each job is an orbit of the same model at 512x512 with 4 samples, written as colour PNG, depth and id. It prints a line
of JSON for the default settings and for `--gi off`, each with and without the batch renderer. The time is the whole
command's, with opening the device and loading. A short run before it fills the shader cache.

`ms_a_view` has the jobs' own times. One job at a time has the device, for `meter` and `draw`, so a `device_share` near
1 means that drawing is the limit. `write` is summed over the threads that encode and write. The last line has the most
views a second that the PNG encoder and the disk each allow, with all cores to themselves.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import candela
from candela._library import PROGRAM

SIDE, SAMPLES = 512, 4
NAMES = {"color": "color-####.png", "depth": "depth-####.npy", "id": "id-####.png"}
CORES = len(os.sched_getaffinity(0))


def run(model: str, views: int, jobs: int, flags: list[str], names: dict[str, str], folder: Path) -> dict[str, Any]:
    with (folder / "jobs.jsonl").open("w") as file:
        for job in range(jobs):
            outputs = {output: f"{folder}/{job}/{name}" for output, name in names.items()}
            print(json.dumps({"model": model, "cameras": {"orbit": views}, "outputs": outputs}), file=file)
    command = [str(PROGRAM), "batch", file.name, "--size", f"{SIDE}x{SIDE}", "--samples", str(SAMPLES), *flags]
    start = time.perf_counter()
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    seconds, results, count = time.perf_counter() - start, [json.loads(line) for line in lines], views * jobs
    assert len(list(folder.glob("*/*-*"))) == len(names) * count
    times = {key: sum(result["times"][key] for result in results) for key in ("load", "meter", "draw", "write")}
    first = min(results, key=lambda result: result["line"])["times"]
    return {
        "device": results[0]["device"],
        "flags": " ".join(flags),
        "views": count,
        "batched_views": sum(result.get("batched_views", 0) for result in results),
        "seconds": round(seconds, 2),
        "views_a_second": round(count / seconds, 1),
        "ms_a_view": {key: round(1000 * value / count, 3) for key, value in times.items()},
        "first_job_s": {key: round(first[key], 3) for key in ("load", "meter", "draw")},
        "device_share": round((times["meter"] + times["draw"]) / seconds, 2),
        "writers_share": round(times["write"] / seconds / CORES, 2),
    }


def measure(model: str, views: int, jobs: int, flags: list[str]) -> tuple[dict[str, Any], Any]:
    """Also gives the colours of the short run."""
    with tempfile.TemporaryDirectory(prefix="candela-bench-") as folder:
        run(model, min(views, 24), 1, flags, NAMES | {"color": "color-####.npy"}, Path(folder))
        colors = np.array([np.load(path) for path in sorted(Path(folder).glob("0/color-*"))], np.int16)
    with tempfile.TemporaryDirectory(prefix="candela-bench-") as folder:
        return run(model, views, jobs, flags, NAMES, Path(folder)), colors


def time_on_all_cores(action: Callable[[int], object], count: int) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(action, range(count)))
    return round(count / (time.perf_counter() - start), 1)


def find_ceilings(model: str, count: int) -> dict[str, object]:
    with candela.Engine() as engine, tempfile.TemporaryDirectory(prefix="candela-bench-") as name:
        folder, world = Path(name), candela.World(engine, model)
        camera = world.orbit(1, (SIDE, SIDE))[0]
        picture = world.render((SIDE, SIDE), camera, ["color", "depth", "id"], samples=SAMPLES, gi=False)
        picture.save(folder / "color.png")
        picture.save(folder / "depth.npy", "depth")
        picture.save(folder / "id.png", "id")
        files = {path.name: path.read_bytes() for path in folder.iterdir()}
        (folder / "null.png").symlink_to(os.devnull)

        def encode(_: int) -> None:
            picture.save(folder / "null.png", "color")
            picture.save(folder / "null.png", "id")

        def write(view: int) -> None:
            for file, data in files.items():
                (folder / f".{view}").write_bytes(data)
                (folder / f".{view}").rename(folder / f"{view}-{file}")

        rates = {"png_encoder": time_on_all_cores(encode, count), "disk": time_on_all_cores(write, count)}
    return {"cores": CORES, "bytes_a_view": sum(map(len, files.values())), "most_views_a_second": rates}


def main(model: str, views: str = "24", jobs: str = "200", *flags: str) -> None:
    for look in ([], ["--gi", "off"]):
        result, colors = measure(model, int(views), int(jobs), [*look, *flags])
        print(json.dumps(result), flush=True)
        result, alone = measure(model, int(views), max(int(jobs) // 4, 1), [*look, *flags, "--batch-renderer", "off"])
        errors = np.abs(colors - alone).max(-1)
        result["difference"] = {"largest": int(errors.max()), "share_above_2": float((errors > 2).mean())}
        print(json.dumps(result), flush=True)
    print(json.dumps(find_ceilings(model, min(int(views) * int(jobs), 2000))))


if __name__ == "__main__":
    main(*sys.argv[1:])
