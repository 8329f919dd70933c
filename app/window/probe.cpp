#include "app/window/probe.hpp"

#include <fmt/core.h>

#include <fstream>

#include "app/core/json.hpp"
#include "support/text.hpp"

namespace hatviz {

Probe::Probe() : path_(environment("HATVIZ_PROBE")) {}

void Probe::write(WindowState& window, uint64_t frames_drawn, bool is_minimised) {
  if (path_.empty()) return;
  const Engine& engine = window.engine;
  const Engine::Status& status = engine.status();
  const Scene scene = window.scene();
  const auto code = engine.code_state(window.session.example(), window.session.params());
  Json widgets = Json::object();
  for (const auto& [name, area] : window.gui.marks())
    widgets[name] = {area.low.x, area.low.y, area.high.x, area.high.y};
  Json notices = Json::array();
  for (const Notice& notice : window.notices.current()) notices.push_back(notice.text);
  Json waits = Json::array();
  for (const Wait& wait : window.waits()) waits.push_back(wait.text);
  Json launches = Json::array();
  for (const LaunchSummary& launch : engine.timings().last().launches) launches.push_back(launch.name);
  Json result = Json::object();
  if (const auto& measurement = engine.measurement()) {
    for (const Figure& figure : measurement->figures) result[figure.key] = to_json(figure.value);
  }
  std::map<std::string, Value> facts;
  for (const auto& extension : window.extensions.all()) extension->probe(facts);
  Json state{
      {"updates", ++updates_},
      {"frames", frames_drawn},
      {"pictures", engine.picture(kMainCanvas).count()},
      {"previews", engine.picture(kPreviewCanvas).count()},
      {"settled", window.idle_ms() > 0},
      {"has_input", !window.input.empty()},
      {"minimised", is_minimised},
      {"example", window.session.example().name},
      {"params", to_json(scene.params)},
      {"resolution", fmt::format("{}x{}", scene.size.width, scene.size.height)},
      {"window", to_text(window.size())},
      {"waits", waits},
      {"stale", engine.is_measurement_stale()},
      {"coarseness", std::min(1e6, engine.picture(kMainCanvas).coarseness(window.session.example(), scene))},
      {"place_of_work", panels::describe_place_of_work(engine.device(), engine.passed_over())},
      {"time", scene.time},
      {"scale", window.gui.scale()},
      {"paused", window.session.paused()},
      {"backend", engine.device().backend},
      {"device", engine.device().index},
      {"switching", engine.is_switching()},
      {"kernel", engine.kernel(window.session.example()).name},
      {"present", to_string(engine.presenter().route())},
      {"present_reason", engine.presenter().reason()},
      {"complete", status.complete},
      {"measured", status.measured},
      {"result", result},
      {"fraction", status.fraction},
      {"failure", status.failure ? status.failure->message : ""},
      {"problem", code != nullptr && code->problem ? code->problem->describe() : ""},
      {"compiling", code != nullptr && code->is_compiling},
      {"readout", engine.measurement() ? engine.measurement()->readout : ""},
      {"launches", launches},
      {"to_host_bytes", engine.timings().last().to_host_bytes},
      {"question", window.opener.question()},
      {"notices", notices},
      {"tooltip", window.gui.shown_tooltip()},
      {"widgets", widgets}};
  for (const auto& [name, value] : facts) state[name] = to_json(value);
  // Not write_file(): waiting for the disk would change the timing of what is being watched.
  const std::string draft = path_ + ".new";
  std::ofstream(draft) << print_json(state);
  std::error_code error;
  fs::rename(draft, path_, error);
}

}  // namespace hatviz
