// The editor's widget in an OpenGL context without a window: what it draws, and how much.
#include <GLFW/glfw3.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>

#include "app/window/editor/text_editor.hpp"
#include "interop/gl/egl_context.hpp"

namespace hatviz::editor {
namespace {

std::string numbered_lines(int count) {
  std::string text;
  for (int i = 0; i < count; ++i)
    text += fmt::format(
        "  sum += tile_a[y][{}] * sqrtf(tile_b[i][x]);  // and a comment that is long enough to wrap\n", i);
  return text;
}

class EditorDrawing : public ::testing::Test {
 protected:
  /// Returns whether it looks different from the frame before.
  bool frame(TextEditor& editor, std::vector<Keystroke> keystrokes = {}) {
    gui.begin_frame(size, 1);
    gui.keystrokes = std::move(keystrokes);
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
    ImGui::Begin("pane", nullptr, ImGuiWindowFlags_NoDecoration);
    editor.draw(gui, "code", annotations);
    editor.draw_tools(gui);
    ImGui::End();
    return gui.end_frame();
  }
  int vertices_of(TextEditor& editor) {
    for (int i = 0; i < 3; ++i) frame(editor);
    return ImGui::GetDrawData()->TotalVtxCount;
  }

  gl::EglContext context;
  Gui gui;
  Size size{640, 900};
  std::map<std::string, double> remembered;
  Annotations annotations;
};

TEST_F(EditorDrawing, AsksOnlyForTheMarginOfLinesInView) {
  TextEditor editor(remembered, numbered_lines(5000), Language::cuda, Access::read_only);
  editor.go_to_line(3000, Reveal::top);
  const int without_margin = vertices_of(editor);
  std::set<int> asked;
  annotations.margin_columns = 4;
  annotations.margin = [&](int line) {
    asked.insert(line);
    return MarginNote{"1234", 0.5};
  };
  EXPECT_NE(vertices_of(editor), without_margin);
  EXPECT_EQ(editor.caret_line(), 3000);
  EXPECT_EQ(*asked.begin(), 3000);
  EXPECT_LT(asked.size(), 60U);
}

TEST_F(EditorDrawing, ALongTextDrawsNoMoreThanAShortOneAndThenRests) {
  TextEditor short_one(remembered, numbered_lines(1000), Language::cuda, Access::editable);
  TextEditor long_one(remembered, numbered_lines(9000), Language::cuda, Access::editable);
  EXPECT_EQ(vertices_of(short_one), vertices_of(long_one));
  long_one.take_keyboard();
  vertices_of(long_one);
  EXPECT_TRUE(frame(long_one, {{kTyped + 'x'}}));
  EXPECT_FALSE(frame(long_one));
  EXPECT_TRUE(std::isinf(gui.wake_ms()));
}

TEST_F(EditorDrawing, ZoomingMakesALargerFontAndKeepsTheTopLine) {
  TextEditor editor(remembered, numbered_lines(500), Language::cuda, Access::editable);
  editor.go_to_line(200, Reveal::top);
  vertices_of(editor);
  const float letter = gui.fonts().editor->CalcTextSizeA(16, FLT_MAX, 0, "m").x;
  frame(editor, std::vector<Keystroke>(5, {'=', true}));
  vertices_of(editor);
  gui.begin_frame(size, 1);
  {
    const WithFont zoomed(gui.fonts().editor);
    EXPECT_NEAR(ImGui::CalcTextSize("m").x, 2 * letter, 1.5);
  }
  gui.end_frame();
  std::map<std::string, Value> facts;
  editor.probe(facts);
  EXPECT_EQ(std::get<int64_t>(facts["editor_top_line"]), 200);
}

TEST_F(EditorDrawing, AnErrorPastTheEndShowsInAWindowOfAnySize) {
  TextEditor editor(remembered, "one line", Language::glsl, Access::editable);
  const int without_error = vertices_of(editor);
  annotations.errors = {{99, "%s is not\ndeclared"}};
  EXPECT_GT(vertices_of(editor), without_error + 4 * 15);
  frame(editor, {{'H', true}});
  for (const int side : {200, 60, 30, 1}) {
    size = {side, side};
    frame(editor, {{GLFW_KEY_PAGE_DOWN}});
  }
  EXPECT_EQ(editor.text(), "one line");
}

}  // namespace
}  // namespace hatviz::editor
