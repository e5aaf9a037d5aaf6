"""Writes a randomised dataset of up to ten models on a table, as COCO and BOP, and prints how fast that went.

Run it again to resume. Several runs with different --shard values may fill one folder at once.
"""

import argparse
import math
import time
from pathlib import Path

import numpy as np

import candela

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("models", type=Path, nargs="+")
parser.add_argument("--count", type=int, default=1000)
parser.add_argument("--size", type=int, nargs=2, default=(640, 480))
parser.add_argument("--samples", type=int, default=4)
parser.add_argument("--plain", action="store_true", help="turns shadows and all other effects off")
parser.add_argument("--shard", type=int, nargs=2, default=(0, 1), metavar=("I", "N"))
parser.add_argument("--device", default="auto")
options = parser.parse_args()

engine = candela.Engine(options.device)
world = candela.World(engine)
wood = candela.Material(engine, roughness=0.6, metallic=0)
world.add(candela.Mesh.box(engine, (2, 0.04, 2)), wood, position=(0, -0.02, 0))
models = []
for label, path in enumerate(options.models[:10], 1):
    model = world.load(path, normalize="sphere", lights=False, cameras=False)
    assert model, f"{path} holds nothing"
    model.label, model.scale = label, 0.1
    models.append(model)
names = {model.label: path.stem for model, path in zip(models, options.models, strict=False)}
heights = [-model.bounds[0, 1] for model in models]
places = np.stack(np.meshgrid(*[np.linspace(-0.36, 0.36, 4)] * 2), -1).reshape(-1, 2)


def arrange(rng: np.random.Generator) -> candela.Camera:
    """Stands each model on a free place, turned at random, and looks at them from above the table."""
    for model, height, place in zip(models, heights, rng.permutation(places), strict=False):
        (x, z), turn = place + rng.uniform(-0.02, 0.02, 2), rng.uniform(0, math.pi)
        model.position, model.rotation = (x, height, z), (0, math.sin(turn), 0, math.cos(turn))
    wood.set(base_color=rng.uniform(0.1, 0.6, 3))
    around, above, distance = rng.uniform((0, 0.2, 0.9), (2 * math.pi, 1.2, 1.5))
    eye = distance * np.array([math.cos(above) * math.sin(around), math.sin(above), math.cos(above) * math.cos(around)])
    return candela.Camera(pose=candela.look_at(eye, rng.uniform(-0.08, 0.08, 3)), fov=45)


look: candela.Settings = {"samples": options.samples, "effects": not options.plain}
size = (options.size[0], options.size[1])
with candela.Dataset(engine, options.folder, ["coco", "bop"], names=names, depth_scale=0.0001) as dataset:
    began, first = time.perf_counter(), dataset.stats
    for number in range(options.shard[0], options.count, options.shard[1]):
        scene, index = divmod(number, 1000)
        if dataset.has(index, scene=scene):
            continue
        dataset.add(index, world, size, arrange(np.random.default_rng(number)), scene=scene, **look)
        if dataset.stats.pictures == 1:  # that one also compiled the shaders, and saved models
            began, first = time.perf_counter(), dataset.stats
    dataset.wait()
    count, drawing, labelling, waiting = np.subtract(dataset.stats, first)
seconds = time.perf_counter() - began
print(f"{count / seconds:.1f} pictures a second on {engine.device.name}, over {count:.0f} after the first")
print(f"drawing {drawing / seconds:.0%}, labels {labelling / seconds:.0%}, waiting for files {waiting / seconds:.0%}")
