# Finds the system's libraries and fonts. tools/packages.txt lists the packages that provide them.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt 9 REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)  # or <fmt/core.h> lacks fmt::format
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(glfw3 3.3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(GIF 5.1 REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
find_package(SPIRV-Tools-opt CONFIG QUIET)  # Debian's glslang links to it without looking for it
find_package(glslang CONFIG REQUIRED)
find_path(HATVIZ_SPIRV_INCLUDE spirv/unified1/spirv.hpp REQUIRED)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy>=1.0.3)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET libjpeg>=2 libpng>=1.6.32 libwebp>=1)
pkg_check_modules(OPENEXR REQUIRED IMPORTED_TARGET OpenEXR>=3)
pkg_check_modules(PUGIXML REQUIRED IMPORTED_TARGET pugixml>=1.10)

# conda-forge's ImGui has no pkg-config file, and its CMake package asks for SDL's and Vulkan's.
add_library(hatviz_imgui INTERFACE)
pkg_check_modules(IMGUI IMPORTED_TARGET imgui>=1.86)
if(IMGUI_FOUND)
  target_link_libraries(hatviz_imgui INTERFACE PkgConfig::IMGUI)
else()
  find_path(HATVIZ_IMGUI_INCLUDE imgui.h PATH_SUFFIXES imgui REQUIRED)
  find_library(HATVIZ_IMGUI_LIBRARY imgui REQUIRED)
  target_include_directories(hatviz_imgui SYSTEM INTERFACE "${HATVIZ_IMGUI_INCLUDE}")
  target_link_libraries(hatviz_imgui INTERFACE "${HATVIZ_IMGUI_LIBRARY}")
endif()

# conda-forge has no stb, but ImGui comes with the one part that hatviz uses.
pkg_check_modules(STB IMPORTED_TARGET stb)
if(STB_FOUND)
  add_library(hatviz_truetype ALIAS PkgConfig::STB)
else()
  set(truetype "${PROJECT_BINARY_DIR}/truetype/stb_truetype")
  file(CONFIGURE OUTPUT "${truetype}.h" CONTENT "#include <imstb_truetype.h>\n")
  file(CONFIGURE OUTPUT "${truetype}.c" CONTENT "#define STB_TRUETYPE_IMPLEMENTATION\n#include <imstb_truetype.h>\n")
  add_library(hatviz_truetype STATIC "${truetype}.c")
  target_include_directories(hatviz_truetype SYSTEM PUBLIC "${PROJECT_BINARY_DIR}/truetype")
  target_link_libraries(hatviz_truetype PUBLIC hatviz_imgui)
endif()

# Built in, so that detect's defaults depend on no distribution's paths.
find_file(HATVIZ_DEFAULT_CASCADE haarcascade_frontalface_default.xml REQUIRED
          PATHS ${CMAKE_PREFIX_PATH} /usr/local /usr PATH_SUFFIXES share/opencv4/haarcascades share/opencv/haarcascades)
set(sample_folders ${CMAKE_PREFIX_PATH} /usr)
list(TRANSFORM sample_folders APPEND /lib*/python3*/site-packages/matplotlib/mpl-data/sample_data)
file(GLOB sample_folders ${sample_folders})
find_file(HATVIZ_DEFAULT_PHOTO grace_hopper.jpg REQUIRED PATHS ${sample_folders} /usr/share/matplotlib/mpl-data/sample_data)

# Only for 'hatviz bench detect'.
find_path(HATVIZ_OPENCV_INCLUDE opencv2/objdetect.hpp PATH_SUFFIXES opencv4)
foreach(part core imgproc objdetect)
  find_library(HATVIZ_OPENCV_${part} opencv_${part})
endforeach()

# OpenCL and EGL are loaded at run time, so only their headers are needed.
find_path(HATVIZ_OPENCL_INCLUDE CL/cl.h REQUIRED)
find_path(HATVIZ_EGL_INCLUDE EGL/egl.h REQUIRED)

function(hatviz_find_font variable file substitute)
  if(EXISTS "${${variable}}")
    return()
  endif()
  list(TRANSFORM CMAKE_PREFIX_PATH APPEND /fonts OUTPUT_VARIABLE folders)
  foreach(folder IN LISTS folders ITEMS /usr/share/fonts /usr/local/share/fonts "$ENV{HOME}/.local/share/fonts")
    file(GLOB_RECURSE found "${folder}/${file}.otf" "${folder}/${file}.ttf")
    if(NOT found)
      file(GLOB found "${folder}/${substitute}.ttf")
    endif()
    if(found)
      list(GET found 0 first)
      set(${variable} "${first}" CACHE FILEPATH "The font ${file}" FORCE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "The font ${file} was not found. Install it, or give its path as -D${variable}=FILE.")
endfunction()
# The substitutes are conda-forge's, which keeps its fonts in one folder.
hatviz_find_font(HATVIZ_FONT_TEXT Inter-Regular IBMPlexSans-Regular)
hatviz_find_font(HATVIZ_FONT_STRONG Inter-SemiBold IBMPlexSans-SemiBold)
hatviz_find_font(HATVIZ_FONT_MONO JetBrainsMono-Regular SourceCodePro-Regular)

# The first python3 on the PATH is often a virtual environment's, without the system's GLAD.
function(hatviz_has_glad result python)
  execute_process(COMMAND "${python}" -c "import glad.generator.c" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(HATVIZ_GLAD_PYTHON python3 VALIDATOR hatviz_has_glad)
if(NOT HATVIZ_GLAD_PYTHON)
  message(FATAL_ERROR "No python3 has GLAD 2. Install python3-glad, or 'pip install glad2'.")
endif()

set(glad_folder "${PROJECT_BINARY_DIR}/glad")
if(NOT EXISTS "${glad_folder}/src/gl.c")
  execute_process(
    COMMAND "${HATVIZ_GLAD_PYTHON}" -m glad --quiet --reproducible --api gl:core=3.3
            --extensions GL_NVX_gpu_memory_info,GL_ATI_meminfo --out-path "${glad_folder}" c
    OUTPUT_QUIET ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
endif()
add_library(glad STATIC "${glad_folder}/src/gl.c")
target_include_directories(glad SYSTEM PUBLIC "${glad_folder}/include")
