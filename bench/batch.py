"""Times `candela batch`: batch.py MODEL [VIEWS [JOBS [FLAG...]]]

Each job is an orbit at 512x512 with 4 samples, written as colour PNG, depth and id. The time is the whole command's,
with opening the device and loading. A short run before it fills the shader cache.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from candela._library import PROGRAM


def run(model: str, views: int, jobs: int, flags: tuple[str, ...]) -> dict[str, object]:
    with tempfile.TemporaryDirectory(prefix="candela-bench-") as folder:
        with Path(folder, "jobs.jsonl").open("w") as file:
            for job in range(jobs):
                names = {"color": "color-####.png", "depth": "depth-####.npy", "id": "id-####.png"}
                outputs = {output: f"{folder}/{job}/{name}" for output, name in names.items()}
                print(json.dumps({"model": model, "cameras": {"orbit": views}, "outputs": outputs}), file=file)
        command = [str(PROGRAM), "batch", file.name, "--size", "512x512", "--samples", "4", *flags]
        start = time.perf_counter()
        results = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
        seconds = time.perf_counter() - start
        written = len(list(Path(folder).glob("*/*-*")))
    assert written == 3 * views * jobs
    rate = round(views * jobs / seconds, 1)
    device = json.loads(results[0])["device"]
    return {"device": device, "jobs": jobs, "views": views * jobs, "seconds": round(seconds, 2), "views_a_second": rate}


def main(model: str, views: str = "500", jobs: str = "12", *flags: str) -> None:
    run(model, 2, 1, flags)
    print(json.dumps(run(model, int(views), int(jobs), flags)))


if __name__ == "__main__":
    main(*sys.argv[1:])
