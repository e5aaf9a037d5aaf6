"""Times long thin triangles, as CAD models have, upright and slanted by 45 degrees, and prints the ratio.

Both scenes have the same triangles about the same centres, and each lies wholly within the picture.
"""

import json
import sys
import tempfile
from array import array
from math import cos, hypot, radians, sin
from pathlib import Path
from random import Random

sys.path.append(str(Path(__file__).resolve().parent / "peers"))

from glb import Glb
from scoring import candela, create_parser, parse

PLAIN = ("--effects", "off", "--env", "none", "--background", "0,0,0", "--exposure", 1, "--lod-error", 0)


def write_slivers(path: Path, count: int, length: float, width: float, room: tuple[float, float], slant: float) -> None:
    """In pixels. `room` is how far a centre may lie from the picture's."""
    g, rng, positions = Glb(), Random(1), array("f")
    c, s = cos(radians(slant)), sin(radians(slant))
    for _ in range(count):
        x, y, z = rng.uniform(-room[0], room[0]), rng.uniform(-room[1], room[1]), -rng.random()
        for u, v in ((-width / 2, -length / 2), (width / 2, -length / 2), (0, length / 2)):
            positions.extend((x + c * u + s * v, y + c * v - s * u, z))
    geometry = positions, array("f", (0, 0, 1)) * (3 * count), array("I", range(3 * count))
    g.place(g.geometry(geometry), g.material((0.8, 0.8, 0.8), 0, 1))
    g.sun(0, 0)
    path.write_bytes(g.encode())


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--frames", type=int, default=20)
    parser.add_argument("--count", type=int, default=200_000)
    parser.add_argument("--length", type=float, default=0.6, help="as a share of the picture's shorter side")
    parser.add_argument("--widths", type=float, nargs="+", default=[0.5, 2, 10], help="of a base, in pixels")
    options, flags = parse(parser)
    columns, rows = map(int, options.size.split("x"))
    length = options.length * min(columns, rows)
    camera = ("--size", options.size, "--ortho", rows, "--eye", "0,0,1", "--target", "0,0,0")
    print(f"{options.count:,} triangles, {length:.0f} pixels long, at {options.size}\n")
    print("| Width, pixels | Upright, ms | Slanted, ms | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "slivers.glb")
        for width in options.widths:
            reach, times = hypot(length, width), []
            for slant in (0, 45):
                write_slivers(model, options.count, length, width, ((columns - reach) / 2, (rows - reach) / 2), slant)
                # Occlusion culling would leave the two with different triangles to draw.
                line = candela(
                    "bench", model, *camera, *PLAIN, "--culling", "frustum", "--frames", options.frames, *flags
                )
                times.append(json.loads(line)["median_ms"])
            print(f"| {width:g} | {times[0]:.3g} | {times[1]:.3g} | {times[1] / times[0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
