"""Runs Candela and its peers, one at a time, and prints the tables of docs/performance.md.

CANDELA, FILAMENT_BENCH and PYTHON name the programs. Pictures, logs and results.jsonl go into FOLDER.

The table `plain` has one sample a pixel and no effect. The table `effects` is against Filament alone. Both then have
a uniform environment of 0.3, the sun's shadows with PCF, ambient occlusion within 1 m, and TAA, and neither has global
illumination, traced reflections or shadows of point lights. Filament draws one shadow map of 2,048 texels a side in
each frame. Candela has up to six cascades of that size, and draws one again only when it moves.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from make_scenes import write_scene

HERE = Path(__file__).resolve().parent
COMPARED = ("simple", "instances10k", "instances100k", "lights256", "dense", "city")
PEERS = ("filament:opengl", "filament:vulkan", "pyrender:instanced", "pygfx:instanced")
WRONG_PICTURE = {("filament", "instances100k"), ("pyrender", "lights256")}
DISPLAY = ("--background", "0,0,0", "--exposure", "1", "--tonemap", "aces")
SETTINGS = {
    "plain": ("--effects", "off", "--env", "none"),
    "effects": ("--taa", "on", "--gi", "off", "--reflections", "off", "--env", "0.3,0.3,0.3", "--ssao-radius", "1"),
}
POINT_LIT = {"lights256"}
ALONE = {
    "field": ("--lod-error", "1"),
    "textured": ("--shadows", "pcf"),
    "moving": ("--animation", "0"),
}
TIME_LIMIT = 600  # seconds a run

Result = dict[str, Any]


@dataclass
class Bench:
    folder: Path
    size: str
    frames: int

    def run(self, name: str, command: Sequence[object]) -> Result | None:
        """None for a failure, whose log says why."""
        print(name, file=sys.stderr)
        with (self.folder / f"{name}.log").open("w") as log:
            try:
                line = subprocess.check_output(
                    [str(word) for word in command], stderr=log, text=True, timeout=TIME_LIMIT
                )
            except subprocess.SubprocessError:
                return None
        with (self.folder / "results.jsonl").open("a") as results:
            results.write(line)
        return dict(json.loads(line))

    def candela(self, scene: str, *flags: str, table: str = "plain") -> Result:
        """The first run fills the caches."""
        name = "-".join(("candela", table, scene, *(flag.lstrip("-") for flag in flags)))
        program = os.environ.get("CANDELA", HERE.parents[1] / "build/bin/candela")
        command = [program, "bench", write_scene(self.folder, scene), "--size", self.size]
        command += [*DISPLAY, *SETTINGS[table], *flags]
        self.run(name, [*command, "--frames", 1])
        result = self.run(name, [*command, "--frames", self.frames, "-o", self.folder / f"{name}.png"])
        return result or sys.exit(f"Candela failed; see {self.folder / name}.log")

    def peer(self, scene: str, choice: str, *extra: str) -> Result | None:
        peer, variant = choice.split(":")
        program = (
            [os.environ["FILAMENT_BENCH"]]
            if peer == "filament"
            else [os.environ.get("PYTHON", sys.executable), HERE / f"{peer}_bench.py"]
        )
        name = "-".join((peer, variant, *extra, scene))
        picture = self.folder / f"{name}.png"
        model = write_scene(self.folder, scene)
        return self.run(name, [*program, model, variant, self.size, self.frames, picture, *extra])


def find_ratio(ours: Result, peer: Result) -> float:
    """pyrender cannot draw without reading back."""
    return float(peer["median_ms"] / ours["readback_median_ms" if peer["peer"] == "pyrender" else "median_ms"])


def find_fastest(ours: Result, peers: Sequence[Result]) -> Result:
    """Among those that draw the scene rightly. A broken renderer can draw black at a believable speed."""
    right = [peer for peer in peers if (peer["peer"], ours["scene"]) not in WRONG_PICTURE]
    if not right:
        sys.exit(f"{ours['scene']}: no peer drew it")
    best = min(right, key=lambda peer: find_ratio(ours, peer))
    if abs(ours["lit_fraction"] - best["lit_fraction"]) > 0.05:
        sys.exit(f"{ours['scene']}: Candela and {best['peer']} light different shares of the picture")
    return best


def print_table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (head, ["---"] * len(head), *rows):
        print(
            "|", " | ".join(f"{cell:.3g}" if isinstance(cell, float) and cell < 999 else str(cell) for cell in row), "|"
        )
    print(flush=True)


def compare(bench: Bench, scenes: Sequence[str], choices: Sequence[str]) -> None:
    speeds, costs, ratios = [], [], []
    for scene in scenes:
        source, simple = (bench.candela(scene, "--lod-error", error) for error in "01")
        peers = [result for choice in choices if (result := bench.peer(scene, choice))]
        best = find_fastest(source, peers)
        pair = [find_ratio(ours, find_fastest(ours, peers)) for ours in (source, simple)]
        ratios.append(pair)
        speeds.append(
            [f"`{scene}`", best["peer"], best["median_ms"], source["median_ms"], pair[0], simple["median_ms"], pair[1]]
        )
        filament = [peer for peer in peers if peer["peer"] == "filament"]
        costs.append([f"`{scene}`"])
        for key in ("load_s", "peak_rss_mb"):
            costs[-1] += [source[key], min((peer[key] for peer in filament), default="")]
    means = [geometric_mean(column) for column in zip(*ratios, strict=True)]
    print(f"{source['device']}, {bench.size}, {bench.frames} frames\n")
    head = ("Scene", "Fastest peer", "Its ms", "Source, ms", "Ratio", "`--lod-error 1`, ms", "Ratio")
    print_table(head, [*speeds, ["Geometric mean", "", "", "", means[0], "", means[1]]])
    print_table(("Scene", "Load, s", "Filament", "Peak memory, MB", "Filament"), costs)


def compare_effects(bench: Bench, scenes: Sequence[str], choices: Sequence[str]) -> None:
    rows, ratios = [], []
    for scene in scenes:
        ours = bench.candela(scene, "--shadows", "off" if scene in POINT_LIT else "pcf", table="effects")
        if ("filament", scene) in WRONG_PICTURE:
            rows.append([f"`{scene}`", "loses objects", ours["median_ms"], ""])
            continue
        best = find_fastest(ours, [result for choice in choices if (result := bench.peer(scene, choice, "effects"))])
        ratios.append(find_ratio(ours, best))
        rows.append([f"`{scene}`", best["median_ms"], ours["median_ms"], ratios[-1]])
    print(f"{ours['device']}, {bench.size}, {bench.frames} frames, with shadows, ambient occlusion and TAA\n")
    mean = geometric_mean(ratios) if ratios else ""
    print_table(("Scene", "Filament, ms", "Candela, ms", "Ratio"), [*rows, ["Geometric mean", "", "", mean]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--frames", type=int, default=60, help="the view depends on it, so keep it at most 100")
    parser.add_argument("--scenes", nargs="+", choices=[*COMPARED, *ALONE], default=[*COMPARED, *ALONE])
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--tables", nargs="+", choices=SETTINGS, default=SETTINGS)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.folder, options.size, options.frames)
    compared = [scene for scene in options.scenes if scene in COMPARED]
    alone = [scene for scene in options.scenes if scene in ALONE]
    filaments = [choice for choice in options.peers if choice.startswith("filament:")]
    if compared and "plain" in options.tables:
        compare(bench, compared, options.peers)
    if compared and filaments and "effects" in options.tables:
        compare_effects(bench, compared, filaments)
    if alone and "plain" in options.tables:
        rows = [[f"`{s}`", f"`{' '.join(ALONE[s])}`", bench.candela(s, *ALONE[s])["median_ms"]] for s in alone]
        print_table(("Scene", "With", "ms"), rows)


if __name__ == "__main__":
    main()
