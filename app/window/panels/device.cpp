// What hatviz is running on, and the controls that change it.
#include <fmt/core.h>

#include "app/core/capabilities/user_code.hpp"
#include "app/window/panels/panels.hpp"
#include "support/text.hpp"

namespace hatviz::panels {
namespace {

void choose_backend(Gui& gui, Engine& engine, Work work) {
  const std::string current = engine.device().backend;
  const std::string why =
      engine.passed_over().empty() ? "" : "Passed over " + join(engine.passed_over(), "\nPassed over ");
  caption(gui, "Back end");
  const DropDown list(gui, "backend", engine.is_switching() ? "opening…" : current,
                      ImGui::GetContentRegionAvail().x, "Where the kernels run", why);
  if (!list) return;
  for (const Backend& backend : backends()) {
    const std::string name(backend.name);
    std::string problem;
    for (const BackendSurvey& surveyed : engine.survey()) {
      if (surveyed.name == name) problem = surveyed.problem;
    }
    if (problem.empty()) problem = obstacle_to(work, name);
    if (list_row(gui, "backend: " + name, {name, name == current, problem.empty()}))
      engine.switch_device(name, std::nullopt);
    gui.tooltip(as_sentence(std::string(backend.summary)), as_sentence(problem));
  }
}

void choose_device(Gui& gui, Engine& engine) {
  const DeviceInfo& current = engine.device();
  caption(gui, "Device");
  const DropDown list(gui, "device", current.name, ImGui::GetContentRegionAvail().x, current.name,
                      current.kind);
  if (!list) return;
  for (const DeviceInfo& device : engine.siblings()) {
    const std::string text = fmt::format("{}: {}", device.index, device.name);
    if (list_row(gui, fmt::format("device: {}", device.index), {text, device.index == current.index})) {
      engine.switch_device(device.backend, device.index);
    }
    gui.tooltip(device.name, device.driver);
  }
}

void choose_kernel(Gui& gui, Engine& engine, const Example& example) {
  const KernelVariant& current = engine.kernel(example);
  caption(gui, "Kernel");
  const DropDown list(gui, "kernel", current.name, ImGui::GetContentRegionAvail().x,
                      as_sentence(std::string(current.summary)));
  if (!list) return;
  for (const KernelVariant& kernel : example.kernels) {
    const bool runs = kernel.runs_on(engine.device());
    if (list_row(gui, fmt::format("kernel: {}", kernel.name), {kernel.name, &kernel == &current, runs})) {
      engine.switch_kernel(kernel.name);
    }
    gui.tooltip(as_sentence(std::string(kernel.summary)), runs ? "" : "Not on this back end");
  }
}

void choose_route(Gui& gui, Engine& engine) {
  caption(gui, "Present");
  const DropDown list(
      gui, "present", to_string(engine.presenter().route()), ImGui::GetContentRegionAvail().x,
      "How the kernel's pixels reach the screen",
      "interop: they never leave the GPU.\ncopy: they are read back from the device, and sent to OpenGL.\n"
      "host: the processor writes them straight into OpenGL's buffer.");
  if (!list) return;
  for (const auto choice : {PresentChoice::automatic, PresentChoice::interop, PresentChoice::copy}) {
    const bool possible = choice != PresentChoice::interop || engine.device().has_interop();
    if (list_row(gui, fmt::format("present: {}", to_string(choice)),
                 {to_string(choice), choice == engine.route_choice(), possible})) {
      engine.switch_route(choice);
    }
    gui.tooltip(possible ? "" : "Only on the cuda and emu back ends");
  }
}

void doctor(Gui& gui, DoctorProcess& process, const DeviceInfo& device) {
  constexpr double kPollMs = 200;
  const auto report = process.report(device.emulated ? "emu" : "auto");
  if (!report) {
    gui.wake_in(kPollMs);
    return paragraph("Examining this machine…", theme::kDim);
  }
  if (button(gui, "Copy the report", false, ImGui::GetContentRegionAvail().x))
    ImGui::SetClipboardText(report->c_str());
  for (const std::string& line : split(*report, '\n')) {
    std::vector<std::string> words = split(line, ' ');
    const std::string state = words.size() > 2 ? words[1] : "";
    if (state == "ok" || state == "note" || state == "problem") {
      words.erase(words.begin() + 1);
      words[0] += ":";
    }
    paragraph(join(words, " "), state == "problem" ? theme::kProblem
                                : state == "note"  ? theme::kAccent
                                                   : theme::kDim);
  }
}

}  // namespace

void DevicePanel::draw(Gui& gui, Engine& engine, const Session& session) {
  choose_backend(gui, engine, work_for(session.example(), session.params()));
  choose_device(gui, engine);
  choose_kernel(gui, engine, session.example());
  choose_route(gui, engine);

  const DeviceInfo& info = engine.device();
  {
    const WithFont font(gui.fonts().small);
    ImGui::Spacing();
    paragraph(engine.presenter().reason() + ".", theme::kDim);
    if (info.emulated) paragraph("Emulated on the CPU: no time here is a GPU's.", theme::kAccent);
    ImGui::Spacing();
    if (!info.compute_capability.empty())
      fact(gui, "Compute capability", info.compute_capability, "NVIDIA's number for the generation of a GPU");
    fact(gui, as_sentence(info.unit_name), std::to_string(info.units),
         info.is_host ? "How many tasks run at once"
                      : "The parts of the device that each run blocks of threads");
    fact(gui, "Memory", format_bytes(info.memory_bytes), "All that the device has, free or not");
    fact(gui, "Driver", info.driver,
         info.is_host
             ? "The library that gives the kernels vector instructions, and the widest that this processor "
               "has. AVX2 takes 8 floats at once, and AVX3, which is AVX-512, takes 16"
             : "What compiles and runs the kernels");
    fact(gui, "OpenGL", gl_info_.version, "The version that draws this window");
    fact(gui, "Renderer", gl_info_.renderer, "What draws this window. llvmpipe is the processor",
         gl_info_.vendor);
  }
  if (!section(gui, "Doctor", false)) return;
  const WithFont font(gui.fonts().small);
  doctor(gui, doctor_, info);
}

}  // namespace hatviz::panels
