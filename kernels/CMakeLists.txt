hatviz_library(hatviz_kernels
  SOURCES detect/band_simd.cpp detect/detector.cpp detect/draw.cpp detect/grouping.cpp detect/kernel_scanner.cpp
          detect/simd_scanner.cpp
          mandel/colour.cpp mandel/colour_simd.cpp mandel/escape.cpp mandel/yardstick.cpp
          nbody/compose_simd.cpp nbody/film.cpp nbody/forces_simd.cpp nbody/reference.cpp nbody/simulation.cpp nbody/tree.cpp
          peak/peak.cpp peak/peak_simd.cpp
  PUBLIC hatviz_interop
  PRIVATE PkgConfig::HWY)

hatviz_kernel_module(hatviz_kernels detect_pyramid detect/pyramid.cu)
hatviz_kernel_module(hatviz_kernels detect_windows detect/windows.cu DEFINES REAL=double SQRT=sqrt FP64)
hatviz_kernel_module(hatviz_kernels detect_compact detect/compact.cu DEFINES REAL=double SQRT=sqrt FP64)
hatviz_kernel_module(hatviz_kernels detect_compact_float detect/compact.cu DEFINES REAL=float SQRT=sqrtf)
hatviz_kernel_module(hatviz_kernels detect_draw detect/draw.cu)
hatviz_kernel_module(hatviz_kernels mandel_float mandel/escape.cu DEFINES REAL=float CONTRACTION_OFF)
hatviz_kernel_module(hatviz_kernels mandel_double mandel/escape.cu DEFINES REAL=double CONTRACTION_OFF FP64)
hatviz_kernel_module(hatviz_kernels mandel_colour mandel/colour.cu)
hatviz_kernel_module(hatviz_kernels nbody_float nbody/bodies.cu DEFINES REAL=float RSQRT=rsqrtf FLUSH_SUBNORMALS)
hatviz_kernel_module(hatviz_kernels nbody_double nbody/bodies.cu DEFINES REAL=double RSQRT=rsqrt FP64)
hatviz_kernel_module(hatviz_kernels nbody_tiled_float nbody/direct_tiled.cu DEFINES REAL=float RSQRT=rsqrtf FLUSH_SUBNORMALS)
hatviz_kernel_module(hatviz_kernels nbody_tiled_double nbody/direct_tiled.cu DEFINES REAL=double RSQRT=rsqrt FP64)
hatviz_kernel_module(hatviz_kernels nbody_sort nbody/sort.cu)
hatviz_kernel_module(hatviz_kernels nbody_glow nbody/glow.cu)
hatviz_kernel_module(hatviz_kernels peak_float peak/peak.cu DEFINES REAL=float)
hatviz_kernel_module(hatviz_kernels peak_double peak/peak.cu DEFINES REAL=double FP64)

# Counts are exact only if every multiply-add is rounded where the source says.
hatviz_part_of(hatviz_kernels exact -ffp-contract=off)
target_sources(hatviz_kernels_exact PRIVATE detect/plan.cpp detect/reference.cpp mandel/escape_simd.cpp mandel/reference.cpp)
target_link_libraries(hatviz_kernels_exact PRIVATE hatviz_kernels PkgConfig::HWY)
set_source_files_properties(mandel/yardstick.cpp PROPERTIES
  COMPILE_OPTIONS "${HATVIZ_YARDSTICK_FLAGS};-ffp-contract=fast")
# Highway includes these again for each instruction set.
set_source_files_properties(detect/band_simd.cpp mandel/colour_simd.cpp mandel/escape_simd.cpp nbody/compose_simd.cpp
  nbody/forces_simd.cpp peak/peak_simd.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
