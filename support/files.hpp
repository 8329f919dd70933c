// Reading files, and writing them so that no failure damages what was there.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace hatviz {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor = -1) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return descriptor_; }
  bool valid() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

/// The whole file. Throws InputError if it cannot be read or is larger than `limit_bytes`.
std::string read_file(const fs::path& path, size_t limit_bytes);

/// Up to that many bytes of a regular file; empty for anything else.
std::string read_start(const fs::path& path, size_t bytes);

/// Throws the InputError that write_file would, without touching the file.
void require_writable(const fs::path& path);

/// Replaces the file in one step. Keeps its permissions, follows links, and writes straight to a device or
/// pipe.
void write_file(const fs::path& path, std::string_view contents);

class FileDraft;

/// write_file() in pieces. Without finish(), the old file stays as it was.
class OutputFile {
 public:
  explicit OutputFile(fs::path path);
  ~OutputFile();

  /// A pipe takes bytes only at its end.
  void write_at(uint64_t position, std::string_view bytes);
  void finish();

 private:
  fs::path path_;
  std::unique_ptr<FileDraft> draft_;
  FileDescriptor device_;
  uint64_t position_ = 0;
};

/// Writes `STEM.EXT`, or else `STEM-2.EXT` and so on: never an existing file, whatever other processes do.
fs::path write_new_file(const fs::path& wanted, std::string_view contents);

/// Whether writing to one would replace the other, which need not exist yet. An empty path is no file.
bool same_file(const fs::path& a, const fs::path& b);

/// Creates the folder and its parents. Throws InputError.
void make_folder(const fs::path& path);

/// hatviz's folders under the XDG base directories; empty when there is no home.
fs::path config_folder();
fs::path cache_folder();

}  // namespace hatviz
