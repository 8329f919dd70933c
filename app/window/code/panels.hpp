// The panels of an example that runs the user's code.
#pragma once

#include "app/core/capabilities/code_state.hpp"
#include "app/window/gui/widgets.hpp"
#include "app/window/session.hpp"

namespace hatviz::panels {

/// The example's places as thumbnails.
class Gallery {
 public:
  void draw(Gui& gui, Session& session);

 private:
  const gl::Texture& thumbnail_of(const Place& place);

  std::map<const Place*, gl::Texture> thumbnails_;
};

void controls(Gui& gui, Session& session, Notices& notices, const std::vector<Control>& declared);

}  // namespace hatviz::panels
