// Another program, started without a shell, with a pipe to it or from it.
#pragma once

#include <sys/types.h>

#include <span>
#include <vector>

#include "support/files.hpp"

namespace hatviz {

/// It has a process group of its own, so Ctrl+C reaches only hatviz, which can then end it in order.
class ChildProcess {
 public:
  enum class Pipe { to_it, from_it };

  /// Throws InputError if the program is not installed.
  ChildProcess(const std::vector<std::string>& command, Pipe direction);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Kills it, if it has not been waited for.
  ~ChildProcess();

  // Each returns whether all the bytes passed.
  bool read(std::span<std::byte> to);
  bool write(std::span<const std::byte> from);
  /// Closes the pipe and waits. Returns whether it succeeded.
  bool finish();
  /// From any thread, but not during finish(): makes read() fail, and the program sees its pipe closed.
  void hang_up();
  /// The start of its standard error, as it is.
  std::string errors(size_t most_bytes) const;
  /// The same as one short line.
  std::string complaint() const;

 private:
  FileDescriptor pipe_;
  FileDescriptor log_;
  pid_t pid_ = 0;
};

}  // namespace hatviz
