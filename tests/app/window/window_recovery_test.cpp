// Work that was unsaved when the window was killed, and the window on EGL.
#include "tests/kit/window_driver.hpp"

namespace hatviz::test {
namespace {

constexpr const char* kRedShader = "void mainImage(out vec4 c, vec2 p) { c = vec4(1, 0, 0, 1); }\n";

class WindowRecovery : public WindowTest {
 protected:
  /// Edits and records, until `end` ends it.
  void work_until(const std::function<void(WindowDriver&)>& end) {
    write_file(home / "toy.glsl", kRedShader);
    WindowDriver window = start({"toy.glsl", "--resolution=900x420"});
    window.wait_for("/result/passes", 1);
    window.press("v");
    window.press("ctrl+e");
    window.click("code");
    window.press("ctrl+End");
    window.input({"type", "// mine"});
    ASSERT_TRUE(eventually([&] {
      const Strings journals = names_in(home / "config/hatviz/recovery");
      return !journals.empty() &&
             contents_of(home / "config/hatviz/recovery" / journals[0] / "work.json").find("// mine") !=
                 std::string::npos;
    }));
    end(window);
    window.process().wait();
  }
};

TEST_F(WindowRecovery, OffersTheEditsAndTheRecordingAfterAKill) {
  SKIP_WITHOUT("ffmpeg");
  work_until([](WindowDriver& window) { window.process().send(SIGKILL); });
  WindowDriver window = start({"mandel", "--resolution=900x500", "--samples=1"});
  window.click("Save the recording");
  window.wait_for_notice(".mp4");
  window.click("Restore the edits");
  window.wait_for("/result/passes", 1);
  window.press("ctrl+s");
  EXPECT_EQ(contents_of(home / "toy.glsl"), kRedShader + std::string("// mine"));
  EXPECT_EQ(window.quit(), 0);
  const Strings names = names_in(home.path());
  ASSERT_THAT(names, ElementsAre("config", ::testing::EndsWith(".mp4"), "toy.glsl"));
  EXPECT_TRUE(eventually([&] {
    return run_to_end({"ffprobe", "-v", "error", home / names[1]}).status == 0;
  }));
  EXPECT_THAT(names_in(home / "config/hatviz/recovery"), IsEmpty());
}

TEST_F(WindowRecovery, KeepsAnOfferUntilItIsAnsweredAfterTheDisplayHasGone) {
  SKIP_WITHOUT("ffmpeg");
  work_until([&](WindowDriver& /*window*/) { display->stop(); });
  display.emplace();
  EXPECT_EQ(start({"mandel", "--resolution=900x500", "--samples=1"}).quit(), 0);
  WindowDriver window = start({"mandel", "--resolution=900x500", "--samples=1"});
  window.click("Delete it");
  window.click("Set them aside");
  EXPECT_THAT(contents_of(home / "config/hatviz/unsaved/toy.glsl.txt"), HasSubstr("// mine"));
  EXPECT_THAT(names_in(home.path()), ElementsAre("config", "toy.glsl"));
}

using WindowOnEgl = WindowTest;

TEST_F(WindowOnEgl, AShadersFramesStayInOpenGl) {
  SKIP_WITHOUT("gl");
  write_file(home / "toy.glsl",
             "void mainImage(out vec4 c, vec2 p) { c = vec4(p.y > 200., 0, p.y <= 200., 1); }");
  WindowDriver window =
      start({"toy.glsl", "--backend=gl", "--resolution=640x400", "--scale=1"}, {{"HATVIZ_WINDOW_GL", "egl"}});
  window.press("h");
  for (const int width : {640, 701}) {
    window.resize({width, 400});
    EXPECT_TRUE(eventually([&] {
      const Image shown = window.pixels();
      return shown.pixels.front() == 0xFF0000FF && shown.pixels.back() == 0xFFFF0000;
    }));
  }
  const Json state = window.wait_until(
      [](const Json& now) { return now["launches"].dump().find("show") != std::string::npos; });
  EXPECT_EQ(state["present"], "interop");
  EXPECT_EQ(state["to_host_bytes"], 0);
  EXPECT_EQ(window.quit(), 0);
  EXPECT_EQ(window.process().err(), "");
}

}  // namespace
}  // namespace hatviz::test
