// The note that points a newcomer to the gallery.
#pragma once

#include "app/window/gui/gui.hpp"

namespace hatviz::finding {

enum class HintAnswer { none, opens_gallery, dismisses };

/// Under the gallery's button, if that has been drawn in this frame, or else at the top of the picture.
HintAnswer draw_gallery_hint(Gui& gui, const Gui::Area& picture);

}  // namespace hatviz::finding
