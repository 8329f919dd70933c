# hatviz_kernel_module(TARGET NAME SOURCE [DEFINES A=B...] [FP64] [CONTRACTION_OFF] [FLUSH_SUBNORMALS] [CUDA_ONLY])
#
# Compiles one .cu file as a fatbin, as host code and as text for OpenCL, and gives the target
# const Module& hatviz::modules::NAME() in "modules/NAME.hpp". See docs/dialect.md.

# The file's text with each #include "..." replaced by that file's, since OpenCL gets a single string.
function(hatviz_expand_includes file result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" text)
  while(text MATCHES "\n#include \"([^\"]+)\"")
    set(directive "${CMAKE_MATCH_0}")
    hatviz_expand_includes("${PROJECT_SOURCE_DIR}/${CMAKE_MATCH_1}" included)
    string(REPLACE "${directive}" "\n${included}" text "${text}")
  endwhile()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# A part of the target with flags of its own. Flags set on a file would keep it out of the unity build.
function(hatviz_part_of target part)
  if(NOT TARGET ${target}_${part})
    add_library(${target}_${part} STATIC)
    target_link_libraries(${target}_${part} PRIVATE hatviz_device)
    target_compile_options(${target}_${part} PRIVATE ${ARGN})
    target_link_libraries(${target} PRIVATE ${target}_${part})
  endif()
endfunction()

function(hatviz_kernel_module target name source)
  cmake_parse_arguments(PARSE_ARGV 3 ARG "FP64;CONTRACTION_OFF;FLUSH_SUBNORMALS;CUDA_ONLY" "" "DEFINES")
  cmake_path(ABSOLUTE_PATH source)
  set(stem "${HATVIZ_GENERATED}/modules/${name}")

  set(define_lines "")
  foreach(define IN LISTS ARG_DEFINES)
    string(REPLACE "=" " " define "${define}")
    string(APPEND define_lines "#define ${define}\n")
  endforeach()
  hatviz_expand_includes("${source}" text)
  file(CONFIGURE OUTPUT "${stem}.txt" CONTENT "@define_lines@@text@" @ONLY)

  # The next module in the same unity file must see none of this one's macros, include guards among them.
  string(REGEX MATCHALL "\n#define [A-Za-z0-9_]+" undefine_lines "\n${define_lines}${text}")
  list(TRANSFORM undefine_lines REPLACE "#define" "#undef")
  list(JOIN undefine_lines "" undefine_lines)

  set(synchronises FALSE)
  if(text MATCHES "__sync(threads|warp)\\(|_sync\\(")
    set(synchronises TRUE)
  endif()
  set(is_portable TRUE)
  if(ARG_CUDA_ONLY)
    set(is_portable FALSE)
  endif()
  foreach(switch synchronises is_portable ARG_FP64 ARG_CONTRACTION_OFF)
    string(TOLOWER "${${switch}}" ${switch})
  endforeach()
  string(REGEX MATCHALL "\nKERNEL void [A-Za-z0-9_]+" entries "${text}")
  list(TRANSFORM entries REPLACE "\nKERNEL void " "" OUTPUT_VARIABLE kernel_names)
  list(TRANSFORM entries REPLACE "\nKERNEL void (.*)" "host::Entry<kernels::\\1, ${synchronises}>::named(\"\\1\")")
  list(JOIN entries ", " entries)

  list(TRANSFORM ARG_DEFINES PREPEND -D OUTPUT_VARIABLE nvcc_flags)
  set(host_part modules)
  set(host_flags -Wno-unknown-pragmas -fno-strict-aliasing ${HATVIZ_SANITIZE_ALIGNMENT})
  if(ARG_CONTRACTION_OFF)
    list(APPEND nvcc_flags --fmad=false)
    set(host_part exact_modules)
    list(APPEND host_flags -ffp-contract=off)
  endif()
  if(ARG_FLUSH_SUBNORMALS)
    list(APPEND nvcc_flags --ftz=true)
  endif()

  set(fatbin "${HATVIZ_GENERATED}/modules/no.fatbin")
  file(CONFIGURE OUTPUT "${fatbin}" CONTENT "")
  if(HATVIZ_WITH_CUDA)
    set(fatbin "${stem}.fatbin")
    set(command ${HATVIZ_NVCC_COMMAND} ${nvcc_flags} -I "${PROJECT_SOURCE_DIR}" -include interop/dialect/cuda.h
                -fatbin -o "${fatbin}" "${source}")
    add_custom_command(
      OUTPUT "${fatbin}"
      COMMAND "${CMAKE_COMMAND}" "-DCOMMAND=${command}" "-DKERNELS=${kernel_names}" "-DOUTPUT=${fatbin}"
              "-DARCHITECTURES=${HATVIZ_CUDA_TARGETS}" -P "${PROJECT_SOURCE_DIR}/cmake/CompileFatbin.cmake"
      DEPENDS "${stem}.txt" "${PROJECT_SOURCE_DIR}/interop/dialect/cuda.h"
      COMMENT "Building CUDA fatbin ${name}"
      VERBATIM)
  endif()
  # Apart from the host code, so that turning CUDA on or off compiles none of that again.
  hatviz_part_of(${target} images)
  hatviz_embed(${target}_images ${name}_source "${stem}.txt")
  hatviz_embed(${target}_images ${name}_fatbin "${fatbin}")

  configure_file("${PROJECT_SOURCE_DIR}/cmake/templates/module.hpp.in" "${stem}.hpp" @ONLY)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/templates/module.cpp.in" "${stem}.cpp" @ONLY)
  hatviz_part_of(${target} ${host_part} ${host_flags})
  target_sources(${target}_${host_part} PRIVATE "${stem}.cpp")
  target_link_libraries(${target}_${host_part} PRIVATE ${target}_images)
endfunction()
