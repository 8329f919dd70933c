#include "support/cgroup.hpp"

#include "tests/kit/files.hpp"

namespace hatviz::test {
namespace {

GroupLimits limits_of(const std::string& membership, const std::map<fs::path, std::string>& files) {
  const TempFolder folder;
  write_file(folder / "cgroup", membership);
  for (const auto& [name, text] : files) {
    make_folder((folder / "mount" / name).parent_path());
    write_file(folder / "mount" / name, text);
  }
  return group_limits(folder / "cgroup", folder / "mount");
}

TEST(Cgroups, TheTightestLevelCounts) {
  const GroupLimits limits = limits_of("0::/job/step\n", {{"job/cpu.max", "150000 100000\n"},
                                                          {"job/step/cpu.max", "max 100000\n"},
                                                          {"job/memory.max", "1000\n"},
                                                          {"job/memory.stat", "file 900\nanon 300\n"},
                                                          {"job/step/memory.max", "800\n"}});
  EXPECT_EQ(limits.cores, 1.5);
  EXPECT_EQ(limits.free_bytes, 700U);
}

TEST(Cgroups, Version1IsReadWhereAContainerSeesOnlyTheTop) {
  const GroupLimits limits = limits_of("4:cpu,cpuacct:/docker/a\n3:memory:/docker/a\n",
                                       {{"cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                                        {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                                        {"memory/memory.limit_in_bytes", "4096\n"}});
  EXPECT_EQ(limits.cores, 0.5);
  EXPECT_EQ(limits.free_bytes, 4096U);
  EXPECT_FALSE(limits_of("1:cpu:/\nnonsense\n",
                         {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}})
                   .cores);
}

}  // namespace
}  // namespace hatviz::test
