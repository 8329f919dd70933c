#include "support/last_words.hpp"

#include <unistd.h>

#include <atomic>
#include <cstring>

namespace hatviz {
namespace {

constexpr std::array kEndingSignals{SIGINT, SIGTERM};
std::atomic<const char*> last_line{""};

}  // namespace

LastWords::LastWords(const std::string& message)
    : line_((isatty(STDERR_FILENO) != 0 ? "\r\33[Khatviz: " : "hatviz: ") + message + "\n") {
  last_line = line_.c_str();
  struct sigaction action {};
  action.sa_handler = [](int number) {
    const char* line = last_line;
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line, std::strlen(line));
    std::raise(number);
  };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (size_t i = 0; i < before_.size(); ++i) sigaction(kEndingSignals[i], &action, &before_[i]);
}

LastWords::~LastWords() {
  for (size_t i = 0; i < before_.size(); ++i) sigaction(kEndingSignals[i], &before_[i], nullptr);
  last_line = "";
}

}  // namespace hatviz
