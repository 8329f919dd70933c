// The editor without a window: its text, keys, history, search and rows.
#include <GLFW/glfw3.h>
#include <gmock/gmock.h>

#include <random>

#include "app/window/editor/keys.hpp"
#include "app/window/editor/preferences.hpp"
#include "app/window/editor/search.hpp"

namespace hatviz::editor {
namespace {

constexpr Keystroke kEnter{GLFW_KEY_ENTER};
constexpr Keystroke kTab{GLFW_KEY_TAB};
constexpr Keystroke kShiftTab{GLFW_KEY_TAB, false, true};
constexpr Keystroke kBackspace{GLFW_KEY_BACKSPACE};
constexpr Keystroke kDown{GLFW_KEY_DOWN};
constexpr Keystroke kUndo{'Z', true};
constexpr Keystroke kComment{'/', true};

/// A document whose texts have | for the caret, and ^ for the other end of a selection.
class Typist {
 public:
  explicit Typist(const std::string& marked, Access access = Access::editable)
      : document(without(without(marked, '^'), '|'), Language::cuda, access) {
    const size_t caret = without(marked, '^').find('|');
    const size_t anchor = without(marked, '|').find('^');
    document.select({anchor != std::string::npos ? anchor : caret, caret});
  }

  std::string press(const Keystroke& keystroke) {
    press_key(document, keystroke,
              {[this] { return clipboard; }, [this](const std::string& text) { clipboard = text; }}, 3);
    return marked();
  }
  std::string type(std::string_view text) {
    for (size_t at = 0; at < text.size(); at = next_character(text, at))
      press(text[at] == '\n' ? kEnter : Keystroke{kTyped + static_cast<int>(character_at(text, at).code)});
    return marked();
  }
  std::string marked() const {
    const auto [anchor, caret] = document.selection();
    std::string text = std::string(document.text()).insert(caret, "|");
    return anchor == caret ? text : text.insert(anchor + (anchor > caret ? 1 : 0), "^");
  }

  Document document;
  std::string clipboard;

 private:
  static std::string without(std::string text, char mark) {
    std::erase(text, mark);
    return text;
  }
};

/// All that the document keeps up to date must equal what a new one works out.
void expect_like_new(const Document& document, size_t columns) {
  Document fresh(document.text());
  fresh.arrange({columns});
  ASSERT_EQ(document.buffer().line_count(),
            1 + static_cast<size_t>(std::ranges::count(document.text(), '\n')));
  for (size_t line = 0; line < fresh.buffer().line_count(); ++line) {
    ASSERT_EQ(document.buffer().span_of(line), fresh.buffer().span_of(line));
    ASSERT_EQ(document.rows().first_row_of(line + 1), fresh.rows().first_row_of(line + 1));
    ASSERT_TRUE(std::ranges::equal(document.syntax().tokens_of(line), fresh.syntax().tokens_of(line), {},
                                   &Token::style, &Token::style));
  }
  ASSERT_LE(document.selection().span().end, document.text().size());
}

constexpr std::array kPieces{"word", " ", "\n", "\n\n", "\t", "/*", "*/",   "//",
                             "{",    "}", "(",  ")",    "\"", "π",  "\xE9", "x = 1; "};

TEST(EditorModel, RandomEditsMatchAPlainStringAndUndoToTheStart) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<std::string> versions{"int main() {\n}\n"};
    Document document(versions[0]);
    for (int step = 0; step < 200; ++step) {
      std::string model = versions.back();
      const size_t begin = random() % (model.size() + 1);
      const size_t size = std::min<size_t>(random() % 8, model.size() - begin);
      std::string inserted;
      for (size_t n = random() % 4; n > 0; --n) inserted += kPieces[random() % kPieces.size()];
      const size_t columns = random() % 3 * 7;
      document.arrange({columns});
      model.replace(begin, size, inserted);
      step % 5 == 0 ? document.set_text(model) : document.replace({begin, begin + size}, inserted);
      ASSERT_EQ(document.text(), model);
      ASSERT_NO_FATAL_FAILURE(expect_like_new(document, columns));
      if (model != versions.back()) versions.push_back(model);
    }
    for (size_t i = versions.size(); i-- > 0; document.undo()) ASSERT_EQ(document.text(), versions[i]);
    for (size_t i = 0; i < versions.size(); ++i, document.redo()) ASSERT_EQ(document.text(), versions[i]);
  }
}

