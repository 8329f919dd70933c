// libpng compresses on one thread, and would take most of a headless run. Deflate streams that end on a
// byte boundary can be joined, so strips of rows are compressed side by side.
#include "app/io/png.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <cstdlib>
#include <new>

#include "support/error.hpp"
#include "support/thread_pool.hpp"

namespace hatviz {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";
// The keyword; then, for iTXt: not compressed, no language, no translated keyword.
constexpr std::string_view kTextHeader = "hatviz\0\0\0\0\0"sv;
constexpr std::string_view kPlainTextHeader = "hatviz\0"sv;  // tEXt, which some editors turn ours into
constexpr size_t kStripBytes = 192 << 10;
constexpr size_t kChannels = 3;
constexpr uint8_t kPaethFilter = 4;

std::string big_endian(uint64_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

uint32_t read_big_endian(std::string_view bytes) {
  uint32_t value = 0;
  for (const char byte : bytes.substr(0, 4)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

uint32_t checksum(std::string_view bytes) {
  return static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string chunk(std::string_view type, std::string_view data) {
  std::string bytes = big_endian(data.size()).append(type).append(data);
  return bytes + big_endian(checksum(std::string_view(bytes).substr(4)));
}

/// After one pixel of zeros, which is what the filter expects left of the picture.
void unpack_row(const Image& image, size_t y, std::vector<uint8_t>& row) {
  const auto width = static_cast<size_t>(image.size.width);
  const uint32_t* __restrict__ from = &image.pixels[y * width];
  uint8_t* __restrict__ to = &row[kChannels];
  for (size_t x = 0; x < width; ++x) {
    for (size_t c = 0; c < kChannels; ++c) to[kChannels * x + c] = static_cast<uint8_t>(from[x] >> (8 * c));
  }
}

/// In 16-bit arithmetic and without branches, so that it vectorises.
void apply_paeth(const uint8_t* row, const uint8_t* above, size_t bytes, uint8_t* __restrict__ out) {
  const auto magnitude = [](int value) {
    return std::max(static_cast<int16_t>(value), static_cast<int16_t>(-value));
  };
  for (size_t i = 0; i < bytes; ++i) {
    const int16_t left = row[i];
    const int16_t up = above[i + kChannels];
    const int16_t corner = above[i];
    const int16_t left_error = magnitude(up - corner);
    const int16_t up_error = magnitude(left - corner);
    const int16_t corner_error = magnitude(left + up - 2 * corner);
    const int16_t runner_up = up_error <= corner_error ? up : corner;
    const int16_t guess = left_error <= std::min(up_error, corner_error) ? left : runner_up;
    out[i] = static_cast<uint8_t>(row[i + kChannels] - guess);
  }
}

struct Strip {
  std::string idat;
  uLong adler = 0;
  size_t filtered_bytes = 0;
};

Strip compress_strip(const Image& image, size_t first_row, size_t end_row) {
  const size_t row_bytes = kChannels * static_cast<size_t>(image.size.width);
  std::vector<uint8_t> row(row_bytes + kChannels);
  std::vector<uint8_t> above(row.size());
  std::vector<uint8_t> filtered((row_bytes + 1) * (end_row - first_row));
  if (first_row > 0) unpack_row(image, first_row - 1, above);
  for (size_t y = first_row; y < end_row; ++y, row.swap(above)) {
    unpack_row(image, y, row);
    uint8_t* out = &filtered[(y - first_row) * (row_bytes + 1)];
    out[0] = kPaethFilter;
    apply_paeth(row.data(), above.data(), row_bytes, out + 1);
  }

  // What the filter leaves of a rendered picture is runs and noise: searching for longer matches gains
  // little.
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_RLE) != Z_OK) throw std::bad_alloc();
  constexpr size_t kFlushBytes = 16;
  std::string packed(deflateBound(&stream, filtered.size()) + kFlushBytes, '\0');
  stream.next_in = filtered.data();
  stream.avail_in = static_cast<uInt>(filtered.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, end_row == static_cast<size_t>(image.size.height) ? Z_FINISH : Z_SYNC_FLUSH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (first_row == 0) packed.insert(0, "\x78\x01");  // zlib's header
  return {chunk("IDAT", packed), adler32_z(1, filtered.data(), filtered.size()), filtered.size()};
}

}  // namespace

std::string encode_png(const Image& image, std::string_view text, int threads) {
  const auto width = static_cast<size_t>(image.size.width);
  const auto height = static_cast<size_t>(image.size.height);
  const size_t strip_rows = divide_up(kStripBytes, kChannels * width);
  std::vector<Strip> strips(divide_up(height, strip_rows));
  ThreadPool(std::min(threads, static_cast<int>(strips.size()))).run(strips.size(), [&](size_t i) {
    strips[i] = compress_strip(image, i * strip_rows, std::min(height, (i + 1) * strip_rows));
  });

  std::string file(kSignature);
  file += chunk("IHDR", (big_endian(width) + big_endian(height)).append("\x08\x02\0\0\0"sv));  // 8-bit RGB
  file += chunk("sRGB", "\0"sv);
  if (!text.empty()) file += chunk("iTXt", std::string(kTextHeader).append(text));
  uLong adler = 1;
  for (const Strip& strip : strips) {
    file += strip.idat;
    adler = adler32_combine(adler, strip.adler, static_cast<z_off_t>(strip.filtered_bytes));
  }
  file += chunk("IDAT", big_endian(adler));
  file += chunk("IEND", "");
  return file;
}

bool is_png(std::string_view file) {
  return file.starts_with(kSignature);
}

std::optional<std::string> find_png_text(std::string_view file) {
  constexpr size_t kFrameBytes = 12;  // length, type and checksum
  file.remove_prefix(kSignature.size());
  while (file.size() >= kFrameBytes && read_big_endian(file) <= file.size() - kFrameBytes) {
    const size_t length = read_big_endian(file);
    const std::string_view type = file.substr(4, 4);
    const std::string_view data = file.substr(8, length);
    if (type == "IEND") return std::nullopt;
    const std::string_view header = type == "iTXt" ? kTextHeader : kPlainTextHeader;
    if ((type == "iTXt" || type == "tEXt") && data.starts_with(header)) {
      if (checksum(file.substr(4, 4 + length)) != read_big_endian(file.substr(8 + length))) break;
      return std::string(data.substr(header.size()));
    }
    file.remove_prefix(length + kFrameBytes);
  }
  throw InputError("the PNG is damaged or cut short");
}

}  // namespace hatviz
