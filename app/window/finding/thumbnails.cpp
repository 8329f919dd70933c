#include "app/window/finding/thumbnails.hpp"

#include <fmt/core.h>
#include <glad/gl.h>
#include <sys/resource.h>

#include <algorithm>

#include "support/media/read_picture.hpp"

namespace hatviz::finding {
namespace {

constexpr size_t kMostTextures = 128;  // about 50 MB

/// A picture of about the area's shape fills it. Any other is shown whole, since its subject could be cut
/// off.
void draw_fitted(const gl::Texture& texture, const Gui::Area& area, float rounding, ImU32 tint) {
  const ImVec2 room = area.high - area.low;
  const float wideness = static_cast<float>(texture.size().width) /
                         static_cast<float>(texture.size().height) / (room.x / room.y);
  ImVec2 inset{0, 0};
  ImVec2 cut{0, 0};
  if (wideness > 0.6F && wideness < 1.4F) {
    cut = wideness > 1 ? ImVec2(1 - 1 / wideness, 0) * 0.5F : ImVec2(0, 1 - wideness) * 0.5F;
  } else {
    inset = wideness > 1 ? ImVec2(0, std::floor(room.y * (1 - 1 / wideness) / 2))
                         : ImVec2(std::floor(room.x * (1 - wideness) / 2), 0);
    rounding = 0;
  }
  ImGui::GetWindowDrawList()->AddImageRounded(texture_id(texture), area.low + inset, area.high - inset, cut,
                                              ImVec2(1, 1) - cut, tint, rounding);
}

}  // namespace

gl::Texture thumbnail_texture(const Image& image) {
  gl::Texture texture(image.size, image.pixels.data());
  glBindTexture(GL_TEXTURE_2D, texture.name());
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
  glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_LOD_BIAS, -0.5F);  // never a level that is smaller than the card
  return texture;
}

// Textures are freed here, and not as a frame ends, since that frame has yet to be painted.
void Thumbnails::begin_frame() {
  for (Reader& reader : readers_) {
    const auto read = reader.result.take();
    if (!read) continue;
    Slot& slot = slots_[reader.name] = {std::nullopt, frame_};
    if (*read) slot.texture = thumbnail_texture(**read);
  }
  if (shown_ + stand_ins_ == 0) slots_.clear();
  while (slots_.size() > kMostTextures) {
    const auto oldest =
        std::ranges::min_element(slots_, {}, [](const auto& entry) { return entry.second.last_frame; });
    if (oldest->second.last_frame == frame_) break;
    slots_.erase(oldest);
  }
  ++frame_;
  shown_ = stand_ins_ = 0;
}

void Thumbnails::retry() {
  std::erase_if(slots_, [](const auto& entry) { return !entry.second.texture; });
  for (Reader& reader : readers_) reader.name.clear();  // it may have looked too early
}

const gl::Texture* Thumbnails::built_in(std::string_view jpeg) {
  if (jpeg.empty()) return nullptr;
  Slot& slot = slots_[fmt::format("built in {}", static_cast<const void*>(jpeg.data()))];
  if (!slot.texture) slot.texture = thumbnail_texture(decode_picture(jpeg));
  slot.last_frame = frame_;
  return &*slot.texture;
}

const gl::Texture* Thumbnails::own_picture(const ThumbnailSource& source) {
  if (source.key.empty() && source.file.empty()) return built_in(source.built_in);
  const std::string name = source.key.empty() ? "file " + source.file.string() : "key " + source.key;
  if (const auto found = slots_.find(name); found != slots_.end()) {
    found->second.last_frame = frame_;
    return found->second.texture ? &*found->second.texture : nullptr;
  }
  Reader* idle = nullptr;
  for (Reader& reader : readers_) {
    if (reader.result.is_pending() && reader.name == name) return nullptr;
    if (!reader.result.is_pending()) idle = &reader;
  }
  if (idle == nullptr) return nullptr;
  idle->name = name;
  idle->result.start(
      [store = store_, key = source.key, file = source.file] {
        constexpr int kNiceness = 5;
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);  // on Linux, of this thread
        return key.empty() ? store.of_file(file) : store.load(key);
      },
      wake_);
  return nullptr;
}

void Thumbnails::draw(const Gui& gui, const ThumbnailSource& source, const Gui::Area& area, float rounding) {
  ImGui::GetWindowDrawList()->AddRectFilled(area.low, area.high, theme::kWell, rounding);
  if (const gl::Texture* picture = own_picture(source)) {
    ++shown_;
    return draw_fitted(*picture, area, rounding, IM_COL32_WHITE);
  }
  ++stand_ins_;
  const gl::Texture* stand_in = built_in(source.built_in);
  if (stand_in != nullptr) draw_fitted(*stand_in, area, rounding, IM_COL32(255, 255, 255, 56));
  draw_icon(source.icon, (area.low + area.high) * 0.5F,
            std::min(gui.px(30), 0.55F * (area.high.y - area.low.y)),
            source.icon == Icon::folder ? theme::kAccent : theme::kDim);
}

}  // namespace hatviz::finding
