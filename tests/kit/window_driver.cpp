#include "tests/kit/window_driver.hpp"

#include "app/documents/saved_view.hpp"
#include "support/text.hpp"

namespace hatviz::test {
namespace {

Environment window_environment(Environment changes, const VirtualDisplay& display, const fs::path& home,
                               const fs::path& probe) {
  changes.insert(
      {{"DISPLAY", display.name()}, {"XDG_CONFIG_HOME", home / "config"}, {"HATVIZ_PROBE", probe}});
  return changes;
}

}  // namespace

WindowDriver::WindowDriver(const VirtualDisplay& display, const fs::path& home, const Strings& arguments,
                           Environment changes)
    : display_(display),
      process_(hatviz_command(arguments),
               window_environment(std::move(changes), display, home, probe_folder_ / "state"), home) {
  wait_until([](const Json& now) { return now["frames"] > 0; });
  id_ = trim(display_.xdotool(
      {"search", "--all", "--onlyvisible", "--pid", std::to_string(process_.pid()), "--class", "hatviz"}));
  display_.xdotool({"windowfocus", id_});
}

Json WindowDriver::state() const {
  return Json::parse(contents_of(probe_folder_ / "state"), nullptr, false);
}

Json WindowDriver::wait_until(const Condition& condition) {
  Json now;
  bool holds = false;
  eventually([&] {
    now = state();
    holds = now.is_object() && condition(now);
    return holds || process_.has_ended();
  });
  if (!holds)
    throw std::runtime_error("the window stayed at " + (now.is_object() ? now.dump() : "") + "\n" +
                             process_.err());
  return now;
}

Json WindowDriver::wait_for(const std::string& pointer, const Json& value) {
  const Json::json_pointer place(pointer);
  return wait_until([&](const Json& now) { return now.contains(place) && now[place] == value; });
}

Json WindowDriver::wait_until_still() {
  return wait_until([](const Json& now) {
    return now["complete"] == true && now["settled"] == true && now["switching"] == false;
  });
}

Json WindowDriver::wait_for_notice(const std::string& part) {
  return wait_until([&](const Json& now) { return now["notices"].dump().find(part) != std::string::npos; });
}

void WindowDriver::input(const Strings& xdotool_arguments) {
  display_.xdotool(xdotool_arguments);
  // The server has sent the events by now. The update in progress may have missed them, but not the next.
  const Json before = state()["updates"];
  display_.xdotool({"key", "Shift_L"});
  wait_until(
      [&](const Json& now) { return now["updates"] > before.get<int>() + 2 && now["has_input"] == false; });
}

void WindowDriver::point_at(int x, int y) {
  input({"mousemove", "--window", id_, std::to_string(x), std::to_string(y)});
}

void WindowDriver::point_at(const std::string& widget, double across) {
  Json area;
  int updates = 0;
  wait_until([&](const Json& now) {  // a card that has just appeared is still finding its size
    if (!now["widgets"].contains(widget)) return false;
    if (std::exchange(area, now["widgets"][widget]) != area) updates = now["updates"];
    return now["settled"] == true || now["updates"] > updates + 2;
  });
  point_at(static_cast<int>(std::lerp(area[0].get<double>(), area[2].get<double>(), across)),
           (area[1].get<int>() + area[3].get<int>()) / 2);
}

void WindowDriver::click(const std::string& widget, double across) {
  point_at(widget, across);
  input({"click", "--delay", "1", "1"});
}

void WindowDriver::choose(const std::string& list, const std::string& item) {
  click(list);
  click(list + ": " + item);
}

void WindowDriver::enter(const std::string& field, const std::string& text) {
  click(field);
  input({"key", "ctrl+a", "type", "--delay", "2", "--", text});
  press("Return");
}

void WindowDriver::drag(int from_x, int from_y, int to_x, int to_y) {
  point_at(from_x, from_y);
  input({"mousedown", "1"});
  point_at((from_x + to_x) / 2, (from_y + to_y) / 2);
  point_at(to_x, to_y);
  input({"mouseup", "1"});
}

void WindowDriver::resize(Size size) {
  display_.xdotool({"windowmove", id_, "0", "0", "windowsize", id_, std::to_string(size.width),
                    std::to_string(size.height)});
  wait_for("/window", std::to_string(size.width) + "x" + std::to_string(size.height));
}

Tile WindowDriver::area_of(const std::string& widget) {
  const Json area =
      wait_until([&](const Json& now) { return now["widgets"].contains(widget); })["widgets"][widget];
  return {
      area[0], area[1], {area[2].get<int>() - area[0].get<int>(), area[3].get<int>() - area[1].get<int>()}};
}

Image WindowDriver::picture() {
  const Tile area = area_of("picture");
  return crop(pixels(), area.x, area.y, area.size);
}

Scene WindowDriver::scene() const {
  const SavedView view = parse_view(state().dump());
  return {view.params, view.resolution.value(), view.time};
}

int WindowDriver::quit() {
  display_.xdotool({"windowfocus", id_, "key", "ctrl+q"});
  return process_.wait();
}

void WindowTest::SetUp() {
  SKIP_WITHOUT("Xvfb");
  SKIP_WITHOUT("xdotool");
  display.emplace();
}

}  // namespace hatviz::test
