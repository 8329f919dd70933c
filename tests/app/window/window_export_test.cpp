// The Export dialog and its jobs, in the real window.
#include "support/media/video.hpp"
#include "tests/kit/window_driver.hpp"

namespace hatviz::test {
namespace {

class WindowExport : public WindowTest {
 protected:
  /// Returns the command that the dialog showed.
  static std::string export_as(WindowDriver& window, const std::string& name) {
    window.enter("export name", name);
    const Json shown = window.wait_until([&](const Json& now) {
      return now["export_command"].get<std::string>().find(name) != std::string::npos;
    });
    window.click("start export");
    return shown["export_command"];
  }
  void expect_bytes_of_command(const std::string& name, const std::string& command) {
    fs::rename(home / name, home / "exported");
    const Outcome outcome = run_to_end({"sh", "-c", command}, {}, "/");
    ASSERT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
    EXPECT_TRUE(contents_of(home / name) == contents_of(home / "exported")) << command;
  }
  /// One that is long enough to be stopped. Returns once it has some frames.
  std::string start_film(WindowDriver& window) {
    window.press("x");
    window.click("Film");
    window.enter("export width", "160");
    window.enter("export height", "90");
    window.enter("export seconds", "12");
    std::string command = export_as(window, "long.mp4");
    EXPECT_TRUE(eventually([&] { return fs::exists(home / "long.mp4.frames/000002.png"); }));
    return command;
  }

