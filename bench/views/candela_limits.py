"""The batch renderer's other figures, as JSON: candela_limits.py scaling|soak|lod|defaults|CITY.glb [COUNT]"""

import json
import resource
import sys
import time
from statistics import median
from typing import Any

import numpy as np
import tabletop
from candela_scene import CUDA, OUTPUTS, build, get_settings, make_poses, to_device

import candela


def make_renderer(copies: int, side: int, **settings: Any) -> candela.BatchRenderer:
    world, objects = build()
    camera, settings = candela.Camera(fov=tabletop.FOV_DEGREES), get_settings(False) | settings
    return candela.BatchRenderer(
        world, objects, copies=copies, size=(side, side), cameras=[camera], outputs=OUTPUTS, **settings
    )


def time_steps(renderer: candela.BatchRenderer, *arrays: Any) -> float:
    seconds = []
    for _ in range(12):
        start = time.perf_counter()
        renderer.render(*arrays)
        seconds.append(time.perf_counter() - start)
    return median(seconds[2:])


def scaling(copies: int = 16384) -> dict[str, float]:
    """A tenth of the copies and all of them, at 128x128 with shadows."""
    seconds = []
    for count in (copies // 10, copies):
        with make_renderer(count, 128, shadows="pcf") as renderer:
            seconds.append(time_steps(renderer, *make_poses(count, 0)))
            beyond = renderer.stats["gpu_bytes"] - CUDA * count * 128 * 128 * 12
    return {"time_ratio": round(seconds[1] / seconds[0], 2), "mb_beyond_outputs": beyond >> 20}


def soak(steps: int = 100_000) -> dict[str, list[int]]:
    """The memory after each tenth of the steps, with 16 copies at 32x32."""
    renderer, arrays = make_renderer(16, 32), make_poses(16, 0)
    used: dict[str, list[int]] = {"gpu_kb": [], "peak_rss_kb": []}
    for _ in range(10):
        for _ in range(steps // 10):
            renderer.render(*arrays)
        used["gpu_kb"].append(renderer.stats["gpu_bytes"] >> 10)
        used["peak_rss_kb"].append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return used


def lod(copies: int = 256) -> dict[str, float]:
    """Of the pixels in which the source shows a moving object at 64x64, those where `lod_error=1` has the same id."""
    arrays = make_poses(copies, 0)
    source, coarse = (np.asarray(make_renderer(copies, 64, lod_error=error).render(*arrays)["id"]) for error in (0, 1))
    return {"agreement": round(float((coarse == source)[source > 2].mean()), 4)}


def defaults(copies: int = 256) -> dict[str, float]:
    """At 128x128 with the default samples and effects, and then without global illumination."""
    arrays, rates = make_poses(copies, 0), {}
    for name, gi in (("views_per_s", "on"), ("without_gi", "off")):
        settings = dict.fromkeys(("samples", "effects", "shadows", "exposure"), "auto") | {"gi": gi}
        with make_renderer(copies, 128, **settings) as renderer:
            rates[name] = round(copies / time_steps(renderer, *arrays), 0)
    return rates


def city(path: str, cameras: int = 1024) -> dict[str, float]:
    """Cameras at 128x128 in one shared scene. They stand where its own camera does, and look all round."""
    world = candela.World(candela.Engine("gpu" if CUDA else "cpu"), path)
    own = world.render((8, 8), outputs="id", samples=1).pose
    poses = tabletop.turned(1, np.linspace(0, 2 * np.pi, cameras)) @ own
    poses[:, :3, 3] = own[:3, 3]
    renderer = candela.BatchRenderer(world, copies=cameras, size=(128, 128), outputs=OUTPUTS, **get_settings(False))
    return {"views_per_s": round(cameras / time_steps(renderer, None, to_device(poses[:, None])))}


if __name__ == "__main__":
    name, counts = sys.argv[1], [int(word) for word in sys.argv[2:]]
    tasks: dict[str, Any] = {"scaling": scaling, "soak": soak, "lod": lod, "defaults": defaults}
    print(json.dumps(tasks[name](*counts) if name in tasks else city(name, *counts)))
