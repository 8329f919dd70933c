// How typed letters find names, and how the palette orders what they find.
#include <gmock/gmock.h>

#include <algorithm>

#include "app/core/catalogue.hpp"
#include "app/window/finding/commands.hpp"

namespace hatviz::test {
namespace {

using finding::fuzzy_match;
using ::testing::ElementsAre;

std::vector<std::string> ranked(std::string_view query, std::vector<std::string> names) {
  std::erase_if(names, [&](const std::string& name) { return !fuzzy_match(query, name); });
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return fuzzy_match(query, name)->score; });
  return names;
}

TEST(FindingFuzzy, AWholeNameBeatsAWordWhichBeatsAPrefixAndAPart) {
  EXPECT_THAT(ranked("set", {"Offset", "Settings", "The whole set", "Set", "Palette"}),
              ElementsAre("Set", "The whole set", "Settings", "Offset"));
}

TEST(FindingFuzzy, ARunBeatsInitialsWhichBeatScatteredLetters) {
  EXPECT_THAT(ranked("sv", {"Save", "Seahorse valley", "SVD", "Canvas view"}),
              ElementsAre("SVD", "Seahorse valley", "Save"));
}

TEST(FindingFuzzy, WordsComeInAnyOrderAndCaseAndAllMustFit) {
  EXPECT_TRUE(fuzzy_match("  VALLEY  sea ", "Seahorse valley"));
  EXPECT_FALSE(fuzzy_match("valley elephant", "Seahorse valley"));
  EXPECT_EQ(fuzzy_match("", "Anything")->score, 0);
  EXPECT_FALSE(fuzzy_match("a", ""));
}

TEST(FindingFuzzy, LettersDoNotLandInTheMiddleOfLaterWords) {
  EXPECT_TRUE(fuzzy_match("plt", "Palette"));
  EXPECT_TRUE(fuzzy_match("seaval", "Seahorse valley"));
  EXPECT_FALSE(fuzzy_match("shod", "Show or hide the code"));
  EXPECT_FALSE(fuzzy_match("sly", "Seahorse valley"));
}

TEST(FindingFuzzy, TheContextCountsLessAndOnlyAtItsWordsStarts) {
  EXPECT_LT(fuzzy_match("kernel", "tiled", "Kernel matmul")->score,
            fuzzy_match("kernel", "Copy a kernel")->score);
  EXPECT_FALSE(fuzzy_match("mul", "tiled", "Kernel matmul"));
}

TEST(FindingFuzzy, ItGivesTheBestLettersAndNotTheFirst) {
  EXPECT_THAT(fuzzy_match("scr", "Save a screenshot")->letters, ElementsAre(7, 8, 9));
  EXPECT_THAT(fuzzy_match("é", "Café")->letters, ElementsAre(3, 4));
  EXPECT_FALSE(fuzzy_match(std::string(5000, 'a'), std::string(5000, 'a')));
}

class FindingCommands : public ::testing::Test {
 protected:
  std::vector<std::string> titles(std::string_view query) {
    std::vector<std::string> found;
    for (const auto& each : finding::find_commands(query, commands, session))
      found.push_back(each.command.title);
    return found;
  }

  Notices notices{[] {}};
  Session session{*find_example("mandel"), {}, 0, notices};
  std::vector<finding::PaletteCommand> commands{
      {.kind = "Parameter", .title = "Zoom", .detail = "elsewhere", .is_elsewhere = true},
      {.kind = "Action", .title = "Zoom in"},
      {.kind = "Parameter", .title = "Zoom"},
      {.kind = "Place", .title = "A spiral galaxy", .other_words = "nbody"},
      {.kind = "Example", .title = "Gravity", .name = "nbody"}};
};

TEST_F(FindingCommands, WhatIsOnShowAndWhatHasThatFlagComeFirst) {
  EXPECT_FALSE(finding::find_commands("zoom", commands, session).front().command.is_elsewhere);
  EXPECT_THAT(titles("nbody"), ElementsAre("Gravity", "A spiral galaxy"));
}

TEST_F(FindingCommands, ANameAndAValueSetIt) {
  for (const char* query : {"zoom 1e10", "Zoom=1e10", " zoom = 1e10 "}) {
    session.reset();
    finding::find_commands(query, commands, session).at(0).command.run();
    EXPECT_EQ(session.params().number("zoom"), 1e10) << query;
  }
  EXPECT_EQ(titles("palette glac").at(0), "Set Palette to glacier");
  EXPECT_EQ(finding::find_commands("preset plum", commands, session).at(0).command.example,
            find_example("nbody"));
}

TEST_F(FindingCommands, AValueThatIsRefusedComesLastAndSaysWhy) {
  EXPECT_THAT(titles("zoom in"), ElementsAre("Zoom in", "Set Zoom to in"));
  const Params before = session.params();
  const finding::PaletteCommand refused =
      finding::find_commands("palette zzz", commands, session).at(0).command;
  EXPECT_THAT(refused.detail, ::testing::HasSubstr("glacier"));
  refused.run();
  EXPECT_EQ(session.params(), before);
  EXPECT_EQ(notices.current().size(), 1U);
}

}  // namespace
}  // namespace hatviz::test
