#include "support/isolated.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "support/files.hpp"

namespace hatviz {
namespace {

constexpr char kEndMark = '$';

[[noreturn]] void serve_parent(const std::function<std::string()>& function, int cpu_seconds,
                               int pipe) noexcept {
  const rlimit time{static_cast<rlim_t>(cpu_seconds), static_cast<rlim_t>(cpu_seconds)};
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CPU, &time);
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int number : {SIGSEGV, SIGABRT, SIGALRM, SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
  alarm(static_cast<unsigned>(20 * cpu_seconds));  // a deadlock uses no processor time
  const std::string result = function() + kEndMark;
  for (std::string_view rest = result; !rest.empty();) {
    const ssize_t written = write(pipe, rest.data(), rest.size());
    if (written <= 0) _exit(1);
    rest.remove_prefix(static_cast<size_t>(written));
  }
  _exit(0);
}

}  // namespace

bool can_isolate() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return false;
#else
  return true;
#endif
}

std::optional<std::string> run_isolated(const std::function<std::string()>& function, int cpu_seconds) {
  std::array<int, 2> ends{};
  if (!can_isolate() || pipe2(ends.data(), O_CLOEXEC) != 0) return function();
  const FileDescriptor reader(ends[0]);
  FileDescriptor writer(ends[1]);
  const pid_t child = fork();
  if (child < 0) return function();
  if (child == 0) serve_parent(function, cpu_seconds, writer.get());
  writer = FileDescriptor();

  std::string result;
  std::array<char, 16384> piece{};
  for (ssize_t count = 0; (count = read(reader.get(), piece.data(), piece.size())) != 0;) {
    if (count < 0 && errno != EINTR) break;
    if (count > 0) result.append(piece.data(), static_cast<size_t>(count));
  }
  int status = 0;  // stays 0 where SIGCHLD is ignored, and then the mark decides
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0 || !result.ends_with(kEndMark)) return std::nullopt;
  result.pop_back();
  return result;
}

}  // namespace hatviz
