// The real window, with real input: pointer, keys and panels.
#include "tests/kit/window_driver.hpp"

namespace hatviz::test {
namespace {

using WindowInput = WindowTest;

TEST_F(WindowInput, TheHiddenPanelsLeaveExactlyTheHeadlessPicture) {
  WindowDriver window = start({"--backend=cpu", "--resolution=800x600", "--im=0.3"});
  const Image expected = render(mandel_scene({800, 600}, {{"im", "0.3"}}));
  window.wait_until_still();
  EXPECT_GT(share_unlike(window.pixels(), expected), 0.2);
  window.click("panels");
  window.wait_until_still();
  EXPECT_EQ(share_unlike(window.pixels(), expected), 0);
  window.press("h");
  EXPECT_TRUE(window.state()["widgets"].contains("zoom"));
  EXPECT_EQ(window.quit(), 0);
  EXPECT_THAT(window.process().err(), IsEmpty());
}

TEST_F(WindowInput, DragWheelUndoAndReset) {
  WindowDriver window = start({"--backend=cpu", "--resolution=600x400", "--re=0", "--zoom=1"});
  window.press("h");
  window.drag(200, 200, 300, 150);
  EXPECT_EQ(window.state()["params"]["re"], "-1");
  EXPECT_EQ(window.state()["params"]["im"], "-0.5");
  const Scene dragged = window.scene();

  window.point_at(450, 100);
  window.input({"click", "--repeat", "3", "--delay", "1", "4"});
  window.wait_until_still();
  const Scene zoomed = window.scene();
  const Placement moved = mandel_info().navigator->place(dragged, zoomed).value();
  EXPECT_NEAR(moved.scale, 1.3 * 1.3 * 1.3, 1e-3);
  EXPECT_NEAR(450.5 * moved.scale + moved.shift.x, 450.5, 0.01);
  EXPECT_NEAR(100.5 * moved.scale + moved.shift.y, 100.5, 0.01);
  EXPECT_EQ(share_unlike(window.pixels(), render(zoomed)), 0);

  window.press("r");
  EXPECT_EQ(window.scene(), mandel_scene({600, 400}));
  window.press("ctrl+z");
  EXPECT_EQ(window.scene(), zoomed);
  window.press("ctrl+shift+z");
  window.press("Right");
  EXPECT_GT(window.scene().params.number("re"), -0.7);
  window.press("plus");
  EXPECT_GT(window.scene().params.number("zoom"), 2);
}

TEST_F(WindowInput, TheOldPictureFollowsThePointerWhileTheNewOneIsFarOff) {
  // The Julia set of 0.25 is full of orbits that neither escape nor repeat, so even a rough picture takes
  // minutes.
  write_file(home / "heavy.json",
             R"({"example": "mandel", "params": {"julia": true, "julia_re": 0.25, "julia_im": 0,
                                      "zoom": 1.55, "max_iter": 2000000000, "precision": "double"}})");
  WindowDriver window =
      start({"--backend=cpu", "--kernel=plain", "--resolution=600x400", "--julia", "--max-iter=50"});
  window.press("h");
  const Json pictures = window.wait_until_still()["pictures"];
  const Image before = crop(window.pixels(), 100, 100, {300, 200});
  display->drop_file(std::stoul(window.id()), home / "heavy.json");
  window.wait_for("/params/max_iter", 2000000000);

  window.drag(200, 200, 260, 230);
  EXPECT_EQ(share_unlike(crop(window.pixels(), 160, 130, {300, 200}), before), 0);
  window.input({"click", "4"});
  EXPECT_GT(share_unlike(crop(window.pixels(), 160, 130, {300, 200}), before), 0.5);
  EXPECT_EQ(window.state()["pictures"], pictures);
  EXPECT_EQ(window.quit(), 0);
}

