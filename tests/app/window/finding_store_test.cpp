// What the gallery keeps on disk: recent files and thumbnails.
#include "app/core/catalogue.hpp"
#include "app/documents/recent_files.hpp"
#include "app/documents/thumbnail_store.hpp"
#include "support/media/read_picture.hpp"
#include "tests/kit/files.hpp"

namespace hatviz::test {
namespace {

std::vector<std::string> recent_paths(const RecentFolder& recent) {
  std::vector<std::string> paths;
  for (const RecentFile& file : recent.list()) paths.push_back(file.path.string());
  return paths;
}

/// Red on the left, and blue on the right.
Image two_halves(Size size) {
  Image image(size);
  for (size_t i = 0; i < image.pixels.size(); ++i)
    image.pixels[i] = static_cast<int>(i % size.width) < size.width / 2 ? 0xFF0000FF : 0xFFFF0000;
  return image;
}

TEST(FindingRecent, TheNewestIsFirstAndEachIsListedOnce) {
  const TempFolder home;
  const RecentFolder recent(home / "recent");
  for (const char* path : {"/a", "/caf\xE9", "/c", "/a"}) recent.add({path, examples()[1], true});
  EXPECT_THAT(recent_paths(recent), ElementsAre("/a", "/c", "/caf\xE9"));
  EXPECT_EQ(recent.list()[0].example, examples()[1]);
  EXPECT_TRUE(recent.list()[0].is_part);
  recent.forget_if([](const RecentFile& file) { return file.path == "/c"; });
  EXPECT_THAT(recent_paths(recent), ElementsAre("/a", "/caf\xE9"));
  EXPECT_EQ(fs::status(home / "recent").permissions(), fs::perms::owner_all);
}

TEST(FindingRecent, TheOldestAreDropped) {
  const TempFolder home;
  const RecentFolder recent(home.path());
  for (size_t i = 0; i < RecentFolder::kMostFiles + 3; ++i)
    recent.add({"/" + std::to_string(i), examples()[0]});
  EXPECT_EQ(names_in(home.path()).size(), RecentFolder::kMostFiles);
  EXPECT_EQ(recent_paths(recent).back(), "/3");
}

TEST(FindingRecent, DamageLosesOnlyThatEntry) {
  const TempFolder home;
  const RecentFolder recent(home.path());
  recent.add({"/kept", examples()[0]});
  for (const char* text : {"", "{\"path\": ", "[]", R"({"path": 3, "example": "mandel"})",
                           R"({"path": "/x", "example": "gone"})", R"({"path": "x", "example": "mandel"})"}) {
    write_file(home / "damaged.json", text);
    EXPECT_THAT(recent_paths(recent), ElementsAre("/kept")) << text;
  }
}

TEST(FindingThumbnails, ShrinkingKeepsTheShapeAndAveragesDetail) {
  EXPECT_EQ(share_unlike(shrink_to_thumbnail(two_halves({1408, 792})), two_halves({352, 198})), 0);
  EXPECT_EQ(shrink_to_thumbnail(Image({1, 30000})).size, (Size{1, 264}));
  EXPECT_EQ(shrink_to_thumbnail(two_halves({7, 5})).pixels, two_halves({7, 5}).pixels);
  Image stripes({704, 2});
  for (size_t i = 0; i < stripes.pixels.size(); i += 2) stripes.pixels[i] = 0xFEFEFEFE;
  EXPECT_THAT(shrink_to_thumbnail(stripes).pixels, ::testing::Each(0x7F7F7F7F));
}

TEST(FindingThumbnails, ADamagedOneIsMissingAndIsTakenAgain) {
  const TempFolder home;
  const ThumbnailStore store(home.path());
  EXPECT_FALSE(store.load("view"));
  store.keep("view", two_halves({704, 396}));
  EXPECT_LT(share_unlike(store.load("view").value(), two_halves({352, 198}), 8), 0.02);
  write_file(home / names_in(home.path()).at(0), "\xFF\xD8\xFF and no more");
  EXPECT_FALSE(store.load("view"));
  EXPECT_FALSE(store.has("view"));
}

TEST(FindingThumbnails, ThoseLeastRecentlySeenAreDropped) {
  const TempFolder home;
  const Shelf shelf{home.path(), ".jpg", 2};
  shelf.put("seen", "1");
  shelf.put("unseen", "2");
  shelf.touch("seen");
  shelf.put("new", "3");
  EXPECT_EQ(names_in(home.path()).size(), 2U);
  EXPECT_FALSE(fs::exists(shelf.path_of("unseen")));
}

TEST(FindingThumbnails, ALargeJpegIsDecodedSmallAndALargePngNotAtAll) {
  const TempFolder home;
  const ThumbnailStore store({});
  const Image large = two_halves({7040, 5280});
  for (const char* name : {"large.jpg", "large.png"})
    write_file(home / name, encode_image(large, name, "", 2));
  EXPECT_EQ(load_picture(home / "large.jpg", {.enough_side = 352}).size, (Size{880, 660}));
  EXPECT_LT(share_unlike(store.of_file(home / "large.jpg").value(), two_halves({352, 264}), 8), 0.02);
  EXPECT_FALSE(store.of_file(home / "large.png"));
  EXPECT_FALSE(store.of_file(home / "missing.png"));
}

}  // namespace
}  // namespace hatviz::test
