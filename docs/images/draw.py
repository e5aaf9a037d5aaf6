"""Draws the pictures of the effects into a folder: PYTHONPATH=tests python docs/images/draw.py docs/images"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from support.command import PROGRAM
from support.gltf import Gltf, rectangle, sphere


def write_still_life(path: Path, with_floor: bool) -> Path:
    """A heap of balls and a tall post in the sun."""
    file, ball = Gltf(), sphere(32)
    clay = file.mesh(ball, file.material((0.75, 0.3, 0.15), roughness=0.7), normals=ball)
    for at in ((-0.5, 0.5, 0.29), (0.5, 0.5, 0.29), (0, 0.5, -0.58), (0, 1.316, 0)):
        file.node(mesh=clay, translation=at, scale=[0.5] * 3)
    post = file.mesh(ball, file.material((0.15, 0.3, 0.6), roughness=0.4), normals=ball)
    file.node(mesh=post, translation=[1.5, 1.1, 0.4], scale=[0.15, 1.1, 0.15])
    if with_floor:
        file.node(mesh=file.mesh(rectangle(-30, -30, 30, 30)[..., [1, 2, 0]], file.material((0.6, 0.6, 0.6))))
    turn = np.array([-0.26, -0.62, -0.22, 0.7])
    file.light({"type": "directional", "intensity": 2.5}, rotation=(turn / np.linalg.norm(turn)).tolist())
    return file.save(path)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        view = "--eye 1,2.6,4.6 --target 0.8,0.6,0 --set light.size=0.1"
        sunny = f"{write_still_life(Path(folder, 'floor.glb'), True)} {view} --env 0.25,0.3,0.4 --effects off"
        overcast = f"{sunny} --env 1,1,1 --set light.intensity=0"
        floating = f"{write_still_life(Path(folder, 'free.glb'), False)} {view} --background 1,1,1"
        frames = f"{sunny} --size 200x112 --samples 1 --frames 32"
        pictures = {
            "shadows-off": sunny,
            "shadows-pcf": f"{sunny} --shadows pcf",
            "shadows-pcss": f"{sunny} --shadows pcss",
            "ssao-off": overcast,
            "ssao-on": f"{overcast} --ssao on",
            "plain": "--reflections off --bloom off",
            "reflections-on": "--bloom off",
            "bloom-on": "--reflections off --bloom on --bloom-strength 0.2",
            "room-off": "builtin:room --gi off",
            "room-on": "builtin:room",
            "room-traced": "builtin:room --pipeline pathtrace --samples 1024",
            "taa-off": frames,
            "taa-on": f"{frames} --taa on",
            "ground-off": floating,
            "ground-on": f"{floating} --ground",
        }
        for name, flags in pictures.items():
            output = Path(folder, f"{name}.##.png" if "--frames" in flags else f"{name}.png")
            width, height = (800, 448) if name.startswith("room") else (400, 224)
            subprocess.run([PROGRAM, "render", "--size", f"{width}x{height}", "-o", output, *flags.split()], check=True)
            last = Image.open(max(Path(folder).glob(f"{name}.*"))).convert("RGB")
            last.resize((width, height), Image.Resampling.NEAREST).save(Path(sys.argv[1], f"{name}.jpg"), quality=90)


if __name__ == "__main__":
    main()
