#!/bin/sh
# usage: setup.sh FOLDER
# Installs the Python peers and Mesa there, builds Filament's harness, and writes two files for you to source:
# env.sh names the programs, and cpu.sh puts them all on the CPU driver.
# Needs micromamba, and Debian 12's clang, libfilament-dev, libstb-dev, libegl-dev and libvulkan-dev.
set -eu
source=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"
micromamba create -y -q -p "$PWD/mesa" -c conda-forge mesa-llvmpipe=26.2.3 mesa-lavapipe=26.2.3
micromamba create -y -q -p "$PWD/py" -c conda-forge python=3.12 pyrender=0.1.45 pygfx=0.16.0 wgpu-py=0.31.0 trimesh pillow
clang++ -std=c++17 -O2 -DNDEBUG -Wall -isystem /usr/include/filament-1.9 -rdynamic \
    "$source/filament_bench.cpp" "$source/filament_hooks.cpp" -o filament_bench \
    -lfilament_gltfio -lfilament_gltfio_core -lfilament -lfilament_backend -lfilament_utils -lstb -lEGL -lvulkan -ldl
sed "s|libEGL_mesa|$PWD/mesa/lib/&|" mesa/share/glvnd/egl_vendor.d/*.json >egl.json
cat >env.sh <<END
export PYTHON="$PWD/py/bin/python" FILAMENT_BENCH="$PWD/filament_bench"
END
cat >cpu.sh <<END
export __EGL_VENDOR_LIBRARY_FILENAMES="$PWD/egl.json" VK_DRIVER_FILES="$PWD/mesa/share/vulkan/icd.d/lvp_icd.x86_64.json"
END
