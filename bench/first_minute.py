"""Times the whole command `candela render MODEL`, with no other flag, with empty shader caches and then with full ones.

CANDELA names the program, and CANDELA_DEVICE=cpu keeps it off a GPU.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path


def time_render(model: str, folder: str) -> float:
    program = os.environ.get("CANDELA", str(Path(__file__).resolve().parents[1] / "build/bin/candela"))
    began = time.perf_counter()
    subprocess.run(
        [program, "render", model, "-o", f"{folder}/picture.png"],
        env=os.environ | {"XDG_CACHE_HOME": folder},
        stderr=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--runs", type=int, default=3, help="with full caches, of which the best counts")
    options = parser.parse_args()
    print("| Model | Cold, s | Warm, s |\n|---|---|---|")
    for model in options.models:
        with tempfile.TemporaryDirectory() as folder:
            cold = time_render(model, folder)
            warm = min(time_render(model, folder) for _ in range(options.runs))
        print(f"| {Path(model).stem} | {cold:.2f} | {warm:.2f} |", flush=True)


if __name__ == "__main__":
    main()