  const Strings slow{"--backend=cpu", "--resolution=800x600", "--zoom=40",   "--re=-0.75",
                     "--im=0.1",      "--kernel=plain",       "--samples=1", "--max-iter=300"};
};

TEST_F(WindowExport, APrintHasTheBytesOfItsCommandAndTheFrameShowsIt) {
  WindowDriver window = start({"--backend=cpu", "--resolution=1000x700", "--max-iter=30", "--palette=ember"});
  window.press("plus");
  window.click("export");
  window.choose("export size", "Print, 4:3");
  window.enter("export quality", "1");
  window.enter("export dpi", "300");
  EXPECT_EQ(window.wait_until_still()["resolution"], "624x468");
  const std::string command = export_as(window, "print");
  EXPECT_THAT(command,
              AllOf(HasSubstr("--resolution=4000x3000"), HasSubstr("--dpi=300"), HasSubstr("--samples=1")));
  window.wait_for_notice("Saved");
  EXPECT_EQ(decode_image(contents_of(home / "print.png")).size, (Size{4000, 3000}));
  expect_bytes_of_command("print.png", command);
}

TEST_F(WindowExport, AFilmOfThreeKeyframesHasTheBytesOfItsCommand) {
  SKIP_WITHOUT("ffmpeg");
  WindowDriver window = start({"--backend=cpu", "--resolution=800x600", "--max-iter=40", "--samples=1"});
  for (const char* key : {"k", "plus", "k", "Right", "k", "x"}) window.press(key);
  window.enter("export width", "96");
  window.enter("export height", "64");
  window.enter("export fps", "2");
  const std::string command = export_as(window, "three");
  window.wait_for_notice("Saved");
  int frames = 0;
  for (VideoReader video(home / "three.mp4"); video.next();) ++frames;
  EXPECT_EQ(frames, 21);
  expect_bytes_of_command("three.mp4", command);
}

TEST_F(WindowExport, AShadersUnsavedEditsAreExported) {
  SKIP_WITHOUT("gl");
  write_file(home / "s.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(1, 0, 0, 1); }\n");
  WindowDriver window = start({"s.glsl", "--backend=gl", "--resolution=1200x600"});
  window.press("e");
  window.click("code");
  window.input({"key", "ctrl+a", "type", "--delay", "1",
                "void mainImage(out vec4 c, vec2 p) { c = vec4(0, 0, 1, 1); }"});
  ASSERT_TRUE(eventually([&] { return crop(window.picture(), 50, 200, {1, 1}).pixels[0] == 0xFFFF0000; }));
  window.click("export");
  window.choose("export size", "HD");
  const std::string command = export_as(window, "blue");
  window.wait_for_notice("Saved");
  EXPECT_EQ(decode_image(contents_of(home / "blue.png")).pixels[0], 0xFFFF0000);
  expect_bytes_of_command("blue.png", command);
}

TEST_F(WindowExport, NothingIsReplacedWithoutAsking) {
  write_file(home / "mine.toml", "mine");
  WindowDriver window = start({"--backend=cpu", "--resolution=800x600", "--max-iter=40", "--samples=1"});
  for (const char* answer : {"Keep both", "Replace"}) {
    window.press("x");
    window.click("Preset");
    export_as(window, "mine");
    EXPECT_EQ(contents_of(home / "mine.toml"), "mine");
    window.click(answer);
  }
  EXPECT_THAT(contents_of(home / "mine.toml"), HasSubstr("max_iter = 40"));
  EXPECT_EQ(contents_of(home / "mine.toml"), contents_of(home / "mine-2.toml"));
}

TEST_F(WindowExport, TheDialogFollowsTheExample) {
  WindowDriver window = start({"nbody", "--backend=cpu", "--resolution=1000x700", "--size=64"});
  window.press("x");
  for (const std::string example : {"mandel", "detect", "vecadd", "mandel"}) {
    window.click("example");
    window.click(example);
    window.wait_until([&](const Json& now) {
      return now["export_command"].dump().find(" " + example + " ") != std::string::npos;
    });
  }
  EXPECT_EQ(window.quit(), 0);
}

TEST_F(WindowExport, NumberedPicturesAreReplacedWholeAndWhatAppearsMeanwhileIsKept) {
  write_file(home / "n-9999.png", "of an older film");
  WindowDriver window = start(slow);
  window.press("x");
  window.click("Film");
  window.enter("export width", "160");
  window.enter("export height", "90");
  window.enter("export seconds", "200");
  window.choose("export format", "Numbered PNGs");
  export_as(window, "n-%04d.png");
  window.click("Replace");
  ASSERT_TRUE(eventually([&] { return fs::exists(home / "n-0002.png"); }));
  window.press("x");
  window.click("Picture");
  export_as(window, "later.png");
  window.wait_until([](const Json& now) { return now["waits"].size() > 1; });
  write_file(home / "later.png", "mine");
  window.click("cancel export");
  window.wait_for_notice("has appeared");
  EXPECT_THAT(names_in(home.path()), ElementsAre("config", "later.png", "n.png.toml"));
  EXPECT_EQ(contents_of(home / "later.png"), "mine");
}

TEST_F(WindowExport, CancellingLeavesNoFramesAndNothingToOffer) {
  SKIP_WITHOUT("ffmpeg");
  {
    WindowDriver window = start(slow);
    start_film(window);
    window.wait_until([](const Json& now) { return now["waits"].dump().find(" left") != std::string::npos; });
    window.press("plus");
    EXPECT_NE(window.state()["params"]["zoom"], "40");
    window.click("cancel export");
    window.wait_for_notice("Cancelled");
    EXPECT_THAT(names_in(home.path()), ElementsAre("config", "long.mp4.toml"));
    EXPECT_EQ(window.quit(), 0);
  }
  EXPECT_THAT(names_in(home / "config/hatviz/recovery"), IsEmpty());
}

TEST_F(WindowExport, AnExportThatIsKilledWithItsWindowGoesOnAtTheNextStart) {
  SKIP_WITHOUT("ffmpeg");
  std::string command;
  {
    WindowDriver window = start(slow);
    command = start_film(window);
    window.process().send(SIGKILL);
    window.process().wait();
  }
  ASSERT_TRUE(eventually([&] { return lock_folder(home / "long.mp4.frames", Sharing::exclusive).valid(); }));
  ASSERT_FALSE(fs::exists(home / "long.mp4"));
  fs::create_hard_link(home / "long.mp4.frames/000001.png", home / "kept");
  {
    WindowDriver window = start({"--backend=cpu", "--resolution=800x600", "--samples=1"});
    window.click("Finish it");
    window.wait_until([](const Json& now) { return now["waits"].dump().find(" left") != std::string::npos; });
    EXPECT_EQ(window.quit(), 0);  // which interrupts it again
    EXPECT_TRUE(fs::equivalent(home / "long.mp4.frames/000001.png", home / "kept"));
  }
  WindowDriver window = start({"--backend=cpu", "--resolution=800x600", "--samples=1"});
  window.click("Finish it");
  window.wait_for_notice("Saved");
  EXPECT_FALSE(fs::exists(home / "long.mp4.frames"));
  expect_bytes_of_command("long.mp4", command);
}

TEST_F(WindowExport, AFailureIsReportedAndAPhotosScreenshotHasThePhotosSize) {
  write_picture(home / "photo.png", Image({123, 77}), {{123, 77}});
  WindowDriver window = start({"detect", "photo.png", "--blur", "--backend=cpu", "--resolution=800x600"});
  window.wait_until_still();
  fs::rename(home / "photo.png", home / "gone");
  window.press("s");
  window.wait_for_notice("photo.png");
  fs::rename(home / "gone", home / "photo.png");
  window.press("s");
  EXPECT_EQ(window.quit(), 0);
  const Strings names = names_in(home.path());
  ASSERT_THAT(names, ElementsAre("config", HasSubstr("detect-"), "photo.png"));
  EXPECT_EQ(decode_image(contents_of(home / names[1])).size, (Size{123, 77}));
}

}  // namespace
}  // namespace hatviz::test
