# The flags that all of hatviz's own code is built with.

set(HATVIZ_GENERATED "${PROJECT_BINARY_DIR}/generated")

add_library(hatviz_flags INTERFACE)
target_include_directories(hatviz_flags INTERFACE "${PROJECT_SOURCE_DIR}" "${HATVIZ_GENERATED}")
target_compile_options(hatviz_flags INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wformat=2 -Wimplicit-fallthrough
  -Wno-missing-field-initializers  # designated initialisers leave members at their defaults on purpose
  -fno-math-errno
  $<$<BOOL:${HATVIZ_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(hatviz_flags INTERFACE
    $<$<VERSION_LESS:$<CXX_COMPILER_VERSION>,13>:-Wno-restrict>                 # false in std::string: GCC bug 105329
    $<$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,13>:-Wno-dangling-reference>)  # false for any table look-up
endif()
if(HATVIZ_SANITIZE)
  # The checks left out test every use of a pointer, which is slow to compile. What they find faults, or is found
  # by ASan; alignment is checked in kernels, where a GPU insists on it. A target's own options come after these.
  string(APPEND CMAKE_CXX_FLAGS " -O1 -g1 -fno-omit-frame-pointer -fsanitize=${HATVIZ_SANITIZE}"
         " -fno-sanitize-recover=all -fno-sanitize=null,vptr,pointer-overflow,object-size,alignment")
  if(HATVIZ_SANITIZE MATCHES undefined)
    set(HATVIZ_SANITIZE_ALIGNMENT -fsanitize=alignment)
  endif()
  target_compile_options(hatviz_flags INTERFACE -D_GLIBCXX_ASSERTIONS
    $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)  # Highway has a fence that only holds the compiler back
  add_library(hatviz_sanitizer_defaults OBJECT support/sanitizer_defaults.cpp)
  target_link_libraries(hatviz_flags INTERFACE hatviz_sanitizer_defaults $<TARGET_OBJECTS:hatviz_sanitizer_defaults>)
endif()

# hatviz_library(NAME SOURCES files... [PUBLIC libraries...] [PRIVATE libraries...])
function(hatviz_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC hatviz_flags ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()
