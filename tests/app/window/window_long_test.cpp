// The trials of the real window that tools/long-tests runs.
#include <random>

#include "app/core/capabilities/user_code.hpp"
#include "app/core/catalogue.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "tests/kit/window_driver.hpp"

namespace hatviz::test {
namespace {

struct Holdings {
  int64_t kib;
  size_t descriptors;
  size_t threads;
};

Holdings holdings_of(const Process& process) {
  const fs::path folder = "/proc/" + std::to_string(process.pid());
  const int64_t pages = parse_integer(split(contents_of(folder / "statm"), ' ').at(1)).value();
  return {4 * pages, names_in(folder / "fd").size(), names_in(folder / "task").size()};
}

class LongWindow : public WindowTest {
 protected:
  void SetUp() override {
    if (environment("HATVIZ_LONG_TESTS").empty())
      GTEST_SKIP() << "this takes minutes, or is timed. tools/long-tests runs it";
    WindowTest::SetUp();
  }
};

TEST_F(LongWindow, Switches200TimesWithoutGrowing) {
  SKIP_WITHOUT("emu");
  SKIP_WITHOUT("opencl");
  WindowDriver window = start({"--backend=cpu", "--resolution=400x520"});
  const auto visit = [&](std::string_view example, const Strings& backends) {
    window.click("Explore");
    window.click("example");
    window.click(std::string(example));
    window.wait_for("/example", example);
    window.click("Device");
    for (const std::string& backend : backends) {
      window.choose("backend", backend);
      window.wait_for("/backend", backend);
      pause_ms(150);
    }
    return 1 + backends.size();
  };
  std::vector<Holdings> laps;
  for (size_t switches = 0; switches < 200 + 70;) {
    for (const Example* example : examples())
      switches +=
          visit(example->name, example->capability<UserCode>() != nullptr ? Strings{"opencl", "gl"}
                                                                          : Strings{"emu", "opencl", "cpu"});
    visit("mandel", {"cpu"});
    window.wait_until_still();
    pause_ms(3000);
    laps.push_back(holdings_of(window.process()));
    std::printf("after %zu switches: %ld KiB, %zu descriptors, %zu threads\n", switches, laps.back().kib,
                laps.back().descriptors, laps.back().threads);
  }
  // The first two laps load the drivers, and fill their caches.
  EXPECT_LE(laps.back().kib, laps[1].kib * 21 / 20);
  EXPECT_LE(laps.back().descriptors, laps[1].descriptors);
  EXPECT_LE(laps.back().threads, laps[1].threads);
  EXPECT_EQ(window.quit(), 0);
}

/// Keys, clicks on what is on show, drags and turns of the wheel. Nothing quits, or starts an export.
Strings random_input(std::mt19937& random, const Json& state, const std::string& window) {
  static const Strings keys = split(
      "Left Right Up Down plus minus j m a p ctrl+z ctrl+y r space period BackSpace Next b g ctrl+p x ctrl+o "
      "k t l Delete e h o i c "
      "F1 Escape Escape Escape Escape Escape Escape Tab Return 1 5 ctrl+f",
      ' ');
  const auto upto = [&](size_t count) { return random() % count; };
  const auto move = [&](size_t x, size_t y) {
    return Strings{"mousemove", "--window", window, std::to_string(x), std::to_string(y)};
  };
  std::vector<Json> areas;
  for (const auto& [name, area] : state["widgets"].items()) {
    if (name != "start export" && name != "full screen" && name != "record" && name != "Doctor" &&
        area[0] >= 0 && area[1] >= 0)
      areas.push_back(area);
  }
  const Json& area = areas.at(upto(areas.size()));
  const auto within = [&](int low) {
    return area[low].get<size_t>() + upto(1 + area[low + 2].get<size_t>() - area[low].get<size_t>());
  };
  Strings words = move(within(0), within(1));
  const auto add = [&](const Strings& more) { words.insert(words.end(), more.begin(), more.end()); };
  const size_t kind = upto(10);
  if (kind < 4) return {"key", keys[upto(keys.size())]};
  if (kind < 8) add({"click", "--delay", "1", "1"});
  if (kind == 8) add({"click", "--delay", "1", "--repeat", "3", upto(2) == 0 ? "4" : "5"});
  if (kind == 9) {
    add({"mousedown", "1"});
    add(move(upto(900), upto(600)));
    add({"mouseup", "1"});
  }
  return words;
}

TEST_F(LongWindow, TakesTenMinutesOfRandomInputWithoutGrowing) {
  constexpr int kLaps = 5;
  const double lap_ms = 60e3 * parse_real(environment("HATVIZ_MINUTES")).value_or(10) / kLaps;
  std::mt19937 random(static_cast<unsigned>(parse_integer(environment("HATVIZ_SEED")).value_or(1)));
  write_file(home / "rest.toml", "example='mandel'\n[params]\nsamples=1\n");
  WindowDriver window = start({"--backend=cpu", "--resolution=900x600"});
  std::vector<Holdings> laps;
  for (size_t inputs = 0; laps.size() < kLaps;) {
    for (const Stopwatch lap; lap.elapsed_ms() < lap_ms; ++inputs)
      window.input(random_input(random, window.state(), window.id()));
    window.input({"key", "Escape", "Escape", "Escape", "Escape"});
    display->drop_file(std::stoul(window.id()), home / "rest.toml");
    window.wait_for("/example", "mandel");
    if (window.state()["paused"] == true) window.press("space");
    window.wait_for("/stale", false);  // with "Keep rendering" it is never still
    pause_ms(2000);
    laps.push_back(holdings_of(window.process()));
    std::printf("after %zu inputs: %ld KiB, %zu descriptors, %zu threads\n", inputs, laps.back().kib,
                laps.back().descriptors, laps.back().threads);
  }
  // Drivers are loaded as they are met, and what is held depends on the back end that a lap ends on.
  const auto most = [&](auto Holdings::*part) {
    return std::max({laps[0].*part, laps[1].*part, laps[2].*part});
  };
  const auto least = [&](auto Holdings::*part) { return std::min(laps[3].*part, laps[4].*part); };
  EXPECT_LE(least(&Holdings::kib), most(&Holdings::kib) * 11 / 10);
  EXPECT_LE(least(&Holdings::descriptors), most(&Holdings::descriptors));
  EXPECT_LE(least(&Holdings::threads), most(&Holdings::threads));
  EXPECT_EQ(window.quit(), 0);
}

// This reports its figures. It fails only if an input is never answered.
TEST_F(LongWindow, AnswersInput) {
  SKIP_WITHOUT("ffmpeg");
  WindowDriver window =
      start({"--backend=cpu", "--resolution=1280x720", "--re=-0.7453", "--im=0.1127", "--zoom=400"});
  const auto measure = [&](const char* what, double target_ms) {
    window.point_at("picture");
    const Tile zoom = window.area_of("zoom");
    std::vector<double> ms(100);
    for (size_t i = 0; i < ms.size(); ++i) {
      pause_ms(static_cast<int>(60 + i * 37 % 200));
      ms[i] = display->time_wheel(std::stoul(window.id()), zoom, i % 2 == 0);
    }
    std::ranges::sort(ms);
    std::printf("%s: median %.0f ms, nine in ten within %.0f ms, worst %.0f ms; target %.0f ms: %s\n", what,
                ms[49], ms[89], ms[99], target_ms, ms[89] <= target_ms ? "met" : "MISSED");
    EXPECT_LT(ms.back(), 2000);
  };
  measure("while rendering", 50);
  window.press("x");
  window.click("Film");
  window.click("start export");
  measure("during an export", 150);
  window.click("cancel export");
}

// This too reports its figures: from choosing an overlay on a finished view to its first picture.
TEST_F(LongWindow, ShowsEachOverlay) {
  SKIP_WITHOUT("emu");
  SKIP_WITHOUT("gl");
  for (const Example* example : examples()) {
    WindowDriver window = start({std::string(example->name), "--window", "--resolution=1440x900"});
    window.wait_for("/stale", false);
    if (example->animates(Params(example->parameters))) window.press("space");
    window.wait_until_still();
    std::printf("%-15s", std::string(example->name).c_str());
    for (const std::string overlay : {"blocks", "cost", "divergence", "memory"}) {
      const Stopwatch watch;
      window.press("o");
      window.wait_until(
          [&](const Json& now) { return now["overlay"] == overlay && now["widgets"].contains("legend"); });
      std::printf(" %s %.1f s", overlay.c_str(), watch.elapsed_ms() / 1e3);
    }
    std::printf("\n");
    EXPECT_EQ(window.quit(), 0);
  }
}

}  // namespace
}  // namespace hatviz::test
