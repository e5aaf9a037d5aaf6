"""Scores Candela's pictures of Khronos's sample models against Blender Cycles's, beside those of other renderers.

It needs NumPy, Pillow and three of Khronos's repositories, each inside the one before. They hold the pictures, the
cameras and environments, and the models. With Git LFS installed:

    git clone https://github.com/KhronosGroup/glTF-Render-Fidelity khronos
    git -C khronos checkout de75041
    git -C khronos submodule update --init glTF-Render-Fidelity-Generator
    git -C khronos/glTF-Render-Fidelity-Generator checkout deaaba0
    git -C khronos/glTF-Render-Fidelity-Generator submodule update --init glTF-Sample-Assets
    python bench/fidelity.py khronos

A score is the PSNR over white against the 512-pixel copy of Cycles's picture. That is lossy, so about 38 dB is the most
to expect. Cycles's pictures have a gamma of 2.2. Candela is held against them as sRGB, and each peer gets the better of
its scores against both encodings.
"""

import json
import sys
import tempfile
from fnmatch import fnmatch
from math import cos, radians, sin
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from scoring import Pixels, candela, create_parser, listed, parse, psnr, read, write_sheet

GENERATOR = "glTF-Render-Fidelity-Generator"
PEERS = ("filament", "gltf-sample-viewer", "model-viewer", "babylon", "three-gpu-pathtracer")
# A sample of the core specification, of deformation and of materials, from the models that Cycles draws rightly.
SCENES = """
    AlphaBlendModeTest AnimatedMorphCube AnisotropyStrengthTest AttenuationTest Box BoxTextured CesiumMan
    ClearCoatTest Duck EmissiveStrengthTest FlightHelmet Fox GlassHurricaneCandleHolder LightsPunctualLamp
    MaterialsVariantsShoe MorphPrimitivesTest MultiUVTest NormalTangentTest OrientationTest RiggedSimple SheenChair
    SimpleSkin SimpleSparseAccessor SpecularTest Suzanne TextureCoordinateTest TextureEncodingTest
    TextureTransformTest ToyCar TransmissionTest TwoSidedPlane VertexColorTest
"""

Scenario = dict[str, Any]


def read_scenarios(root: Path) -> dict[str, Scenario]:
    path = root / GENERATOR / "test/config.json"
    if not path.is_file():
        sys.exit(f"{path} is missing; --help tells how to get Khronos's files")
    return {scenario["name"]: scenario for scenario in json.loads(path.read_text("utf-8"))["scenarios"]}


def describe(root: Path, scenario: Scenario) -> list[object]:
    """The model and its flags. What a scenario leaves out is as in the generator's src/config-reader.ts."""
    orbit = {"theta": 0, "phi": 90, "radius": 1} | scenario.get("orbit", {})
    theta, phi = radians(orbit["theta"]), radians(orbit["phi"])
    back = np.array([sin(phi) * sin(theta), cos(phi), sin(phi) * cos(theta)])
    target = np.array([scenario.get("target", {}).get(axis, 0) for axis in "xyz"])
    lighting = scenario.get("lighting", "environments/lightroom_14b.hdr")
    model, environment = (root / GENERATOR / path.removeprefix("../../../") for path in (scenario["model"], lighting))
    return [
        *(model, "--eye", listed(target + orbit["radius"] * back), "--target", listed(target)),
        *("--fov", scenario.get("verticalFoV", 45), "--exposure", 1, "--tonemap", "aces", "--env", environment),
        *("--background", "env" if scenario.get("renderSkybox") else "transparent"),
    ]


def locate(root: Path, scenario: Scenario, renderer: str) -> Path:
    return root / f"public/thumbnails/goldens/{scenario['name']}/{renderer}-golden.thumb.webp"


def gamma_to_srgb(pixels: Pixels) -> Pixels:
    linear = pixels[..., :3] ** 2.2
    encoded = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.dstack([(255 * encoded).round() / 255, pixels[..., 3]])


def score(root: Path, scenario: Scenario, flags: list[str], sheets: Path | None) -> dict[str, float]:
    """Of Candela, and of each peer that has a picture of the reference's size."""
    stored = read(locate(root, scenario, "blender-cycles"))
    wanted = gamma_to_srgb(stored)
    with tempfile.TemporaryDirectory() as folder:
        picture, size = Path(folder, "picture.png"), f"{wanted.shape[1]}x{wanted.shape[0]}"
        candela("render", *describe(root, scenario), "--size", size, "-o", picture, *flags)
        got = read(picture)
    if sheets:
        write_sheet(sheets / f"{scenario['name']}.png", got, wanted)
    scores = {"Candela": psnr(got, wanted)}
    for peer in PEERS:
        path = locate(root, scenario, peer)
        if peer not in scenario.get("exclude", ()) and path.exists() and (theirs := read(path)).shape == wanted.shape:
            scores[peer] = max(psnr(theirs, wanted), psnr(theirs, stored))
    return scores


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("root", type=Path, help="the clone of glTF-Render-Fidelity")
    parser.add_argument("patterns", nargs="*", default=["*"], help="of the models' names")
    parser.add_argument("--sheets", type=Path, help="a folder for each picture, beside its reference")
    options, flags = parse(parser)
    names = [name for name in SCENES.split() if any(fnmatch(name, pattern) for pattern in options.patterns)]
    if not names:
        parser.error(f"no model matches; they are{SCENES}")
    scenarios, rows = read_scenarios(options.root), []
    for name in names:
        if f"khronos-{name}" not in scenarios:
            sys.exit(f"{options.root}: it has no scenario of {name}; --help tells which commits to check out")
        rows.append(score(options.root, scenarios[f"khronos-{name}"], flags, options.sheets))
        print(f"{name:28}", *(f"{renderer} {value:.1f}" for renderer, value in rows[-1].items()), sep="  ", flush=True)
    print(f"Median of {len(rows)} scenes: {median(row['Candela'] for row in rows):.1f} dB")
    for peer in PEERS:
        if both := [row for row in rows if peer in row]:
            ours, theirs = (median(row[renderer] for row in both) for renderer in ("Candela", peer))
            print(f"Median of the {len(both)} that {peer} draws: {ours:.1f} dB, and its own is {theirs:.1f} dB")


if __name__ == "__main__":
    main()