TEST(EditorModel, RandomKeysCanAllBeUndoneAndRedone) {
  constexpr std::array<int, 17> kKeys{GLFW_KEY_LEFT,
                                      GLFW_KEY_RIGHT,
                                      GLFW_KEY_UP,
                                      GLFW_KEY_DOWN,
                                      GLFW_KEY_HOME,
                                      GLFW_KEY_END,
                                      GLFW_KEY_PAGE_UP,
                                      GLFW_KEY_PAGE_DOWN,
                                      GLFW_KEY_ENTER,
                                      GLFW_KEY_TAB,
                                      GLFW_KEY_BACKSPACE,
                                      GLFW_KEY_DELETE,
                                      'C',
                                      'X',
                                      'V',
                                      'Z',
                                      '/'};
  for (unsigned seed = 1; seed <= 10; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Typist typist("void f() {\n  g(|);\n}\n");
    const std::string start = typist.document.text();
    typist.document.arrange({12});
    for (int step = 0; step < 600; ++step) {
      if (random() % 3 == 0) typist.type(kPieces[random() % kPieces.size()]);
      typist.press({kKeys[random() % kKeys.size()], random() % 3 == 0, random() % 3 == 0});
      ASSERT_LE(typist.document.selection().span().end, typist.document.text().size());
    }
    typist.type("end");
    ASSERT_NO_FATAL_FAILURE(expect_like_new(typist.document, 12));
    const std::string end = typist.document.text();
    for (int i = 0; i < 3000; ++i) typist.document.undo();
    EXPECT_EQ(typist.document.text(), start);
    for (int i = 0; i < 3000; ++i) typist.document.redo();
    EXPECT_EQ(typist.document.text(), end);
  }
}

TEST(EditorModel, UndoTakesBackAWordAtATime) {
  Typist typist("|");
  typist.type("float x = sin(t);");
  EXPECT_EQ(typist.press(kUndo), "float x = sin(|");
  EXPECT_EQ(typist.press(kUndo), "float x = |");
  EXPECT_EQ(typist.press({'Z', true, true}), "float x = sin(|");
  for (int i = 0; i < 6; ++i) typist.press(kBackspace);
  EXPECT_EQ(typist.press(kUndo), "float x = |");
  EXPECT_EQ(typist.press(kUndo), "float x = sin(|");

  Typist over("a ^bcd| e");
  over.type("xy");
  EXPECT_EQ(over.press(kUndo), "a ^bcd| e");
}

TEST(EditorModel, TheHistoryForgetsItsOldestEdits) {
  History history(2500);
  for (const char letter : {'a', 'b', 'c'})
    history.record({0, "", std::string(1000, letter), {}, {}}, EditKind::other);
  EXPECT_EQ(history.undo()->inserted[0], 'c');
  EXPECT_EQ(history.undo()->inserted[0], 'b');
  EXPECT_EQ(history.undo(), nullptr);
}

