// The window under a headless Sway, with keys from wtype and pixels from grim.
#include <unistd.h>

#include "app/core/json.hpp"
#include "support/text.hpp"
#include "tests/kit/needs.hpp"
#include "tests/kit/process.hpp"

namespace hatviz::test {
namespace {

class Wayland : public ::testing::Test {
 protected:
  void SetUp() override {
    for (const std::string need : {"wayland", "sway", "wtype", "grim"}) SKIP_WITHOUT(need);
    write_file(home / "sway.conf",
               "output * mode 2400x1500 scale 2\nxwayland disable\nswaybg_command -\n"
               "default_floating_border none\nfor_window [app_id=hatviz] floating enable\n");
    Strings command{"sway", "--unsupported-gpu", "--config", "sway.conf"};
    if (getuid() == 0) {  // which Sway 1.7 refuses
      ASSERT_EQ(run({"chown", "-R", "65534", "."}).status, 0);
      command.insert(command.begin(),
                     {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--pdeathsig=keep"});
    }
    compositor.emplace(command,
                       Environment{{"XDG_RUNTIME_DIR", home.path()},
                                   {"SWAYSOCK", home / "sway.sock"},
                                   {"WLR_BACKENDS", "headless"},
                                   {"WLR_RENDERER", "pixman"},
                                   {"WLR_LIBINPUT_NO_DEVICES", "1"}},
                       home.path());
    ASSERT_TRUE(eventually([&] {
      return run({"swaymsg", "-t", "get_outputs"}).status == 0;
    })) << compositor->err();
  }

  Environment session() const {
    return {{"XDG_RUNTIME_DIR", home.path()},
            {"WAYLAND_DISPLAY", "wayland-1"},
            {"SWAYSOCK", home / "sway.sock"},
            {"XDG_CONFIG_HOME", home / "config"},
            {"HATVIZ_PROBE", home / "state"}};
  }
  Outcome run(const Strings& command) const { return run_to_end(command, session(), home.path()); }
  Json state() const { return Json::parse(contents_of(home / "state"), nullptr, false); }
  bool comes_to(const std::string& field, const Json& value) const {
    return eventually([&] {
      const Json now = state();
      return now.is_object() && now[field] == value;
    });
  }
  bool shows_green() const {
    const Outcome shot = run({"grim", "-s", "0.25", "-t", "ppm", "-"});
    return shot.status == 0 && std::ranges::count(decode_image(shot.out).pixels, 0xFF00FF00) > 50;
  }

  TempFolder home;
  std::optional<Process> compositor;
};

TEST_F(Wayland, TheFirstWindowFitsAScaledScreenAndTakesKeys) {
  make_folder(home / "inbox");
  write_file(home / "colours.map", "1 2 3\n4 5 6\n");
  write_file(home / "inbox/look.toml", "example = 'mandel'\n[params]\npalette = '../colours.map'\n");
  Process window(hatviz_command({"inbox/look.toml", "--backend=cpu"}), session(), home.path());
  ASSERT_TRUE(comes_to("scale", 2)) << window.err();
  EXPECT_TRUE(comes_to("window", "2400x1440")) << state()["window"];  // 1280x720, cut to the screen's width
  EXPECT_NE(state()["question"], "");
  // GLFW knows a key by its code, and wtype gives its first key that of Escape.
  EXPECT_TRUE(eventually([&] {
    run({"wtype", "-s", "500", "-k", "Escape", "-s", "200"});
    return state()["question"].get<std::string>().empty();
  }));
  run({"swaymsg", "kill"});
  EXPECT_EQ(window.wait(), 0) << window.err();
}

TEST_F(Wayland, AHiddenWindowGoesOnAndCanBeEnded) {
  SKIP_WITHOUT("gl");
  write_file(home / "toy.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(0, 1, 0, 1); }");
  Process window(hatviz_command({"toy.glsl", "--backend=gl", "--resolution=400x150"}), session(),
                 home.path());
  EXPECT_TRUE(eventually([&] { return shows_green(); })) << window.err();
  EXPECT_EQ(state()["present"], "interop");
  run({"swaymsg", "move scratchpad"});
  ASSERT_TRUE(eventually([&] { return !shows_green(); }));
  const int hidden_at = state()["updates"];
  EXPECT_TRUE(eventually([&] { return state()["updates"] > hidden_at + 20; }));
  window.send(SIGTERM);
  EXPECT_EQ(window.wait(), 128 + SIGTERM);
}

}  // namespace
}  // namespace hatviz::test