TEST_F(WindowInput, ParametersAreTypedSlidChosenAndReset) {
  WindowDriver window = start({"--backend=cpu", "--resolution=1200x720", "--samples=1"});
  window.enter("re", "-0.743643887037158704752191506114774");
  window.enter("im", "0.25\t3");
  EXPECT_EQ(window.state()["params"]["im"], "0.25");
  EXPECT_EQ(window.state()["params"]["zoom"], "3");
  window.click("zoom reset");
  window.enter("max-iter", "321");
  EXPECT_EQ(window.state()["params"]["re"], "-0.743643887037158704752191506114774");
  EXPECT_EQ(window.state()["params"]["max_iter"], 321);

  window.enter("zoom", "fish %s%n");  // F, S and H are keys of the window's, but not in a field
  window.wait_for_notice("from 0.01 to");
  EXPECT_EQ(window.state()["params"]["zoom"], "1.55");
  EXPECT_THAT(names_in(home.path()), ElementsAre("config"));

  window.click("relief slider", 0.01);
  EXPECT_EQ(window.state()["params"]["relief"], 0);
  window.click("relief reset");
  EXPECT_EQ(window.state()["params"]["relief"], 0.7);

  window.wait_until_still();
  const Image before = crop(window.pixels(), 340, 300, {300, 300});
  window.choose("palette", "ember");
  EXPECT_EQ(window.wait_until_still()["launches"], Json({"mandel_colour_simd"}));
  EXPECT_GT(share_unlike(crop(window.pixels(), 340, 300, {300, 300}), before), 0.3);

  window.point_at("density slider");
  window.wait_for("/tooltip", "How fast the colours change with the count");
  const int top = window.wait_until_still()["widgets"]["density slider"][3];
  EXPECT_GT(share_unlike(crop(window.picture(), 20, top - 42, {100, 60}),
                         crop(render(window.scene()), 20, top - 42, {100, 60})),
            0.3);
}

TEST_F(WindowInput, ThePreviewFollowsThePointerAndARightClickOpensIt) {
  WindowDriver window =
      start({"--backend=cpu", "--resolution=1000x600", "--re=-1", "--zoom=1", "--samples=1"});
  const auto preview = [&] {
    const Json area = window.wait_until(
        [](const Json& now) { return now["widgets"].contains("preview"); })["widgets"]["preview"];
    return crop(window.pixels(), area[0], area[1], {160, 100});
  };
  window.wait_until_still();
  const Image first = preview();
  window.point_at(304 + 348 + 133, 42 + 133);  // i, in a picture of 696 x 532
  EXPECT_TRUE(eventually([&] { return share_unlike(preview(), first, 8) > 0.2; }));
  window.input({"click", "3"});
  const Json params = window.state()["params"];
  EXPECT_EQ(params["julia"], true);
  EXPECT_NEAR(params["julia_re"], 0, 0.005);
  EXPECT_NEAR(params["julia_im"], 1, 0.005);
}

TEST_F(WindowInput, BackEndDeviceKernelAndRouteSwitchWhileRunning) {
  SKIP_WITHOUT("emu");
  WindowDriver window =
      start({"--backend=cpu", "--resolution=640x480", "--samples=1", "--max-iter=40", "--zoom=3"},
            {{"HATVIZ_EMU_DEVICES", "2"}});
  const Scene scene = window.scene();
  const Image expected = crop(render(scene), 30, 160, {300, 80});
  const int picture_bytes = 4 * static_cast<int>(scene.size.area());
  window.press("p");
  const auto expect_picture = [&](const std::string& present, int bytes) {
    window.point_at("picture");  // where there is no tooltip
    window.wait_for("/present", present);
    EXPECT_EQ(window.wait_until_still()["to_host_bytes"], bytes);
    EXPECT_EQ(window.scene(), scene);
    EXPECT_EQ(share_unlike(crop(window.picture(), 30, 160, {300, 80}), expected, 2), 0);
  };
  window.click("Device");
  window.choose("backend", "emu");
  expect_picture("interop", 0);
  window.choose("kernel", "plain");
  window.choose("present", "copy");
  expect_picture("copy", picture_bytes);
  EXPECT_EQ(window.state()["kernel"], "plain");
  window.choose("present", "auto");
  window.choose("device", "1");
  EXPECT_THAT(window.wait_for("/device", 1)["present_reason"], HasSubstr("(101)"));
  if (why_missing("opencl").empty()) {
    window.choose("backend", "opencl");
    window.wait_for("/backend", "opencl");
    window.wait_until([](const Json& now) { return now["notices"].empty(); });
    expect_picture("copy", picture_bytes);
  }
  EXPECT_EQ(window.quit(), 0);
}

TEST_F(WindowInput, HelpOpensAndCloses) {
  WindowDriver window = start({"--backend=cpu", "--resolution=800x600"});
  window.wait_until_still();
  const Image plain = window.pixels();
  window.press("F1");
  window.wait_until_still();
  EXPECT_GT(share_unlike(window.pixels(), plain), 0.25);
  window.press("Escape");
  window.wait_until_still();
  EXPECT_FALSE(window.state()["widgets"].contains("close"));
}

TEST_F(WindowInput, OnHiDpiThePanelsGrowAndThePointerStillHits) {
  display->set_dpi(168);
  WindowDriver window = start({"--backend=cpu", "--resolution=1400x900", "--samples=1"});
  EXPECT_EQ(window.state()["scale"], 1.75);
  window.click("julia");
  EXPECT_EQ(window.state()["params"]["julia"], true);
}

}  // namespace
}  // namespace hatviz::test
