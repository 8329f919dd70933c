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
  hatviz_embed(${target} ${name}_source "${stem}.txt")

  string(REGEX MATCHALL "\nKERNEL void [A-Za-z0-9_]+" entries "${text}")
  list(TRANSFORM entries REPLACE "\nKERNEL void (.*)" "host::Entry<host::dialect::\\1>::named(\"\\1\")")
  list(JOIN entries ", " entries)

  set(needs_fp64 false)
  set(contraction_off false)
  set(is_portable true)
  set(synchronises false)
  list(TRANSFORM ARG_DEFINES PREPEND -D OUTPUT_VARIABLE nvcc_flags)
  set(host_flags -Wno-unknown-pragmas)
  if(ARG_FP64)
    set(needs_fp64 true)
  endif()
  if(ARG_CONTRACTION_OFF)
    set(contraction_off true)
    list(APPEND nvcc_flags --fmad=false)
    list(APPEND host_flags -ffp-contract=off)
  endif()
  if(ARG_FLUSH_SUBNORMALS)
    list(APPEND nvcc_flags --ftz=true)
  endif()
  if(ARG_CUDA_ONLY)
    set(is_portable false)
  endif()
  if(text MATCHES "__sync(threads|warp)\\(|_sync\\(")
    set(synchronises true)
  endif()

  set(fatbin_value "{}")
  if(HATVIZ_WITH_CUDA)
    add_custom_command(
      OUTPUT "${stem}.fatbin"
      COMMAND ${HATVIZ_NVCC_COMMAND} ${nvcc_flags} -I "${PROJECT_SOURCE_DIR}" -include interop/dialect/cuda.h
              -fatbin -o "${stem}.fatbin" "${source}"
      DEPENDS "${stem}.txt" "${PROJECT_SOURCE_DIR}/interop/dialect/cuda.h"
      COMMENT "Building CUDA fatbin ${name}"
      VERBATIM)
    hatviz_embed(${target} ${name}_fatbin "${stem}.fatbin")
    set(fatbin_include "#include \"embedded/${name}_fatbin.hpp\"")
    set(fatbin_value "embedded::${name}_fatbin()")
  endif()

  configure_file("${PROJECT_SOURCE_DIR}/cmake/templates/module.hpp.in" "${stem}.hpp" @ONLY)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/templates/module.cpp.in" "${stem}.cpp" @ONLY)
  set_source_files_properties("${stem}.cpp" PROPERTIES COMPILE_OPTIONS "${host_flags}")
  target_sources(${target} PRIVATE "${stem}.cpp")
endfunction()
