#include "interop/toolkit_folders.hpp"

#include <glob.h>

#include <algorithm>

#include "interop/cuda_config.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

/// Never a relative one: the working folder may hold anybody's files.
void add_matches(std::vector<std::string>& folders, const std::string& root, const std::string& pattern) {
  if (!root.starts_with('/')) return;
  glob_t found{};
  glob((root + pattern).c_str(), GLOB_BRACE, nullptr, &found);
  for (size_t i = 0; i < found.gl_pathc; ++i) {
    if (std::find(folders.begin(), folders.end(), found.gl_pathv[i]) == folders.end())
      folders.emplace_back(found.gl_pathv[i]);
  }
  globfree(&found);
}

std::vector<std::string> python_prefixes() {
  std::vector<std::string> prefixes{environment("VIRTUAL_ENV"), environment("CONDA_PREFIX")};
  for (const std::string& folder : split(environment("PATH"), ':')) {
    prefixes.push_back(fs::path(folder).parent_path());
    if (folder.ends_with("/shims")) prefixes.push_back(prefixes.back() + "/versions/*");  // pyenv
  }
  prefixes.insert(prefixes.end(), {environment("HOME") + "/.local", "/usr/local", "/usr"});
  return prefixes;
}

/// As in tools/cuda.sh and cmake/Cuda.cmake.
std::string downloaded_toolkit() {
  const std::string data = environment("XDG_DATA_HOME");
  return (data.starts_with('/') ? data : environment("HOME") + "/.local/share") + "/hatviz/cuda";
}

/// `part` is a pattern for a folder within a toolkit.
void add_toolkits(std::vector<std::string>& folders, const std::string& part) {
  for (const std::string& home :
       {fs::path(HATVIZ_CUDA_INCLUDE).parent_path().string(), environment("CUDA_HOME"),
        environment("CUDA_PATH"), std::string("/usr/local/cuda*"), downloaded_toolkit()})
    add_matches(folders, home, part);
  for (const std::string& folder : split(environment("PYTHONPATH"), ':'))
    add_matches(folders, folder, "/nvidia/*" + part);
  for (const std::string& prefix : python_prefixes())
    add_matches(folders, prefix, "/{lib,lib64}/python3*/{site,dist}-packages/nvidia/*" + part);
}

}  // namespace

std::vector<std::string> toolkit_library_folders() {
  std::vector<std::string> folders{""};
  add_toolkits(folders, "/{lib64,lib}/");
  return folders;
}

std::vector<std::string> toolkit_header_folders() {
  std::vector<std::string> folders;
  add_toolkits(folders, "/include/");
  return folders;
}

std::vector<std::string> toolkit_program_folders() {
  std::vector<std::string> folders;
  for (const std::string& folder : split(environment("PATH"), ':')) add_matches(folders, folder, "/");
  add_toolkits(folders, "/bin/");
  return folders;
}

}  // namespace hatviz
