#include "shaders/player/player.hpp"

namespace hatviz::shade {

bool needs_mipmaps(const Project& project, Slot slot) {
  for (const Pass& pass : project.passes) {
    for (const Channel& channel : pass.channels) {
      if (channel.source == Channel::Source::pass && channel.slot == slot && channel.filter == Filter::mipmap)
        return true;
    }
  }
  return false;
}

Extent extent_of(Slot slot, Size size) {
  return slot == kCubeA ? Extent{Shape::cube, kCubeSide, kCubeSide, 6}
                        : Extent{Shape::flat, size.width, size.height};
}

Extent extent_of(const Channel& channel, Size size) {
  if (channel.source == Channel::Source::pass) return extent_of(channel.slot, size);
  return channel.source == Channel::Source::keyboard ? kKeyboardExtent : media_of(channel).extent;
}

const Media& media_of(const Channel& channel) {
  static const Media black{{}, 1, {0xFF000000}};
  return channel.media ? *channel.media : black;
}

}  // namespace hatviz::shade
