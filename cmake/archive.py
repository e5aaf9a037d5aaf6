"""Makes an installed tree stand alone, and packs it: archive.py full|small TREE [OUTPUT.tar.gz]

Libraries come from the conda environment whose Python runs this. What it lacks (glibc) is the user's.
"""

import json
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
    "libglfw.so.3",
    "libSDL3.so.0",  # ImGui links SDL 2, which loads SDL 3 as it starts
]
ONLY_IN_FULL = ["libvulkan_lvp.so", "libVkLayer_khronos_validation.so"]
LAYER = "share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"
COMPILED_IN = ["font-ttf-ibm-plex-sans", "vulkan-memory-allocator", "libvulkan-headers", "spirv-headers"]
# A process has one library of each name, and NumPy or a C++ program may have loaded the system's older one by then.
RENAMED = {"libstdc++.so.6": "libstdc++-candela.so.6"}


def patchelf(*arguments: str | Path) -> str:
    return subprocess.check_output([ENVIRONMENT / "bin/patchelf", *arguments], text=True)


def relink(binary: Path) -> list[str]:
    """Gives the libraries that it needs, by their own names."""
    names = patchelf("--print-needed", binary).split()
    for name in RENAMED.keys() & names:
        patchelf("--replace-needed", name, RENAMED[name], binary)
    return names


def gather_libraries(tree: Path, loaded: list[str]) -> set[Path]:
    """Copies all that the tree's own binaries need, and gives the originals."""
    names, originals = list(loaded), set()
    for binary in [*tree.glob("bin/*"), *tree.glob("lib/*.so.*.*"), tree / "lib/candela-import"]:
        patchelf("--force-rpath", "--set-rpath", "$ORIGIN/../lib", binary)
        names += relink(binary)
    while names:
        name = names.pop()
        original, copy = ENVIRONMENT / "lib" / name, tree / "lib" / RENAMED.get(name, name)
        if not copy.exists() and (original.exists() or name in loaded):
            shutil.copy(original, copy)  # conda's libraries already look for others beside themselves
            originals.add(original.resolve())
            names += relink(copy)
            if name in RENAMED:
                patchelf("--set-soname", copy.name, copy)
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
