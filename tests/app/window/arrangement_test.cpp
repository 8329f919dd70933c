// The division of the window, and the line that says where the kernels run.
#include "app/window/arrangement.hpp"

#include <random>

#include "app/window/panels/panels.hpp"
#include "tests/kit/files.hpp"

namespace hatviz::test {
namespace {

TEST(Arrangement, ThePartsTileTheWindowAndLeaveAPicture) {
  std::mt19937 random(5);
  const auto upto = [&](unsigned most) { return static_cast<int>(random() % (most + 1)); };
  for (int trial = 0; trial < 3000; ++trial) {
    const LayoutWishes wishes{.window = {1 + upto(3839), 1 + upto(2159)},
                              .scale = 1 + 0.25F * upto(8),
                              .left_width = 200.0F * upto(4),
                              .right_width = 200.0F * upto(4),
                              .pane_share = upto(1) == 0 ? std::optional(0.3F * upto(4)) : std::nullopt,
                              .has_sheet = upto(3) == 0,
                              .bottom_height = 54.0F * upto(2),
                              .frame = {upto(1) * upto(9000), upto(9000)}};
    const Arrangement parts = arrange(wishes);
    std::vector areas{parts.stage};
    for (const auto& part :
         {parts.top, parts.status, parts.left, parts.right, parts.pane, parts.sheet, parts.bottom}) {
      if (part) areas.push_back(*part);
    }
    double covered = 0;
    for (const Gui::Area& a : areas) {
      covered += 1.0 * a.width() * a.height();
      for (const Gui::Area& b : areas) {
        ASSERT_TRUE(&a == &b || std::min(a.high.x, b.high.x) <= std::max(a.low.x, b.low.x) ||
                    std::min(a.high.y, b.high.y) <= std::max(a.low.y, b.low.y))
            << trial;
      }
    }
    ASSERT_EQ(covered, wishes.window.area()) << trial;
    const Gui::Area& picture = parts.picture;
    ASSERT_GE(std::min(picture.width(), picture.height()), 1) << trial;
    ASSERT_TRUE(picture.low.x >= parts.stage.low.x && picture.high.x <= parts.stage.high.x &&
                picture.low.y >= parts.stage.low.y && picture.high.y <= parts.stage.high.y)
        << trial;
  }
}

TEST(Arrangement, TheEditorLeavesTheParametersInReachAtEverySize) {
  for (const Size size : {Size{800, 600}, Size{1440, 900}}) {
    const Arrangement parts = arrange({.window = size, .left_width = 276, .pane_share = 0.5F});
    EXPECT_EQ(parts.left.value().width(), 276);
    EXPECT_EQ(parts.pane_is_below, size.width == 800);
    EXPECT_GT(parts.picture.width(), 500);
  }
}

TEST(PlaceOfWork, SaysWhereAndWhyNotOnTheGpu) {
  using panels::describe_place_of_work;
  EXPECT_EQ(describe_place_of_work({.is_host = true},
                                   {"cuda: no NVIDIA driver is installed (libcuda.so.1)", "opencl: none"}),
            "Running on the processor, not a GPU, because no NVIDIA driver is installed");
  EXPECT_EQ(describe_place_of_work({.api = "OpenCL"}, {}),
            "Running on the processor through OpenCL, as you chose");
  EXPECT_EQ(describe_place_of_work({.name = "RTX 4090", .api = "CUDA", .is_gpu = true}, {}),
            "Running on the GPU, RTX 4090, through CUDA");
  EXPECT_THAT(describe_place_of_work({.is_gpu = true, .emulated = true}, {}), HasSubstr("emulates"));
}

}  // namespace
}  // namespace hatviz::test
