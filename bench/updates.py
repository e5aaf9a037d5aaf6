"""Times `Mesh.update` of every vertex of a waving grid of 7,056, in milliseconds of the processor: updates.py [CALLS]

The time is summed over all threads, and is the median of ten rounds. It needs no device.
"""

import json
import statistics
import sys
import time
from typing import Any

import numpy as np

import candela

SIDE = 84


def make_wave(phase: float) -> dict[str, Any]:
    x, z = np.indices((SIDE, SIDE)).reshape(2, -1) / (SIDE - 1)
    normals = np.stack([-0.6 * np.cos(6 * x + phase), np.ones_like(x), np.zeros_like(x)], 1)
    return {
        "positions": np.stack([x, 0.1 * np.sin(6 * x + phase), z], 1),
        "normals": normals / np.linalg.norm(normals, axis=1, keepdims=True),
        "uvs": np.stack([x, z], 1),
        "tangents": np.tile((0, 0, 1, 1), (len(x), 1)),
    }


def measure(engine: candela.Engine, names: list[str], calls: int) -> float:
    corners = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
    triangles = np.add(corners, (0, 1, SIDE, 1, SIDE + 1, SIDE)).reshape(-1, 3)
    waves = [make_wave(phase) for phase in range(4)]
    mesh = candela.Mesh(engine, triangles=triangles, **{name: waves[0][name] for name in names})
    changes = [{name: wave[name] for name in names if name in ("positions", "normals")} for wave in waves]
    rounds = []
    for _ in range(10):
        start = time.process_time()
        for call in range(calls):
            mesh.update(**changes[call % len(changes)])
        rounds.append((time.process_time() - start) / calls)
    return round(1000 * statistics.median(rounds), 3)


def main(calls: str = "40") -> None:
    with candela.Engine() as engine:
        kinds = [["positions"], ["positions", "uvs"], ["positions", "normals"]]
        kinds += [["positions", "normals", "uvs"], ["positions", "normals", "uvs", "tangents"]]
        print(json.dumps({", ".join(names): measure(engine, names, int(calls)) for names in kinds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
