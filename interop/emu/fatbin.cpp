#include "interop/emu/fatbin.hpp"

#include <cstdint>
#include <cstring>

namespace hatviz::emu {
namespace {

constexpr uint32_t kMagic = 0xBA55ED50;
constexpr size_t kImageHeaderBytes = 32;  // at least

template <class T>
T read_at(std::string_view bytes, size_t offset) {
  T value{};
  if (offset + sizeof value <= bytes.size()) std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

}  // namespace

// The file: magic (4), version (2), header size (2), …. Each image: kind (2; 1 is PTX), version (2),
// header size (4), payload size (8), …, and the architecture (4) at byte 28.
std::vector<FatbinImage> list_images(std::string_view fatbin) {
  std::vector<FatbinImage> images;
  if (read_at<uint32_t>(fatbin, 0) != kMagic) return images;
  for (size_t at = read_at<uint16_t>(fatbin, 6); at + kImageHeaderBytes <= fatbin.size();) {
    const size_t header_bytes = read_at<uint32_t>(fatbin, at + 4);
    if (header_bytes < kImageHeaderBytes) break;
    images.push_back({read_at<uint16_t>(fatbin, at) == 1, read_at<int32_t>(fatbin, at + 28)});
    at += header_bytes + read_at<uint64_t>(fatbin, at + 8);
  }
  return images;
}

}  // namespace hatviz::emu