TEST(EditorModel, IndentsAsTheTextDoes) {
  EXPECT_EQ(Typist("|").type("void f() {\nif (a) {  // why {\ng();\n\n}\n}"),
            "void f() {\n  if (a) {  // why {\n    g();\n\n  }\n}|");
  EXPECT_EQ(Typist("f {\n\tg {|}\n}").press(kEnter), "f {\n\tg {\n\t\t|\n\t}\n}");
  EXPECT_EQ(Typist("f {\n    a; | b;").press(kEnter), "f {\n    a;\n    |b;");
  EXPECT_EQ(Typist("f {\n|  a;").press(kEnter), "f {\n\n|  a;");
  EXPECT_EQ(Typist("void f(int a,\n       int b) {|").type("\ng();\n}"),
            "void f(int a,\n       int b) {\n  g();\n}|");
  EXPECT_EQ(Typist("f {\n    a;\n        |").press(kBackspace), "f {\n    a;\n    |");
}

TEST(EditorModel, TabIndentsASelectionAndNeverDeletesIt) {
  Typist typist("^a\n\n b\n|c");
  EXPECT_EQ(typist.press(kTab), "^  a\n\n   b\n|c");
  EXPECT_EQ(typist.press(kShiftTab), "^a\n\n b\n|c");
  EXPECT_EQ(typist.press(kShiftTab), "^a\n\nb\n|c");
  EXPECT_EQ(Typist("a |b^ c").press(kTab), "  a |b^ c");
  EXPECT_EQ(Typist("a|b").press(kTab), "a |b");
  EXPECT_EQ(Typist("\t\ta|").press(kShiftTab), "\ta|");
}

TEST(EditorModel, CommentsLinesInAndOut) {
  Typist typist("^  a\n\n    // b|\nc");
  EXPECT_EQ(typist.press(kComment), "^  // a\n\n  //   // b|\nc");
  EXPECT_EQ(typist.press(kComment), "^  a\n\n    // b|\nc");
  EXPECT_EQ(Typist("//a|").press(kComment), "a|");
  EXPECT_EQ(Typist("  |").press(kComment), "  // |");
}

TEST(EditorModel, MovesByCharactersWordsAndRows) {
  Typist typist("  |tile_a[π] += 1;\nb\n0123456789");
  EXPECT_EQ(typist.press({GLFW_KEY_RIGHT, true, true}), "  ^tile_a|[π] += 1;\nb\n0123456789");
  EXPECT_EQ(typist.press(kDown), "  tile_a[π] += 1;\nb|\n0123456789");
  EXPECT_EQ(typist.press(kDown), "  tile_a[π] += 1;\nb\n01234567|89");
  EXPECT_EQ(Typist("  a|").press({GLFW_KEY_HOME}), "  |a");
  EXPECT_EQ(Typist("  |a").press({GLFW_KEY_HOME}), "|  a");
  EXPECT_EQ(Typist("|1\n2\n3\n4\n5").press({GLFW_KEY_PAGE_DOWN}), "1\n2\n3\n|4\n5");
  EXPECT_EQ(Typist("one two |").press({GLFW_KEY_BACKSPACE, true}), "one |");
  EXPECT_EQ(Typist("a😀|").press(kBackspace), "a|");
  EXPECT_EQ(Typist("caf\xE9|").press(kBackspace), "caf|");
  EXPECT_EQ(Typist("|").type("é√😀"), "é√😀|");
}

TEST(EditorModel, CutsTheSelectionOrTheLineAndPastesPlainLineEnds) {
  Typist typist("a\nb|\nc");
  EXPECT_EQ(typist.press({'X', true}), "a\n|c");
  EXPECT_EQ(typist.clipboard, "b\n");
  typist.clipboard = "\tx\r\ny";
  EXPECT_EQ(typist.press({'V', true}), "a\n\tx\ny|c");
}

TEST(EditorModel, AReadOnlyTextIsCopiedButNeverChanged) {
  Typist typist("^a| b", Access::read_only);
  for (const Keystroke& key :
       {kEnter, kTab, kBackspace, kComment, {'X', true}, {'V', true}, {kTyped + 'q'}, kUndo})
    EXPECT_EQ(typist.press(key), "^a| b");
  EXPECT_EQ(typist.clipboard, "a");
  typist.document.set_text("c");
  EXPECT_EQ(typist.press(kUndo), "|c");
}

