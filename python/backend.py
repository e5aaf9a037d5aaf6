"""What pip calls to build the wheel: it runs the project's own build, and packs the Python package with its tree.

CANDELA_DEPS names a `.deps/` that is already installed, in place of installing one.
"""

import base64
import hashlib
import os
import platform
import re
import runpy
import shutil
import subprocess
import tarfile
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path

PROJECT = tomllib.loads(Path("pyproject.toml").read_text())["project"]
VERSION = re.findall(r"project\(candela VERSION (\S+)", Path("CMakeLists.txt").read_text())[0]
STEM = f"{PROJECT['name']}-{VERSION}"
TAG = f"py3-none-linux_{platform.machine()}"  # it reaches the library through ctypes, so any Python 3 will do


def get_metadata() -> dict[str, str]:
    needs = list(PROJECT["dependencies"])
    lines = [
        "Metadata-Version: 2.4",
        f"Name: {PROJECT['name']}",
        f"Version: {VERSION}",
        f"Summary: {PROJECT['description']}",
        f"License-Expression: {PROJECT['license']}",
        f"Requires-Python: {PROJECT['requires-python']}",
    ]
    for extra, packages in PROJECT["optional-dependencies"].items():
        lines.append(f"Provides-Extra: {extra}")
        needs += [f'{package}; extra == "{extra}"' for package in packages]
    return {
        "METADATA": "\n".join([*lines, *(f"Requires-Dist: {need}" for need in needs), ""]),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: candela\nRoot-Is-Purelib: false\nTag: {TAG}\n",
        "entry_points.txt": "[console_scripts]\ncandela = candela.__main__:main\n",
    }


def build_tree() -> Path:
    deps = Path(".deps")
    if "CANDELA_DEPS" in os.environ and not deps.exists():
        deps.symlink_to(Path(os.environ["CANDELA_DEPS"]).resolve())
    subprocess.run(["make", "BUILD=build", "wheel-tree"], check=True)
    return Path("build/staging/wheel")


def list_files(tree: Path) -> Iterator[tuple[str, bytes, int]]:
    """A wheel holds no links, so each library goes under the one name that is loaded."""
    suffix = runpy.run_path(str(tree / "lib/candela/bindings.py"))["SONAME"].removeprefix("libcandela")
    for path in sorted(tree.rglob("*")):
        name = path.relative_to(tree).as_posix()
        unused = name.startswith(("lib/cmake/", "lib/pkgconfig/", "lib/libcandela")) and not name.endswith(suffix)
        if path.is_file() and not unused:
            place = name.removeprefix("python/") if name.startswith("python/") else f"candela/tree/{name}"
            yield place, path.read_bytes(), path.stat().st_mode
    for name, text in get_metadata().items():
        yield f"{STEM}.dist-info/{name}", text.encode(), 0o100644


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    tree, name, record = build_tree(), f"{STEM}-{TAG}.whl", ""
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for place, data, mode in list_files(tree):
            entry = zipfile.ZipInfo(place)
            entry.external_attr = mode << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            record += f'"{place}",sha256={digest},{len(data)}\n'
        wheel.writestr(f"{STEM}.dist-info/RECORD", f"{record}{STEM}.dist-info/RECORD,,\n")
    shutil.rmtree(tree)
    return name


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    folder = Path(metadata_directory, f"{STEM}.dist-info")
    folder.mkdir()
    for name, text in get_metadata().items():
        (folder / name).write_text(text)
    return folder.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    information = Path(sdist_directory, "PKG-INFO")
    information.write_text(get_metadata()["METADATA"])
    with tarfile.open(Path(sdist_directory, f"{STEM}.tar.gz"), "w:gz") as archive:
        archive.add(information, f"{STEM}/PKG-INFO")
        for name in subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")[:-1]:
            archive.add(name, f"{STEM}/{name}")
    information.unlink()
    return f"{STEM}.tar.gz"
