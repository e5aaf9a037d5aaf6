"""Scores Candela's pictures of five generated places, where most light has bounced, against path-traced ones.

It needs NumPy and Pillow. FOLDER gets the models and pictures, and a sheet of each beside its reference. A reference
that is missing is path-traced and kept, which takes seconds on a GPU with ray tracing and hours on the CPU driver.

`window` and `yard` are lit by Poly Haven's Spruit Sunrise (CC0) at 1,024 pixels. It comes with the files of
fidelity.py, as glTF-Render-Fidelity-Generator/environments/spruit_sunrise_1k_HDR.hdr:

    python bench/interiors.py out --sky spruit_sunrise_1k_HDR.hdr
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
from numpy.random import Generator

sys.path.append(str(Path(__file__).resolve().parent / "peers"))

from glb import Glb, Json, rotation
from scoring import candela, create_parser, listed, parse, psnr, read, write_sheet
from shapes import Vector, box, sphere

WHITE = (0.75, 0.75, 0.75)
SKY = "the file of --sky"


class Building(Glb):
    def block(self, low: Vector, high: Vector, color: Vector = WHITE, roughness: float = 1) -> Json:
        """Gives its material."""
        material = self.material(color, 0, roughness)
        self.place(self.geometry(box(low, high)), material)
        made: Json = self.doc["materials"][material]
        return made

    def ball(self, center: Vector, radius: float, color: Vector, metallic: int = 0, roughness: float = 1) -> None:
        material = self.material(color, metallic, roughness)
        self.place(self.geometry(sphere(32)), material, translation=center, scale=[radius] * 3)

    def room(self, rng: Generator, has_window: bool = False, floor_roughness: float = 1) -> None:
        """Four metres by six, with walls of 10 cm, a cupboard and a table."""
        left, right = (rng.permutation([0.6, 0.1, rng.uniform(0.1, 0.4)]).tolist() for _ in range(2))
        self.block((-2.1, -0.1, -2.1), (2.1, 0, 4.1), (0.55, 0.45, 0.35), floor_roughness)
        self.block((-2.1, 2.6, -2.1), (2.1, 2.7, 4.1))
        self.block((-2.1, 0, -2.1), (2.1, 2.6, -2))
        self.block((-2.1, 0, 4), (2.1, 2.6, 4.1))
        self.block((-2.1, 0, -2), (-2, 2.6, 4), left)
        round_window = [(0, -2, 0.9, 4), (2.1, -2, 2.6, 4), (0.9, -2, 2.1, -1), (0.9, 1, 2.1, 4)]
        for y0, z0, y1, z1 in round_window if has_window else [(0, -2, 2.6, 4)]:
            self.block((2, y0, z0), (2.1, y1, z1), right)
        x, z = rng.uniform(-1.7, -1.2), rng.uniform(-1.6, -1)
        self.block((x, 0, z), (x + 0.8, 1.6, z + 0.6))
        self.block((x + 1.7, 0.7, z + 0.4), (x + 2.9, 0.76, z + 1.3))
        for across, along in ((1.75, 0.45), (2.8, 0.45), (1.75, 1.2), (2.8, 1.2)):
            self.block((x + across, 0, z + along), (x + across + 0.05, 0.7, z + along + 0.05))


def window(g: Building, rng: Generator) -> None:
    """The sky and its sun come in through one window."""
    g.room(rng, has_window=True)
    g.ball((-0.2, 0.35, 0.6), 0.35, WHITE)


def panel(g: Building, rng: Generator) -> None:
    """All light comes from an emissive panel in the ceiling."""
    g.room(rng, floor_roughness=0.35)
    name = "KHR_materials_emissive_strength"
    material = g.block((-0.5, 2.55, -0.6), (0.5, 2.6, 0.4), (0, 0, 0))
    material |= {"emissiveFactor": [1, 0.9, 0.75], "extensions": {name: {"emissiveStrength": 14}}}
    g.doc["extensionsUsed"] = ["KHR_lights_punctual", name]
    g.ball((-0.3, 0.35, 0.7), 0.35, (0.95, 0.7, 0.3), 1, 0.35)


def doorway(g: Building, rng: Generator) -> None:
    """The light is in the next room, behind a wall of 5 cm."""
    g.room(rng)
    door = rng.uniform(-0.8, 0)
    for x0, y0, x1 in ((-2, 0, door), (door, 2, door + 1), (door + 1, 0, 2)):
        g.block((x0, y0, 0.8), (x1, 2.6, 0.85))
    g.light({"type": "point", "intensity": 12}, translation=[1.3, 2, 0.3])


def sealed(g: Building, rng: Generator) -> None:
    """None of the bright sky may get in, nor show in the mirror ball."""
    g.room(rng)
    g.ball((-0.2, 0.45, 0.9), 0.45, (0.9, 0.9, 0.9), 1, 0.1)
    spot = {"type": "spot", "intensity": 25, "spot": {"innerConeAngle": 0.3, "outerConeAngle": 0.45}}
    g.light(spot, translation=[1, 2.4, -0.6], rotation=rotation(0, -90))


def yard(g: Building, rng: Generator) -> None:
    """The sky's sun casts the shadows of a roofed colonnade."""
    g.block((-40, -0.2, -40), (40, 0, 40), (0.4, 0.35, 0.3))
    g.block((-7, 3, -5), (7, 3.3, -1))
    g.block((-7, 0, -5.2), (7, 3, -5), rng.permutation([0.6, 0.25, 0.15]).tolist())
    for x in np.arange(-6.8, 7, rng.uniform(1.5, 2.2)).tolist():
        g.block((x, 0, -1.5), (x + 0.4, 3, -1.1))
    g.ball((1, 0.7, 1.5), 0.7, WHITE, roughness=0.5)


