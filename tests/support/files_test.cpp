#include "support/files.hpp"

#include <sys/resource.h>

#include <csignal>
#include <set>
#include <thread>

#include "support/error.hpp"
#include "tests/kit/files.hpp"

namespace hatviz::test {
namespace {

TEST(Files, ReplacingKeepsPermissionsAndLinks) {
  const TempFolder folder;
  write_file(folder / "real", "old");
  fs::permissions(folder / "real", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(contents_of(folder / "real"), "new");
  EXPECT_EQ(fs::status(folder / "real").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THAT(names_in(folder.path()), ElementsAre("link", "real"));
}

TEST(Files, AFullDiskLeavesTheOldFileAndNothingElse) {
  const TempFolder folder;
  write_file(folder / "file", "old");
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{100, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_THROW(write_file(folder / "file", std::string(5000, 'x')), InputError);
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(contents_of(folder / "file"), "old");
  EXPECT_THAT(names_in(folder.path()), ElementsAre("file"));
}

TEST(Files, WritabilityIsCheckedWithoutLeavingAFile) {
  const TempFolder folder;
  require_writable(folder / "new.png");
  EXPECT_THAT(names_in(folder.path()), IsEmpty());
  EXPECT_THAT([&] { require_writable(folder / "no/x.png"); },
              fails_with<InputError>("no/x.png", "No such file"));
  EXPECT_THAT([&] { require_writable(folder.path()); }, fails_with<InputError>("Is a directory"));
  EXPECT_THAT([&] { write_file("/dev/full", "x"); }, fails_with<InputError>("No space left"));
}

TEST(Files, ReadingStopsAtTheLimit) {
  EXPECT_THAT([] { read_file("/dev/zero", 1 << 20); }, fails_with<InputError>("larger than the limit"));
}

TEST(ThreadedFiles, NewFilesNeverReplaceEachOther) {
  const TempFolder folder;
  {
    std::vector<std::jthread> writers;
    writers.reserve(4);
    for (int writer = 0; writer < 4; ++writer) {
      writers.emplace_back([&, writer] {
        for (int i = 0; i < 10; ++i) write_new_file(folder / "shot.png", std::to_string(10 * writer + i));
      });
    }
  }
  std::set<std::string> contents;
  for (const std::string& name : names_in(folder.path())) contents.insert(contents_of(folder / name));
  EXPECT_EQ(contents.size(), 40U);
}

}  // namespace
}  // namespace hatviz::test
