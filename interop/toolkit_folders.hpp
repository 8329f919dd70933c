// Where the CUDA Toolkit's parts may be: nvcc, NVRTC, cuBLAS and cuFFT.
#pragma once

#include <string>
#include <vector>

namespace hatviz {

/// In order: the loader's own path, which is the empty string; the toolkit that built hatviz; others that are
/// installed; the one that tools/run downloads; and NVIDIA's Python wheels, which are all that many servers
/// have. Each folder ends in a slash.
std::vector<std::string> toolkit_library_folders();

/// Where nvcc may be: the PATH, and then the same toolkits.
std::vector<std::string> toolkit_program_folders();

constexpr const char* kHowToGetToolkit =
    "In hatviz's checkout, 'tools/run --with-cuda' downloads nvcc and NVRTC; it needs no driver and no root";
std::vector<std::string> toolkit_header_folders();

}  // namespace hatviz
