// Each of these runs in a process that has loaded no driver, since ctest starts one for each test.
#include "support/supervise.hpp"

#include <unistd.h>

#include <csignal>

#include "tests/kit/files.hpp"

namespace hatviz::test {
namespace {

TEST(Supervise, HearsAChildAndNamesHowItEnded) {
  std::vector<std::string> heard;
  const auto ending_of = [&](const std::function<void()>& last, double patience_s = 20) {
    const auto work = [&](const Listener& say) {
      say("two\nlines");
      last();
    };
    return supervise(
        work, [&](const std::string& line) { heard.push_back(line); }, patience_s);
  };
  EXPECT_EQ(ending_of([] {}).failure, "");
  EXPECT_EQ(ending_of([] { throw std::runtime_error("why"); }).failure, "failed: why");
  EXPECT_THAT(ending_of([] { std::raise(SIGKILL); }).failure, HasSubstr("crashed"));
  EXPECT_THAT(ending_of([] { _exit(0); }).failure, HasSubstr("ended early"));
  EXPECT_EQ(heard, std::vector<std::string>(4, "two lines"));
  EXPECT_TRUE(ending_of([] { pause(); }, 0.2).has_hung);
}

}  // namespace
}  // namespace hatviz::test
