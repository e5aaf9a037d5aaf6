name: candela
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Building
  - c-compiler=2.0
  - cxx-compiler=2.0
  - cmake=4.4
  - ninja=1.13
  - pkg-config=0.29
  - patchelf=0.19
  # Vulkan and shaders
  - libvulkan-loader=1.4.341
  - libvulkan-headers=1.4.341
  - vulkan-validation-layers=1.4.341
  - vulkan-memory-allocator=3.3
  - libegl=1.7 # glvnd, without which NVIDIA's driver does not load
  - mesa-lavapipe=26.2.3
  - shaderc=2026.3
  - spirv-tools=2026.2
  - spirv-headers=1.4.350
  - openimagedenoise=2.5
  # Windows and the editor
  - glfw=3.5.1
  - imgui=1.92.8
  # Text
  - freetype=2.14
  - harfbuzz=14.6
  - fribidi=1.0
  - font-ttf-ibm-plex-sans=1.1.0
  - font-ttf-dejavu=2.37
  # Geometry and files
  - meshoptimizer=1.0.1
  - draco=1.5.7
  - assimp=6.0.5
  - jansson=2.15
  - libpng=1.6
  - libjpeg-turbo=3.2
  - libwebp-base=1.6
  - libavif=1.4
  - libtiff=4.7
  - openexr=3.4
  - zlib=1.3
  - zstd=1.5
  # The Python package
  - python=3.11
  - numpy=2.4
  - pip=26.2
  - setuptools=84.0
  - dask-core=2026.8
  - distributed=2026.8
  - mujoco-python=3.3
  # Tests and linters
  - cmocka=2.0
  - pillow=12.3
  - pycocotools=2.0
  - clang-tools=22.1
  - clang-22=22.1 # the built-in headers that clang-tidy needs
  - compiler-rt22=22.1 # libFuzzer
  - ruff=0.16
  - mypy=2.3
