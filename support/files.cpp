#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>

#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

[[noreturn]] void fail(std::string_view action, const fs::path& path, int code = errno) {
  throw InputError(
      fmt::format("cannot {} '{}': {}", action, path.string(), std::generic_category().message(code)));
}

void write_all(const FileDescriptor& file, std::string_view contents, const fs::path& path) {
  while (!contents.empty()) {
    const ssize_t written = write(file.get(), contents.data(), contents.size());
    if (written < 0 && errno != EINTR) fail("write", path);
    if (written > 0) contents.remove_prefix(static_cast<size_t>(written));
  }
}

fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int depth = 0; fs::is_symlink(path, error); ++depth) {
    if (depth == kMostLinks) fail("write", path, ELOOP);
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

bool is_device_or_pipe(const fs::path& path) {
  std::error_code error;
  return fs::is_other(path, error);
}

/// Renaming would replace a read-only file; its owner would not expect that.
void require_replaceable(const fs::path& path) {
  std::error_code error;
  if (path.empty()) fail("write", path, ENOENT);
  if (fs::is_directory(path, error) || !path.has_filename()) fail("write", path, EISDIR);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) fail("write", path);
}

fs::path xdg_folder(const char* variable, const char* under_home) {
  const fs::path base = environment(variable);
  if (base.is_absolute()) return base / "hatviz";
  const fs::path home = environment("HOME");
  return home.is_absolute() ? home / under_home / "hatviz" : fs::path();
}

}  // namespace

/// A file beside its destination that no reader sees yet. Where the file system allows, it has no name
/// while it is being written, so even a killed process leaves nothing behind.
class FileDraft {
 public:
  explicit FileDraft(fs::path destination) : destination_(std::move(destination)) {
    const fs::path folder = destination_.has_parent_path() ? destination_.parent_path() : ".";
    std::random_device random;
    path_ = folder / fmt::format(".hatviz-{:08x}{:08x}", random(), random());
    if (access("/proc/self/fd", X_OK) == 0) {
      file_ = FileDescriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    }
    if (file_.valid()) return;
    file_ = FileDescriptor(open(path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    if (!file_.valid()) fail("write", destination_);
    named_ = true;
  }
  FileDraft(const FileDraft&) = delete;
  FileDraft& operator=(const FileDraft&) = delete;
  ~FileDraft() {
    if (named_) unlink(path_.c_str());
  }

  const FileDescriptor& file() const { return file_; }
  const fs::path& destination() const { return destination_; }

  /// Returns the finished draft's temporary name.
  const fs::path& close() {
    if (fdatasync(file_.get()) != 0 && errno != EINVAL) fail("write", destination_);
    if (!named_) {
      const std::string self = fmt::format("/proc/self/fd/{}", file_.get());
      if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
        fail("write", destination_);
      }
      named_ = true;
    }
    return path_;
  }

 private:
  fs::path destination_;
  fs::path path_;
  FileDescriptor file_;
  bool named_ = false;
};

FileDescriptor::~FileDescriptor() {
  if (valid()) close(descriptor_);
}

std::string read_file(const fs::path& path, size_t limit_bytes) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file.valid() || fstat(file.get(), &status) != 0) fail("read", path);
  std::string contents;
  std::array<char, 1 << 16> block{};
  while (std::max(contents.size(), static_cast<size_t>(status.st_size)) <= limit_bytes) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) return contents;
    if (count < 0 && errno != EINTR) fail("read", path);
    if (count > 0) contents.append(block.data(), static_cast<size_t>(count));
  }
  throw InputError(
      fmt::format("'{}' is larger than the limit of {}", path.string(), format_bytes(limit_bytes)));
}

std::string read_start(const fs::path& path, size_t bytes) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return "";
  std::string start(bytes, '\0');
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  start.resize(static_cast<size_t>(std::max<ssize_t>(0, read(file.get(), start.data(), bytes))));
  return start;
}

void require_writable(const fs::path& path) {
  require_replaceable(path);
  if (!is_device_or_pipe(path)) const FileDraft trial(follow_links(path));
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  require_replaceable(path_);
  if (!is_device_or_pipe(path_)) {
    draft_ = std::make_unique<FileDraft>(follow_links(path_));
    return;
  }
  device_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  if (!device_.valid()) fail("write", path_);
}

OutputFile::~OutputFile() = default;

void OutputFile::write_at(uint64_t position, std::string_view bytes) {
  const FileDescriptor& file = draft_ ? draft_->file() : device_;
  if (position != position_ && lseek(file.get(), static_cast<off_t>(position), SEEK_SET) < 0)
    fail("write", path_);
  write_all(file, bytes, path_);
  position_ = position + bytes.size();
}

void OutputFile::finish() {
  if (!draft_) return;
  const fs::path& finished = draft_->close();
  struct stat old {};
  if (stat(draft_->destination().c_str(), &old) == 0) chmod(finished.c_str(), old.st_mode & 0777);
  if (rename(finished.c_str(), draft_->destination().c_str()) != 0) fail("write", path_);
}

void write_file(const fs::path& path, std::string_view contents) {
  OutputFile file(path);
  file.write_at(0, contents);
  file.finish();
}

fs::path write_new_file(const fs::path& wanted, std::string_view contents) {
  FileDraft draft(wanted);
  write_all(draft.file(), contents, wanted);
  const fs::path& finished = draft.close();
  fs::path path = wanted;
  for (int attempt = 2;; ++attempt) {
    if (renameat2(AT_FDCWD, finished.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0) return path;
    if (errno == EINVAL && link(finished.c_str(), path.c_str()) == 0) return path;  // NFS has no NOREPLACE
    if (errno != EEXIST) fail("write", path);
    std::string name = wanted.filename().string();
    const size_t ending = name.ends_with(".f3.toml") ? name.size() - 8 : wanted.stem().string().size();
    path.replace_filename(name.insert(ending, fmt::format("-{}", attempt)));
  }
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  return !a.empty() && !b.empty() && !fs::is_other(a, error) &&
         fs::weakly_canonical(fs::absolute(a, error), error) ==
             fs::weakly_canonical(fs::absolute(b, error), error);
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("create the folder", path, error.value());
}

fs::path config_folder() {
  return xdg_folder("XDG_CONFIG_HOME", ".config");
}

fs::path cache_folder() {
  return xdg_folder("XDG_CACHE_HOME", ".cache");
}

}  // namespace hatviz
