"""Looks at model files through the command line."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from support.command import PLAIN, CommandTest

RED, GREEN, BLUE, YELLOW = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)
TILES = np.array([[RED, GREEN], [BLUE, YELLOW]], float)


def tile() -> Image.Image:
    return Image.fromarray((TILES * 255).astype(np.uint8).repeat(16, 0).repeat(16, 1))


def png() -> bytes:
    stream = io.BytesIO()
    tile().save(stream, "PNG")
    return stream.getvalue()


class ModelTest(CommandTest):
    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def info(self, model: object, *flags: object) -> dict[str, Any]:
        found: dict[str, Any] = json.loads(self.succeed("info", model, "--json", *flags))
        return found

    def assert_bounds(self, model: object, low: ArrayLike, high: ArrayLike, *flags: object) -> None:
        bounds = self.info(model, "--strict", *flags)["bounds"]
        np.testing.assert_allclose([bounds["min"], bounds["max"]], np.array([low, high]), atol=1e-4)

    def look(self, model: object, cells: int, *flags: object, output: str = "albedo", side: int = 1) -> np.ndarray:
        """The centres of a grid over the unit square, seen from +Z or else from -Z, with the top row first."""
        camera = (
            "--size",
            f"{5 * cells}x{5 * cells}",
            "--ortho",
            1,
            "--target",
            "0.5,0.5,0",
            "--eye",
            f"0.5,0.5,{5 * side}",
        )
        image: np.ndarray = self.render(model, *PLAIN, *camera, "--env", "none", *flags, aovs=[output])[output]
        return image[2::5, 2::5]

    def view(self, model: object, name: str) -> float:
        """What `--view` shows of one number, in the middle of the unit square."""
        return float(self.look(model, 1, "--view", name, output="color")[0, 0, 0])

    def assert_looks(self, model: object, colors: ArrayLike, *flags: object, side: int = 1) -> None:
        wanted = np.array(colors, float)
        np.testing.assert_allclose(self.look(model, len(wanted), *flags, side=side), wanted, atol=0.02)
