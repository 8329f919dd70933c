configure_file(cuda_config.hpp.in "${HATVIZ_GENERATED}/interop/cuda_config.hpp")

hatviz_library(hatviz_device
  SOURCES activity.cpp block_timer.cpp coverage.cpp device.cpp driver_caches.cpp faults.cpp kernel_interrupt.cpp module.cpp pixel_buffer.cpp
          surroundings.cpp
          gl/context.cpp gl/context_thread.cpp gl/egl_context.cpp gl/objects.cpp gl/shared_texture.cpp
  PUBLIC hatviz_support glad ${CMAKE_DL_LIBS})
target_include_directories(hatviz_device SYSTEM PRIVATE "${HATVIZ_EGL_INCLUDE}")

# A library of its own, since it knows where the toolkit is.
hatviz_library(hatviz_toolkit SOURCES toolkit_folders.cpp PUBLIC hatviz_support)

hatviz_library(hatviz_opencl
  SOURCES opencl/api.cpp opencl/image.cpp opencl/opencl_device.cpp opencl/program.cpp
  PUBLIC hatviz_device)
target_include_directories(hatviz_opencl SYSTEM PRIVATE "${HATVIZ_OPENCL_INCLUDE}")
hatviz_embed(hatviz_opencl opencl_prelude dialect/opencl.h)

hatviz_library(hatviz_interop
  SOURCES backends.cpp cpu/cpu_device.cpp gl/gl_device.cpp
  PUBLIC hatviz_device hatviz_toolkit
  PRIVATE hatviz_opencl PkgConfig::HWY)

if(HATVIZ_WITH_CUDA OR HATVIZ_FUZZ)
  add_subdirectory(ptx)
endif()

if(HATVIZ_WITH_CUDA)
  hatviz_library(hatviz_cuda FOLDER emu
    SOURCES cuda/cuda_device.cpp cuda/cuda_texture.cpp cuda/driver.cpp cuda/gl_sharing.cpp cuda/handles.cpp
            cuda/nvrtc.cpp cuda/stages.cpp
    PUBLIC hatviz_device hatviz_cuda_headers
    PRIVATE hatviz_toolkit hatviz_ptx)
  hatviz_kernel_module(hatviz_cuda cuda_trial cuda/trial.cu)
  hatviz_embed(hatviz_cuda cuda_prelude dialect/cuda.h)
  target_link_libraries(hatviz_interop PRIVATE hatviz_cuda)
endif()

add_subdirectory(runtime)
