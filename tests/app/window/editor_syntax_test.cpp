// The editor's colours and brackets.
#include <gtest/gtest.h>

#include "app/window/editor/document.hpp"

namespace hatviz::editor {
namespace {

/// A letter for each byte of the line: its style's initial, or a blank if it is plain.
std::string styles_of(std::string_view line, Language language) {
  std::string letters;
  for (const Token& token : lex_line(line, language, false).tokens)
    letters.append(token.span.size(), " ktbfnscd."[static_cast<size_t>(token.style)]);
  return letters;
}

TEST(EditorSyntax, ColoursCudaAndTheDialect) {
  EXPECT_EQ(
      styles_of("KERNEL void f(GLOBAL float4* a) { a[threadIdx.x] = sqrtf(1e-3F); } // \"", Language::cuda),
      /*      */ "kkkkkk tttt f.kkkkkk tttttt.  . .  .bbbbbbbbb. . . bbbbb.nnnnn.. . cccc");
  EXPECT_EQ(styles_of("#include <a.h> /* b */ \"c\\\"//\" 0x1E+2", Language::cuda),
            /*      */ "dddddddd sssss ccccccc sssssss nnnn.n");
}

TEST(EditorSyntax, ColoursGlslAndPtx) {
  EXPECT_EQ(styles_of("out vec3 c = mix(p.step, .5, iTime); float4", Language::glsl),
            /*      */ "kkk tttt   . bbb. .    . nn. bbbbb..       ");
  EXPECT_EQ(styles_of("$L1: @!%p1 ld.global.f32 %f1, [name+4];", Language::ptx),
            /*      */ "fff. bbbbb kkdddddddtttt bbb. .    .n..");
  EXPECT_EQ(language_of_file("a/Roots.CU"), Language::cuda);
  EXPECT_EQ(language_of_file("toy.frag"), Language::glsl);
  EXPECT_EQ(language_of_file("k.ptx"), Language::ptx);
}

TEST(EditorSyntax, ACommentRunsOverLinesUntilItIsClosed) {
  Document document("a\nint\n*/ int");
  EXPECT_EQ(document.syntax().tokens_of(1)[0].style, Style::type);
  document.replace({0, 0}, "/*");
  EXPECT_EQ(document.syntax().tokens_of(1)[0].style, Style::comment);
  EXPECT_EQ(document.syntax().tokens_of(2).back().style, Style::type);
}

TEST(EditorSyntax, MatchesBracketsOutsideCommentsAndStrings) {
  const Document document("{ f(')', (1)); // }\n/* { */ } ]");
  const std::string& text = document.text();
  const auto partner_of = [&](size_t caret) { return document.syntax().brackets_at(caret).value().partner; };
  EXPECT_EQ(partner_of(0), text.rfind('}'));
  EXPECT_EQ(partner_of(text.rfind('}') + 1), 0U);
  EXPECT_EQ(partner_of(text.find('(')), text.find(");"));
  EXPECT_EQ(partner_of(text.size()), std::nullopt);
  EXPECT_FALSE(document.syntax().brackets_at(text.rfind('{')));
}

}  // namespace
}  // namespace hatviz::editor
