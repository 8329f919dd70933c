# What hatviz is built with where apt cannot serve. tools/run creates it when needed: see docs/installing.md.
name: hatviz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=13 # the newest that CUDA 12.4 accepts
  - sysroot_linux-64=2.28 # the glibc of RHEL 8, so that the program runs on any node of a cluster
  - binutils
  - cmake>=3.25
  - ninja
  - pkg-config
  - glfw>=3.3
  - imgui=1.92
  - libegl-devel
  - opencl-headers
  - libhwy>=1.0.3
  - libboost-devel
  - cli11>=2.1
  - fmt>=9
  - nlohmann_json>=3.10
  - zlib
  - mpfr>=4
  - glslang>=12
  - spirv-tools
  - spirv-headers
  - libjpeg-turbo
  - libpng
  - giflib
  - libwebp-base
  - pugixml
  - tomlplusplus>=3
  - matplotlib-base # the default photo
  - libopencv=4.*=headless* # the cascades
  - font-ttf-ibm-plex-sans # conda-forge has neither Inter nor JetBrains Mono
  - font-ttf-source-code-pro
  - python
  - pip
  - pip:
      - glad2 # conda-forge has only GLAD 1
