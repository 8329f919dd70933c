// What the real window keeps and opens: state, bookmarks, screenshots and the clipboard.
#include "app/documents/saved_view.hpp"
#include "support/text.hpp"
#include "tests/kit/window_driver.hpp"

namespace hatviz::test {
namespace {

using WindowFiles = WindowTest;

TEST_F(WindowFiles, SizeAndViewAreRememberedButNotByHeadless) {
  Scene left;
  {
    WindowDriver window = start({"--backend=cpu", "--resolution=500x400", "--palette=ink"});
    window.press("plus");
    window.resize({520, 380});
    left = window.scene();
    window.process().send(SIGTERM);
    EXPECT_EQ(window.process().wait(), 128 + SIGTERM);
  }
  WindowDriver window = start({"--backend=cpu"});
  EXPECT_EQ(window.scene(), left);
  EXPECT_THAT(window.process().err(), IsEmpty());
  run_to_end(hatviz_command({"--headless", "--size=8"}), {{"XDG_CONFIG_HOME", home / "config"}}, home.path());
  EXPECT_EQ(load_view(home / "mandel.png").params, mandel_scene({}).params);
}

TEST_F(WindowFiles, AStateThatCrashedIsNotRestored) {
  {
    WindowDriver window = start({"--backend=cpu", "--resolution=500x400", "--zoom=77"});
    ASSERT_TRUE(eventually([&] { return fs::exists(home / "config/hatviz/state.json"); }));
    window.process().send(SIGKILL);
    window.process().wait();
  }
  WindowDriver window = start({"--backend=cpu", "--resolution=500x400"});
  EXPECT_EQ(window.wait_for_notice("did not end cleanly")["params"]["zoom"], "1.55");
  EXPECT_THAT(contents_of(home / "config/hatviz/state.crashed.json"), HasSubstr("\"77\""));
}

TEST_F(WindowFiles, LosingTheDisplayIsNoCrash) {
  WindowDriver window = start({"--backend=cpu", "--resolution=500x400"});
  window.wait_until_still();
  display->stop();
  EXPECT_EQ(window.process().wait(), 3);
  EXPECT_THAT(names_in(home / "config/hatviz/running"), IsEmpty());
}

TEST_F(WindowFiles, TwoWindowsLoseNoBookmarkOrScreenshot) {
  WindowDriver first = start({"--backend=cpu", "--resolution=600x500", "--zoom=2", "--samples=1"});
  display->xdotool({"windowmove", first.id(), "0", "0"});
  WindowDriver second = start({"--backend=cpu", "--resolution=600x500", "--zoom=3", "--samples=1"});
  display->xdotool({"windowmove", second.id(), "700", "0"});
  for (WindowDriver* window : {&first, &second, &first, &second}) {
    display->xdotool({"windowfocus", "--sync", window->id()});
    window->wait_until_still();
    window->input({"key", "s", "b"});
  }
  second.click("bookmarks");
  second.enter("bookmark name", "50%s ##off");
  second.press("Escape");
  display->xdotool({"windowfocus", "--sync", first.id()});
  first.click("bookmarks");
  first.click("bookmark: 50%s ##off");
  EXPECT_EQ(first.state()["params"]["zoom"], "3");
  EXPECT_EQ(first.quit(), 0);
  EXPECT_EQ(second.quit(), 0);

  EXPECT_EQ(names_in(home / "config/hatviz/bookmarks").size(), 3U);
  Strings zooms;
  for (const std::string& name : names_in(home.path())) {
    if (name == "config") continue;
    const SavedView view = load_view(home / name);
    EXPECT_EQ(share_unlike(decode_image(contents_of(home / name)), render({view.params, {324, 432}})), 0);
    zooms.push_back(view.params.get<std::string>("zoom"));
  }
  EXPECT_THAT(zooms, ::testing::UnorderedElementsAre("2", "2", "3", "3"));
}

TEST_F(WindowFiles, FilesOpenFromADropAndFromTheDialog) {
  make_folder(home / "my views");
  const auto save = [&](const std::string& name, const std::string& zoom) {
    write_file(home / name, to_text(SavedView{&mandel_info(), mandel_scene({}, {{"zoom", zoom}}).params}));
  };
  save("my views/100% é.json", "4");
  save("my views/b.JSON", "5");
  write_file(home / "notes.txt", "not a view");
  WindowDriver window = start({"--backend=cpu", "--resolution=800x600", "--samples=1"});
  display->drop_file(std::stoul(window.id()), home / "my views/100% é.json");
  window.wait_for("/params/zoom", "4");
  display->drop_file(std::stoul(window.id()), home / "notes.txt");
  EXPECT_EQ(window.wait_for_notice("notes.txt")["params"]["zoom"], "4");

  window.press("ctrl+o");
  window.click("file: my views");
  window.click("file: b.JSON");
  window.wait_for("/params/zoom", "5");

  window.press("ctrl+o");
  window.input({"type", "frames"});  // which are keys of the window's, but not here
  window.press("Return");
  EXPECT_EQ(window.state()["params"]["zoom"], "5");
  save("my views/c.json", "6");
  window.input({"type", "c.json"});
  window.press("Return");
  window.wait_for("/params/zoom", "6");
}

TEST_F(WindowFiles, TheCopiedCommandRendersWhatIsShown) {
  SKIP_WITHOUT("xclip");
  WindowDriver window = start({"--backend=cpu", "--resolution=300x180", "--palette=orchid"});
  window.point_at(100, 60);
  window.input({"click", "4", "click", "4", "key", "ctrl+c"});
  const std::string command =
      run_to_end({"xclip", "-o", "-selection", "clipboard"}, {{"DISPLAY", display->name()}}).out;
  ASSERT_EQ(run_to_end({"sh", "-c", command + " --backend=cpu"}, {}, home.path()).status, 0) << command;
  window.wait_until_still();
  EXPECT_EQ(share_unlike(decode_image(contents_of(home / "mandel.png")), window.pixels()), 0);
}

}  // namespace
}  // namespace hatviz::test