TEST(EditorModel, AChangeFromElsewhereKeepsTheCaretAndCanBeUndone) {
  Typist typist("a\nb|c");
  typist.document.set_text("new\na\nbc");
  EXPECT_EQ(typist.marked(), "new\na\nb|c");
  EXPECT_EQ(typist.press(kUndo), "a\nb|c");
}

TEST(EditorModel, FindsAndReplaces) {
  Typist typist("sum |Sum sum");
  Search search(typist.document);
  search.look_for("sum", false);
  EXPECT_EQ(typist.marked(), "sum ^Sum| sum");
  EXPECT_EQ(search.current(), 1U);
  search.look_for("sum", true);
  EXPECT_EQ(typist.marked(), "sum Sum ^sum|");
  search.select_next();
  EXPECT_EQ(typist.marked(), "^sum| Sum sum");
  search.select_previous();
  search.replace("sums");
  EXPECT_EQ(typist.marked(), "^sum| Sum sums");
  search.look_for("SUM", false);
  search.select_next();
  EXPECT_EQ(search.replace_all("a_sum"), 3U);
  EXPECT_EQ(typist.marked(), "a_sum |a_sum a_sums");
  EXPECT_EQ(typist.press(kUndo), "sum ^Sum| sums");
  search.look_for("", false);
  search.select_previous();
  EXPECT_EQ(search.replace_all("x"), 0U);
}

TEST(EditorModel, WrapsBetweenWordsWithAHangingIndent) {
  const std::string line = "  total += tile[y] * other[x];";
  std::vector<std::string> rows;
  for (const LinePart& part : wrap_line(line, 20))
    rows.push_back(std::string(part.column, ' ') + line.substr(part.span.begin, part.span.size()));
  EXPECT_THAT(rows, ::testing::ElementsAre("  total += tile[y] * ", "      other[x];"));
}

TEST(EditorModel, CanWrapCommentsAndKeepCodeWhole) {
  Document document("// one two three four\nvoid f(int one, int two);");
  document.arrange({.columns = 14, .keeps_code_whole = true});
  EXPECT_EQ(document.rows().cell_of(document.text().find("three")), (Cell{1, 3}));
  EXPECT_EQ(document.rows().row_count(), 3U);
  EXPECT_EQ(document.rows().widest_whole_line(), 25U);
}

TEST(EditorModel, EveryPlaceHasACellInViewThatLeadsBackToIt) {
  Document document("\tif (α < β)\treturn averyveryverylongname;\n\n              x");
  for (size_t columns = 4; columns < 50; ++columns) {
    document.arrange({columns}, {{0, 2}});
    for (size_t at = 0; at < document.text().size(); at = next_character(document.text(), at)) {
      const Cell cell = document.rows().cell_of(at);
      ASSERT_LE(cell.column, columns + 1);
      ASSERT_EQ(document.rows().offset_at(cell), at) << columns;
    }
  }
}

TEST(EditorModel, TheCaretStepsOverAnErrorsMessage) {
  Typist typist("a|b\ncd");
  typist.document.arrange({}, {{0, 3}});
  EXPECT_EQ(typist.press(kDown), "ab\nc|d");
  EXPECT_EQ(typist.press({GLFW_KEY_UP}), "a|b\ncd");
}

TEST(EditorModel, PreferencesSurviveAnyStoredNumber) {
  std::map<std::string, double> remembered{{"editor_zoom_percent", 1e99}};
  Preferences preferences(remembered);
  EXPECT_EQ(preferences.zoom_percent(), 300);
  preferences.zoom_by(-100);
  EXPECT_EQ(Preferences(remembered).zoom_percent(), 75);
  preferences.toggle_wrapping(Access::read_only);
  EXPECT_TRUE(preferences.wraps(Access::read_only));
  EXPECT_TRUE(preferences.wraps(Access::editable));
}

}  // namespace
}  // namespace hatviz::editor
