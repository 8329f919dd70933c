#include "app/examples/compute/array_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>

#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz::compute {
namespace {

constexpr size_t kLongestHeader = 4 << 20;  // a sound may have a cover picture first
constexpr size_t kMostAxes = 64;  // as in NumPy; in Fortran's order, each costs a step for every number

uint64_t bits_at(const char* bytes, size_t length, bool is_big_endian) {
  uint64_t bits = 0;
  for (size_t i = 0; i < length; ++i)
    bits = bits << 8 | static_cast<unsigned char>(bytes[is_big_endian ? i : length - 1 - i]);
  return bits;
}

/// Little-endian, from a header.
uint64_t field_at(std::string_view header, uint64_t offset, size_t length) {
  if (offset + length > header.size()) throw InputError("it ends inside its header");
  return bits_at(header.data() + offset, length, false);
}

double number_from(const char* bytes, char kind, size_t length, bool is_big_endian) {
  if (length == 16) {  // x86's 80 bits, padded
    const uint64_t top = bits_at(bytes + 8, 2, false);
    return std::ldexp(static_cast<double>(bits_at(bytes, 8, false)), static_cast<int>(top & 0x7FFF) - 16446) *
           (top >> 15 != 0 ? -1 : 1);
  }
  const uint64_t bits = bits_at(bytes, length, is_big_endian);
  const size_t spare_bits = 64 - 8 * length;
  if (kind == 'i') return static_cast<double>(static_cast<int64_t>(bits << spare_bits) >> spare_bits);
  if (kind == 'u' || kind == 'b') return static_cast<double>(bits);
  if (length == 8) return std::bit_cast<double>(bits);
  if (length == 4) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double size = exponent == 31
                          ? (fraction == 0 ? INFINITY : NAN)
                          : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

/// What follows a key of the header's dictionary.
std::string_view entry_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) throw InputError(fmt::format("its header has no '{}'", key));
  return trim(header.substr(colon + 1));
}

void parse_type(std::string_view entry, ArrayLayout& layout) {
  const bool is_text = entry.starts_with('\'') || entry.starts_with('"');
  const std::string_view name = is_text ? entry.substr(1, entry.find(entry[0], 1) - 1) : "a record";
  std::string_view type = name;
  layout.is_big_endian = type.starts_with('>');
  type.remove_prefix(std::min(type.find_first_not_of("<>|="), type.size()));
  const std::vector<std::string> known = split("b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 f16 c8 c16 c32", ' ');
  if (std::find(known.begin(), known.end(), type) == known.end())
    throw InputError(
        fmt::format("its type is {}, and not a plain number. Use astype('float32')", quote(name)));
  layout.kind = type[0];
  layout.item_bytes = static_cast<size_t>(parse_integer(type.substr(1)).value());
}

}  // namespace

bool is_npy(std::string_view start) {
  return start.starts_with("\x93NUMPY");
}

bool is_wav(std::string_view start) {
  return start.size() >= 12 && (start.starts_with("RIFF") || start.starts_with("RF64")) &&
         start.substr(8, 4) == "WAVE";
}

ArrayLayout parse_npy_header(std::string_view start, uint64_t file_bytes) {
  const uint64_t version = field_at(start, 6, 1);
  if (version < 1 || version > 3) throw InputError(fmt::format("its .npy version, {}, is unknown", version));
  const size_t preamble = version == 1 ? 10 : 12;
  ArrayLayout layout{.offset = preamble + field_at(start, 8, preamble - 8)};
  field_at(start, layout.offset, 0);
  const std::string_view header = start.substr(preamble, layout.offset - preamble);
  parse_type(entry_of(header, "descr"), layout);
  layout.is_fortran = entry_of(header, "fortran_order").starts_with("True");
  const std::string_view shape = entry_of(header, "shape");
  if (!shape.starts_with('(') || shape.find(')') == std::string_view::npos)
    throw InputError("its shape is damaged");
  auto bytes = static_cast<double>(layout.item_bytes);
  for (const std::string& word : split(shape.substr(1, shape.find(')') - 1), ',')) {
    const int64_t side = parse_integer(word.substr(0, word.find('L'))).value_or(-1);  // Python 2 wrote 3L
    if (side < 0) throw InputError("its shape is damaged");
    layout.shape.push_back(static_cast<size_t>(side));
    bytes *= static_cast<double>(side);
  }
  if (layout.shape.size() > kMostAxes)
    throw InputError(fmt::format("it has more than {} dimensions", kMostAxes));
  if (bytes == 0) throw InputError(fmt::format("it is empty: its shape is {}", describe_shape(layout.shape)));
  if (!(bytes <= static_cast<double>(file_bytes - layout.offset))) {
    throw InputError(fmt::format("it is cut short: the shape {} takes {:.0f} bytes, and {} are there",
                                 describe_shape(layout.shape), bytes, file_bytes - layout.offset));
  }
  return layout;
}

