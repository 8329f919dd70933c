// Overlays, the kernel pane and the lessons, in the real window.
#include "app/window/inspect/lessons.hpp"
#include "kernels/kernel_edit.hpp"
#include "support/text.hpp"
#include "tests/kit/needs.hpp"
#include "tests/kit/window_driver.hpp"

namespace hatviz::test {
namespace {

class WindowInspect : public WindowTest {
 protected:
  void SetUp() override {
    WindowTest::SetUp();
    SKIP_WITHOUT("emu");
    SKIP_WITHOUT("nvrtc");
  }
  static std::string wait_for_part(WindowDriver& window, const std::string& fact, const std::string& part) {
    return window.wait_until(
        [&](const Json& now) { return now.value(fact, "").find(part) != std::string::npos; })[fact];
  }
  static void go_to_line(WindowDriver& window, int line) {
    window.click("source: 2DTILING");
    window.input({"key", "ctrl+g", "type", std::to_string(line) + "\r"});
    window.wait_for("/editor_line", line);
  }
  WindowDriver start_tiling() {
    return start(
        {"matmul", "--window", "--backend=emu", "--kernel=2DTILING", "--size=48", "--resolution=1280x800"});
  }
};

TEST_F(WindowInspect, DeletingABarrierMarksTheRaceAndRevertMendsIt) {
  WindowDriver window = start_tiling();
  window.click("Edit");
  go_to_line(window, 20);
  window.input({"key", "shift+End", "Delete"});
  window.wait_for("/edit", "failed");
  EXPECT_THAT(wait_for_part(window, "edit_error", "race"), ::testing::StartsWith("22: "));
  EXPECT_THAT(contents_of(home / "config/hatviz/kernel-edits/matmul/tiled.cu"),
              Not(HasSubstr("the tiles are whole")));
  window.click("Revert");
  EXPECT_EQ(window.wait_for("/edit", "")["edit_error"], "");
  EXPECT_EQ(window.quit(), 0);
  EXPECT_FALSE(fs::exists(home / "config/hatviz/kernel-edits/matmul/tiled.cu"));
}

TEST_F(WindowInspect, AnEndlessEditIsStoppedAtItsLineAndAWrongOneIsShownComparedAndSaved) {
  WindowDriver window = start_tiling();
  window.wait_until_still();
  window.click("Edit");
  go_to_line(window, 16);
  window.input({"key", "End", "type", " for (volatile int i = 1; i;);"});
  EXPECT_THAT(wait_for_part(window, "edit_error", ": "), ::testing::StartsWith("16: "));
  window.click("Revert");
  window.wait_for("/edit", "");
  window.wait_until_still();
  window.click("Compare");
  window.click("Pin this result");
  window.click("Pin this instead");
  wait_for_part(window, "comparison", "are the same");
  window.click("Source");
  go_to_line(window, 16);
  window.input({"key", "End", "type", " sum = x;"});
  window.wait_for("/edit", "wrong");
  wait_for_part(window, "comparison", "of pixels differ");
  window.click("Save");
  window.wait_for_notice("Saved");
  EXPECT_THAT(contents_of(home / "tiled.cu"), HasSubstr("float sum = 0; sum = x;"));
}

TEST_F(WindowInspect, AnEditIsTriedAgainBeforeItMeetsAnotherSize) {
  WindowDriver window = start_tiling();
  window.click("Edit");
  go_to_line(window, 16);
  window.input({"key", "End", "type", " if (shape.k % 16) c[1 << 24] = 0;"});
  window.wait_for("/edit", "right");
  window.enter("size", "50");
  window.wait_for("/edit", "failed");
  EXPECT_THAT(wait_for_part(window, "edit_error", "16: "), Not(HasSubstr("restarts")));
  window.wait_until_still();
  EXPECT_EQ(window.state()["failure"], "");
}

TEST_F(WindowInspect, ALessonsEditJoinsTheUsersAndIsTakenBackAlone) {
  const fs::path draft = home / "config/hatviz/kernel-edits/matmul/plain.cu";
  const std::string mine = "// mine\n" + std::string(find_kernel_source("matmul_2d").value().text);
  make_folder(draft.parent_path());
  write_file(draft, mine);
  WindowDriver window = start_tiling();
  const auto open = [&](const std::string& title) {
    window.press("g");
    window.input({"type", title});
    window.click("lesson card: " + title);
  };
  open("Coalescing");
  for (const char* button : {"Next", "Next", "Try it"}) {
    window.wait_until_still();
    window.click(button);
  }
  EXPECT_TRUE(eventually([&] { return contents_of(draft) != mine; }));
  EXPECT_THAT(contents_of(draft), ::testing::StartsWith("// mine"));
  open("Threads and blocks");
  EXPECT_TRUE(eventually([&] { return contents_of(draft) == mine; }));
}

TEST_F(WindowInspect, PointingNamesAThreadAndALineShowsItsLanesAndItsPtx) {
  WindowDriver window = start_tiling();
  window.click("Not now");
  window.choose("overlay", "blocks");
  wait_for_part(window, "overlay_method", "9 blocks of matmul_tiling");
  const Tile picture = window.area_of("picture");
  window.wait_until_still();
  window.point_at(picture.x + picture.size.width / 2, picture.y + 40);
  wait_for_part(window, "focus", "blockIdx [1,0,0]");
  EXPECT_EQ(window.state()["focus_lights"], "6 512 0");
  go_to_line(window, 22);
  window.wait_until(
      [](const Json& now) { return now["widgets"].dump().find("lanes: ") != std::string::npos; });
  window.click("PTX");
  EXPECT_THAT(wait_for_part(window, "ptx", "ld.shared"), HasSubstr("fma.rn.f32"));
}

class WindowLesson : public WindowInspect, public ::testing::WithParamInterface<size_t> {};

TEST_P(WindowLesson, IsWalkedToItsEdit) {
  ASSERT_EQ(lessons().size(), 6U);
  const Lesson& lesson = lessons()[GetParam()];
  EXPECT_FALSE(lesson.thumbnail.empty());
  WindowDriver window = start({"--backend=cpu", "--samples=1", "--resolution=1100x520"});
  window.press("g");
  window.input({"type", lesson.title});
  window.click("lesson card: " + lesson.title);
  for (size_t index = 0; index < lesson.steps.size(); ++index) {
    const LessonStep& step = lesson.steps[index];
    SCOPED_TRACE(step.text);
    window.wait_for("/lesson_step", index + 1);
    const KernelCode& code = step.example->find_kernel(step.kernel)->code;
    wait_for_part(window, "overlay_method", "blocks of " + std::string(code.function));
    const Json shown = window.wait_until_still();
    EXPECT_EQ(shown["overlay"], name_of(step.overlay));
    const std::string& sought = step.find.empty() ? step.line : step.find;
    EXPECT_THAT(std::string(lines_of(source_of(code).text).at(shown["editor_line"].get<size_t>() - 1)),
                HasSubstr(std::string(trim(sought.substr(0, sought.find('\n'))))));
    window.click(step.find.empty() ? "Next" : "Try it");
  }
  const Json tried = window.wait_until(
      [](const Json& now) { return !now.value("edit", "").empty() && now["edit"] != "trying"; });
  EXPECT_EQ(tried["edit"], GetParam() == 0 ? "wrong" : "right") << tried["edit_error"];
  window.click("end lesson");
  window.wait_for("/edit", "");
}

INSTANTIATE_TEST_SUITE_P(Each, WindowLesson, ::testing::Range<size_t>(0, 6));

}  // namespace
}  // namespace hatviz::test
