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
  - mesa-lavapipe=26.2.3
  - shaderc=2026.3
  - spirv-tools=2026.2
  - spirv-headers=1.4.350
  # Geometry and files
  - meshoptimizer=1.0.1
  - jansson=2.15
  - libpng=1.6
  - libjpeg-turbo=3.2
  - openexr=3.4
  - zlib=1.3
  # Tests and linters
  - cmocka=2.0
  - python=3.11
  - numpy=2.4
  - pillow=12.3
  - clang-tools=22.1
  - clang-22=22.1 # the built-in headers that clang-tidy needs
  - ruff=0.16
  - mypy=2.3
