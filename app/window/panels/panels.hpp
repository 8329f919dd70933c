// The parts of the window. Each draws into the card that draw() gives it, or makes its own.
#pragma once

#include "app/window/gui/widgets.hpp"
#include "app/window/workspace.hpp"

namespace hatviz::panels {

/// All of them, arranged for the window's size.
void draw(Workspace& workspace);

/// The picture's answers to the pointer.
void canvas(Workspace& workspace);
void example_picker(Workspace& workspace);
void bookmarks(Workspace& workspace);
void parameters(Workspace& workspace);
void quests(Workspace& workspace);
void share(Workspace& workspace);
void gallery(Workspace& workspace);
void controls(Workspace& workspace);
void editor(Workspace& workspace, const Gui::Area& area);
void race(Workspace& workspace);
void kernel_source(Workspace& workspace, const Gui::Area& area);
void device(Workspace& workspace);
void figures(Workspace& workspace);
void timings(Workspace& workspace);
void roofline(Workspace& workspace);
void trace(Gui& gui, const Trace& trace);
void help(Workspace& workspace);

// These float over the stage: the part of the window that the cards leave free. Each takes its room from it.
void toolbar(Workspace& workspace, Gui::Area& stage);
void banners(Workspace& workspace, Gui::Area& stage);
void status(Workspace& workspace, Gui::Area& stage);
void timeline(Workspace& workspace, Gui::Area& stage);
void toasts(Workspace& workspace, Gui::Area& stage);
void preview(Workspace& workspace, const Gui::Area& stage);

}  // namespace hatviz::panels