@dataclass
class Scene:
    build: Callable[[Building, Generator], None]
    environment: str
    exposure: float
    eye: Vector = (0, 1.4, 3.8)
    target: Vector = (0, 1.1, 0)

    def write(self, model: Path, sky: Path) -> list[object]:
        """Gives the model and its flags."""
        g = Building()
        self.build(g, np.random.default_rng([1, len(model.stem)]))
        model.write_bytes(g.encode())
        return [
            *(model, "--size", "320x180", "--fov", 55, "--eye", listed(self.eye), "--target", listed(self.target)),
            *("--env", sky if self.environment == SKY else self.environment),
            *("--exposure", self.exposure, "--tonemap", "neutral"),
        ]


SCENES = {
    "window": Scene(window, SKY, 1),
    "panel": Scene(panel, "none", 1),
    "doorway": Scene(doorway, "none", 3),
    "sealed": Scene(sealed, "3,4,6", 1.5),
    "yard": Scene(yard, SKY, 0.35, (-5, 2, 6), (0, 1, -1)),
}


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=SCENES)
    parser.add_argument("--sky", type=Path)
    parser.add_argument("--references", type=Path, help="a folder of NAME.png; by default, FOLDER/references")
    parser.add_argument("--paths", type=int, default=32768, help="for each pixel of a new reference")
    options, flags = parse(parser)
    if not options.sky and any(SCENES[name].environment == SKY for name in options.scenes):
        parser.error("`window` and `yard` need --sky")
    references, scores = options.references or options.folder / "references", []
    for folder in (options.folder, references):
        folder.mkdir(parents=True, exist_ok=True)
    for name in options.scenes:
        seen = SCENES[name].write(options.folder / f"{name}.glb", options.sky)
        picture, reference = options.folder / f"{name}-picture.png", references / f"{name}.png"
        if not reference.exists():
            print(f"Path-tracing {reference}", file=sys.stderr)
            candela("render", *seen, "--pipeline", "pathtrace", "--samples", options.paths, "-o", reference)
        candela("render", *seen, "-o", picture, *flags)
        got, wanted = read(picture), read(reference)
        if got.shape != wanted.shape:
            sys.exit(f"{reference}: its size is not that of {picture}")
        write_sheet(options.folder / f"{name}-sheet.png", got, wanted)
        scores.append(psnr(got, wanted))
        print(f"{name:8} {scores[-1]:5.1f} dB", flush=True)
    print(f"Median {median(scores):.1f} dB, lowest {min(scores):.1f} dB")


if __name__ == "__main__":
    main()
