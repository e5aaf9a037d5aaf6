"""What the scripts that score or time pictures share. CANDELA names the program, which is build/bin/candela."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterable
from math import log10
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.float64]  # rows of RGB or RGBA, from 0 to 1


def create_parser(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=description,
        epilog="Flags after -- go to Candela.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def parse(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, list[str]]:
    """The script's options, and Candela's flags."""
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    return parser.parse_intermixed_args(sys.argv[1:split]), sys.argv[split + 1 :]


def candela(*arguments: object) -> str:
    """Gives its standard output. A failure ends the script."""
    program = os.environ.get("CANDELA", Path(__file__).resolve().parents[1] / "build/bin/candela")
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr.strip() or f"Candela ended with status {done.returncode}")
    return done.stdout


def listed(values: Iterable[float]) -> str:
    return ",".join(repr(float(value)) for value in values)


def read(path: Path) -> Pixels:
    try:
        return np.asarray(Image.open(path).convert("RGBA"), np.float64) / 255
    except OSError as error:
        sys.exit(f"{path}: {error.strerror or 'it is not a picture'}")


def over_white(pixels: Pixels) -> Pixels:
    return pixels[..., :3] * pixels[..., 3:] + 1 - pixels[..., 3:]


def psnr(got: Pixels, wanted: Pixels) -> float:
    """Of two RGBA pictures over white, in dB."""
    return -10 * log10(max(float(np.mean((over_white(got) - over_white(wanted)) ** 2)), 1e-10))


def write_sheet(path: Path, got: Pixels, wanted: Pixels) -> None:
    """Side by side, with four times their difference."""
    got, wanted = over_white(got), over_white(wanted)
    row = np.hstack([got, wanted, np.clip(4 * np.abs(got - wanted), 0, 1)])
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((row * 255).round().astype(np.uint8)).save(path)
