#include "support/child_process.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {

// A socket, since only there can a write be told not to raise SIGPIPE.
ChildProcess::ChildProcess(const std::vector<std::string>& command, Pipe direction)
    : log_(memfd_create("log", MFD_CLOEXEC)) {
  std::array<int, 2> ends{-1, -1};
  int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno;
  pipe_ = FileDescriptor(ends[0]);
  const FileDescriptor its_end(ends[1]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, its_end.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, direction == Pipe::from_it ? its_end.get() : log_.get(),
                                   STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log_.get(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());
  if (error == 0)
    error = posix_spawnp(&pid_, command[0].c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) throw InputError(fmt::format("that needs {}, which is not installed", command[0]));
  if (error != 0) throw InputError(fmt::format("cannot start {}: {}", command[0], std::strerror(error)));
}

ChildProcess::~ChildProcess() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  finish();
}

bool ChildProcess::read(std::span<std::byte> to) {
  while (!to.empty()) {
    const ssize_t count = recv(pipe_.get(), to.data(), to.size(), MSG_WAITALL);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    to = to.subspan(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  }
  return true;
}

bool ChildProcess::write(std::span<const std::byte> from) {
  while (!from.empty()) {
    const ssize_t count = send(pipe_.get(), from.data(), from.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    from = from.subspan(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  }
  return true;
}

bool ChildProcess::finish() {
  pipe_ = FileDescriptor();
  int status = 0;
  while (pid_ > 0 && waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return status == 0;
}

void ChildProcess::hang_up() {
  shutdown(pipe_.get(), SHUT_RDWR);
}

std::string ChildProcess::errors(size_t most_bytes) const {
  std::string text(most_bytes, '\0');
  text.resize(static_cast<size_t>(std::max<ssize_t>(pread(log_.get(), text.data(), text.size(), 0), 0)));
  return text;
}

std::string ChildProcess::complaint() const {
  constexpr size_t kMostBytes = 400;
  return printable(join(split(errors(kMostBytes), '\n'), "; "), kMostBytes);
}

}  // namespace hatviz