ArrayLayout parse_wav_header(std::string_view start, uint64_t file_bytes) {
  constexpr uint64_t kExtensible = 0xFFFE;
  ArrayLayout layout;
  for (uint64_t at = 12;; at += 8 + (field_at(start, at + 4, 4) + 1) / 2 * 2) {
    uint64_t bytes = field_at(start, at + 4, 4);
    const std::string_view name = start.substr(at, 4);
    if (name == "fmt ") {
      const uint64_t format = field_at(start, at + (field_at(start, at + 8, 2) == kExtensible ? 32 : 8), 2);
      layout.channels = field_at(start, at + 10, 2);
      const size_t width = layout.item_bytes = (field_at(start, at + 22, 2) + 7) / 8;
      layout.kind = format == 3 ? 'f' : width == 1 ? 'u' : 'i';
      if (format == 1 ? width < 1 || width > 4 : format != 3 || (width != 4 && width != 8))
        throw InputError("its samples are compressed. Convert it to PCM, as with 'ffmpeg -i IN OUT.wav'");
    }
    if (name != "data") continue;
    if (layout.channels == 0) throw InputError("it has samples, but no format for them");
    layout.offset = at + 8;
    const uint64_t rest = file_bytes - layout.offset;
    if (bytes == 0 || (bytes > rest && bytes >= 0x7FFF0000)) bytes = rest;  // a pipe's writer could not know
    if (bytes > rest)
      throw InputError(
          fmt::format("it is cut short: its samples take {} bytes, and {} are there", bytes, rest));
    layout.shape = {bytes / (layout.channels * layout.item_bytes)};
    if (layout.shape[0] == 0) throw InputError("it has no samples");
    return layout;
  }
}

std::string describe_shape(const std::vector<size_t>& shape) {
  return printable(fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : ""), 120);
}

ArrayFile::ArrayFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  try {
    const uint64_t bytes = fs::file_size(path_, error);
    if (error)
      throw InputError(fs::exists(path_, error) ? "it is not a regular file" : "there is no such file");
    std::string start = read_start(path_, 1 << 16);
    if (is_wav(start)) start = read_start(path_, kLongestHeader);
    if (start.starts_with("PK")) throw InputError("it is an .npz archive. Save each array with numpy.save");
    if (start.empty() && bytes > 0) throw InputError("it cannot be read");
    if (!is_npy(start) && !is_wav(start)) throw InputError("it is neither a .npy array nor a WAV sound");
    layout_ = (is_npy(start) ? parse_npy_header : parse_wav_header)(start, std::max(bytes, start.size()));
  } catch (const InputError& problem) {
    throw InputError(fmt::format("cannot use '{}': {}", path_.string(), problem.what()));
  }
}

std::vector<size_t> ArrayFile::sides(size_t rank, std::string_view role) const {
  std::vector<size_t> result = layout_.shape;
  while (result.size() > rank && result.front() == 1) result.erase(result.begin());
  if (result.size() > rank) {
    throw InputError(fmt::format("'{}' has the shape {}, but {} has {} dimension{}", path_.string(),
                                 describe_shape(layout_.shape), role, rank, rank == 1 ? "" : "s"));
  }
  result.insert(result.begin(), rank - result.size(), 1);
  return result;
}

void ArrayFile::read(std::span<float> values, bool as_complex) const {
  const auto& [shape, kind, item_bytes, is_big_endian, is_fortran, channels, offset] = layout_;
  const size_t width = as_complex ? 2 : 1;
  const size_t count = is_sound() ? std::min(values.size() / width, shape[0]) : values.size() / width;
  const size_t element_bytes = item_bytes * std::max<size_t>(channels, 1);
  const size_t part_bytes = is_complex() ? item_bytes / 2 : item_bytes;
  const double full_scale = is_sound() && kind != 'f' ? std::ldexp(0.5, 8 * static_cast<int>(item_bytes)) : 1;
  std::fill(values.begin(), values.end(), 0.0F);
  std::ifstream file(path_, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  const size_t piece = std::max<size_t>(1, (1 << 20) / element_bytes);
  std::string bytes(std::min(piece, count) * element_bytes, 0);
  for (size_t i = 0; i < count; ++i) {
    if (i % piece == 0 &&
        !file.read(bytes.data(), static_cast<std::streamsize>(std::min(piece, count - i) * element_bytes)))
      throw InputError(fmt::format("cannot read all of '{}'", path_.string()));
    size_t place = is_fortran ? 0 : i;
    for (size_t axis = 0, rest = i; is_fortran && axis < shape.size(); rest /= shape[axis++])
      place = place * shape[axis] + rest % shape[axis];
    for (size_t part = 0; part < element_bytes / part_bytes; ++part) {
      const double number =
          number_from(&bytes[i % piece * element_bytes + part * part_bytes], kind, part_bytes, is_big_endian);
      if (std::isfinite(number) && std::abs(number) > std::numeric_limits<float>::max())
        throw InputError(
            fmt::format("'{}' holds {:g}, which is too large for a float", path_.string(), number));
      if (is_sound()) {
        values[place * width] +=
            static_cast<float>((number / full_scale - (kind == 'u' ? 1 : 0)) / static_cast<double>(channels));
      } else {
        values[place * width + part] = static_cast<float>(number);
      }
    }
  }
}

}  // namespace hatviz::compute
