// The panels that every example has. Each takes only what it shows or changes, and draws into the dock that
// layout.cpp gives it, or makes its own.
#pragma once

#include "app/window/bookmark_list.hpp"
#include "app/window/doctor_process.hpp"
#include "app/window/extension.hpp"
#include "interop/gl/context.hpp"

namespace hatviz::panels {

/// Turns drags, clicks and the wheel on the picture into changes of the view, and frames it on the stage.
void canvas(Gui& gui, Session& session, const Extensions& extensions, const Gui::Area& stage,
            const Gui::Area& picture);
/// Gives the action of a button that was clicked.
std::optional<Action> top_bar(Gui& gui, Session& session, const Extensions& extensions, bool is_recording,
                              const Gui::Area& area);
void status_bar(Gui& gui, const Engine& engine, const Session& session, const std::vector<Wait>& waits,
                const Gui::Area& area);
/// "Running on the processor, not a GPU, because no NVIDIA driver is installed"
std::string describe_place_of_work(const DeviceInfo& device, const std::vector<std::string>& passed_over);
void bookmarks(Gui& gui, Session& session, BookmarkList& own, bool lists_places);

/// A parameter whose row is being brought into view.
struct Sought {
  const Parameter* parameter = nullptr;
  int frames_left = 4;  ///< a dialog has to close, and the row has to get its place
};
void parameters(Gui& gui, Session& session, const std::optional<Measurement>& measurement,
                const Extensions& extensions, Sought& sought);
void timings(Gui& gui, Engine& engine, const Treatment& treatment, bool& keeps_timing);
void figures(Gui& gui, const Engine& engine);
void roofline(Gui& gui, Engine& engine);
void trace(Gui& gui, const Trace& trace);
void help(Gui& gui, const WindowHost& host, const Navigator& navigator, bool& is_shown);

/// Needs a current GL context.
class DevicePanel {
 public:
  void draw(Gui& gui, Engine& engine, const Session& session);

 private:
  gl::ContextInfo gl_info_ = gl::describe_context();
  DoctorProcess doctor_;
};

// These float over the stage: the part of the window that the docks leave free. Each takes its room from it.

void toasts(Gui& gui, Notices& notices, Gui::Area& stage);
void preview(Gui& gui, Engine& engine, const Session& session, const Gui::Area& stage);
/// Returns whether the user wants a restart.
bool failure_banner(Gui& gui, Engine& engine, Gui::Area& stage);
/// Offers a recording that a crash has left. Throws InputError.
void recording_banner(Gui& gui, Recovery& recovery, Gui::Area& stage);
/// A card with a message. `buttons` adds what can be done.
void message(Gui& gui, const std::string& name, Gui::Area& stage, const std::string& text,
             std::optional<ImU32> alarm, const std::function<void()>& buttons = {});
/// A message with two answers. Gives whether the first was clicked, if either was.
std::optional<bool> ask(Gui& gui, const std::string& name, Gui::Area& stage, const std::string& text,
                        const char* first, const char* second, bool advises_first);

}  // namespace hatviz::panels
