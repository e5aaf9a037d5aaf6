"""Makes an installed tree stand alone, and packs it: archive.py full|small TREE [OUTPUT.tar.gz]

Libraries come from the conda environment whose Python runs this. What it lacks (glibc) is the user's.
"""

import json
import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

ENVIRONMENT = Path(sys.prefix)
LOADED_AT_RUN_TIME = [
    "libshaderc.so.1",
    "libOpenImageDenoise.so.2",
    *(path.name for path in ENVIRONMENT.glob("lib/libOpenImageDenoise_device_cpu.so.*")),
    "libfreetype.so.6",
    "libharfbuzz.so.0",
    "libfribidi.so.0",
    "libtiff.so.6",
    "libavif.so.16",
    "libglfw.so.3",
    "libSDL3.so.0",  # ImGui links SDL 2, which loads SDL 3 as it starts
    "libEGL.so.1",  # NVIDIA's Vulkan driver loads it
]
ONLY_IN_FULL = ["libvulkan_lvp.so", "libVkLayer_khronos_validation.so"]
LAYER = "share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"
COMPILED_IN = [
    "font-ttf-ibm-plex-sans",
    "font-ttf-dejavu",
    "vulkan-memory-allocator",
    "libvulkan-headers",
    "spirv-headers",
]
# A process has one library of each name. So that ours never stand in for those that the system's driver, NumPy or a
# C++ program need, nor theirs for ours, each gets a name of its own, unless it is loaded by name.
KEEP_NAMES = [*LOADED_AT_RUN_TIME, *ONLY_IN_FULL, "libvulkan.so.1"]
# A window's connection and glvnd's tables pass between us and the driver, so both must use the same copy of these. That
# is the system's where it has one. Ours lie in lib/fallback/, which is searched last.
SHARED_WITH_DRIVERS = (
    "libX11.",
    "libX11-xcb.",
    "libXext.",
    "libxcb.",
    "libEGL.",
    "libGL.",
    "libGLX.",
    "libGLdispatch.",
)
SYSTEM_FOLDERS = f"/usr/lib/{platform.machine()}-linux-gnu:/usr/lib64:/usr/lib"


def patchelf(*arguments: str | Path) -> str:
    return subprocess.check_output([ENVIRONMENT / "bin/patchelf", *arguments], text=True)


def get_place(name: str) -> Path:
    """Of a library of the environment, within lib/."""
    if name.startswith(SHARED_WITH_DRIVERS):
        return Path("fallback", name)
    return Path(name if name in KEEP_NAMES else name.replace(".so", "-candela.so", 1))


def relink(binary: Path) -> list[str]:
    """Gives the libraries of the environment that it needs, by their own names."""
    names = [name for name in patchelf("--print-needed", binary).split() if (ENVIRONMENT / "lib" / name).exists()]
    renamed = [name for name in names if get_place(name).name != name]
    if renamed:
        patchelf(*(word for name in renamed for word in ("--replace-needed", name, get_place(name).name)), binary)
    return names


def gather_libraries(tree: Path, loaded: list[str]) -> set[Path]:
    """Copies all that the tree's own binaries need, and gives the originals."""
    names, originals = list(loaded), set()
    (tree / "lib/fallback").mkdir()
    for binary in [*tree.glob("bin/*"), *tree.glob("lib/*.so.*.*"), tree / "lib/candela-import"]:
        patchelf("--force-rpath", "--set-rpath", "$ORIGIN/../lib", binary)
        names += relink(binary)
    while names:
        name = names.pop()
        original, copy = ENVIRONMENT / "lib" / name, tree / "lib" / get_place(name)
        if copy.exists():
            continue
        shutil.copy(original, copy)  # conda's libraries already look for others beside themselves
        originals.add(original.resolve())
        needed = relink(copy)
        names += needed
        if copy.name != name:
            patchelf("--set-soname", copy.name, copy)
        if name.startswith(SHARED_WITH_DRIVERS):
            patchelf("--set-rpath", "$ORIGIN:$ORIGIN/..", copy)
        elif name.startswith("libglfw.") or any(other.startswith(SHARED_WITH_DRIVERS) for other in needed):
            patchelf("--set-rpath", f"$ORIGIN:{SYSTEM_FOLDERS}:$ORIGIN/fallback", copy)  # GLFW loads Xlib by name
    return originals


def gather_licences(folder: Path, originals: set[Path]) -> None:
    """Conda keeps a package's licence texts in its cache, and a few packages install their own."""
    wanted = {str(original.relative_to(ENVIRONMENT.resolve())) for original in originals}
    lines = ["These packages from conda-forge are part of this archive.", ""]
    for record in sorted(ENVIRONMENT.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if package["name"] not in COMPILED_IN and wanted.isdisjoint(package["files"]):
            continue
        cache = Path(package["extracted_package_dir"])
        if not cache.is_dir():
            sys.exit(f"The package cache has lost the licence of {package['name']}. Remove .deps/ and try again.")
        own = folder / package["name"]
        own.mkdir(parents=True)
        if (cache / "info/licenses").is_dir():
            shutil.copytree(cache / "info/licenses", own, dirs_exist_ok=True)
        for file in package["files"]:
            if file.startswith("share/licenses/"):
                shutil.copy(ENVIRONMENT / file, own)
        about = json.loads((cache / "info/about.json").read_text())
        lines.append(f"{package['name']} {package['version']}: {package['license']}; {about.get('home', '')}")
    (folder / "README.txt").write_text("\n".join(lines) + "\n")


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def pack(tree: Path, output: Path) -> None:
    partial = tree.with_name(output.name)
    with tarfile.open(partial, "w:gz", compresslevel=4) as archive:
        archive.add(tree, tree.name, filter=without_owner)
    partial.replace(output)
    print(f"Wrote {output.resolve()}")


def main(variant: str, folder: str, output: str = "") -> None:
    tree, full = Path(folder), variant == "full"
    gather_licences(tree / "share/licenses", gather_libraries(tree, LOADED_AT_RUN_TIME + ONLY_IN_FULL * full))
    if full:
        (tree / LAYER).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ENVIRONMENT / LAYER, tree / LAYER)
    if output:
        pack(tree, Path(output))


if __name__ == "__main__":
    main(*sys.argv[1:])
