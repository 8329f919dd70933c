hatviz_library(hatviz_kernels
  SOURCES mandel/colour.cpp mandel/colour_simd.cpp mandel/escape.cpp mandel/escape_simd.cpp mandel/reference.cpp
          mandel/yardstick.cpp peak/peak.cpp
  PUBLIC hatviz_interop
  PRIVATE PkgConfig::HWY)

hatviz_kernel_module(hatviz_kernels mandel_float mandel/escape.cu DEFINES REAL=float CONTRACTION_OFF)
hatviz_kernel_module(hatviz_kernels mandel_double mandel/escape.cu DEFINES REAL=double CONTRACTION_OFF FP64)
hatviz_kernel_module(hatviz_kernels mandel_colour mandel/colour.cu)
hatviz_kernel_module(hatviz_kernels peak_double peak/peak.cu DEFINES REAL=double FP64)

# Counts are exact only if every multiply-add is rounded where the source says.
set_source_files_properties(mandel/escape_simd.cpp mandel/reference.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(mandel/yardstick.cpp PROPERTIES
  COMPILE_OPTIONS "${HATVIZ_YARDSTICK_FLAGS};-ffp-contract=fast")
