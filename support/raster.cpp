#include "support/raster.hpp"

#include <fmt/core.h>
#include <stb_image.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "support/error.hpp"

namespace hatviz {

Image decode_picture(std::string_view bytes, int largest_side) {
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto length = static_cast<int>(std::min<size_t>(bytes.size(), INT32_MAX));
  Size size;
  int components = 0;
  if (stbi_info_from_memory(data, length, &size.width, &size.height, &components) == 0 || size.empty())
    throw InputError("it is not a PNG, JPEG, BMP, GIF, TGA or PNM picture");
  if (std::max(size.width, size.height) > largest_side)
    throw InputError(
        fmt::format("it is {}x{}, and the limit is {} on a side", size.width, size.height, largest_side));
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(data, length, &size.width, &size.height, &components, 4), stbi_image_free);
  if (!pixels) throw InputError("the picture is damaged");
  Image image(size);
  std::memcpy(image.pixels.data(), pixels.get(), 4 * size.area());
  return image;
}

}  // namespace hatviz
