cmake_minimum_required(VERSION 3.25)
project(hatviz VERSION 0.1.0 DESCRIPTION "GPU computing by eye" LANGUAGES C CXX)

set(HATVIZ_CUDA AUTO CACHE STRING "Build the cuda and emu back ends: AUTO, ON or OFF")
set(HATVIZ_CUDA_ARCHITECTURES "" CACHE STRING
    "As in 75;86, or 'all' for every one that packages carry; empty for the local card, else 75")
set(HATVIZ_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined or thread")
set(HATVIZ_YARDSTICK_FLAGS "-O3;-march=native" CACHE STRING "Flags of the plain loop that 'bench' compares with")
option(HATVIZ_WERROR "Treat warnings as errors" OFF)
option(HATVIZ_TESTS "Build the tests, if GoogleTest and stb are installed" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Most of a file's compile time goes on the standard headers, so this halves a first build.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each library's files together")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 48)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Targets)
include(Dependencies)
include(Cuda)
include(Embed)
include(KernelModule)

# Each directory links only to those before it.
add_subdirectory(support)
add_subdirectory(interop)
add_subdirectory(shaders)
add_subdirectory(kernels)
add_subdirectory(app)

if(HATVIZ_TESTS)
  find_package(GTest)
  if(GTest_FOUND AND STB_FOUND)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
