#include "app/io/saved_view.hpp"

#include <fmt/core.h>

#include "app/io/json.hpp"
#include "app/io/png.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

constexpr int kSchema = 1;
constexpr size_t kLargestFileBytes = size_t{1} << 30;  // a PNG of the most pixels
constexpr size_t kLargestTextBytes = 4 << 20;

std::optional<std::string> member_text(const Json& object, std::string_view key) {
  const Json* member = find_member(object, key);
  return member != nullptr && !member->is_null() ? std::optional(scalar_text(*member, key)) : std::nullopt;
}

bool is_other_picture(std::string_view bytes) {
  return bytes.starts_with("\xFF\xD8\xFF") || bytes.starts_with("P6\n") ||
         (bytes.starts_with("BM") && bytes.size() > 14 && bytes[14] == 40);
}

bool starts_as_json(std::string_view start) {
  const size_t first = start.find_first_not_of(std::string_view("\xEF\xBB\xBF\xFF\xFE \t\r\n\0", 10));
  return first != std::string::npos && start[first] == '{' && start.find('"') != std::string::npos;
}

/// A damaged PNG counts, so that reading it names the damage.
bool holds_view(const fs::path& png) {
  try {
    return find_png_text(read_file(png, kLargestFileBytes)).has_value();
  } catch (const InputError&) {
    return true;
  }
}

SavedView parse_view_text(std::string_view text) {
  if (text.size() > kLargestTextBytes) throw InputError("not a PNG, and too large to be a saved view");
  const Json object = parse_json_object(text);
  if (const auto schema = member_text(object, "schema"); schema && parse_integer(*schema) != kSchema) {
    throw InputError(
        fmt::format("its schema is {}, and this hatviz reads {}. Update hatviz", quote(*schema), kSchema));
  }
  const auto name = member_text(object, "example");
  const Json* params = find_member(object, "params");
  if (!name || params == nullptr) throw InputError("not a saved view: it needs 'example' and 'params'");
  const ExampleInfo* example = find_example(trim(*name));
  if (example == nullptr) throw InputError(describe_unknown("example", *name, names_of(examples())));

  SavedView view{example, params_from_json(*example, *params)};
  if (const auto resolution = member_text(object, "resolution")) {
    view.resolution = parse_resolution(*resolution, "'resolution'");
  }
  const Parameter time{.name = "time", .range = {0, kLatestTime}};
  view.time = std::get<double>(time.parse(member_text(object, "time").value_or("0")));
  view.title = member_text(object, "title").value_or("");
  return view;
}

}  // namespace

Size parse_resolution(std::string_view text, std::string_view what) {
  const size_t cross = text.find_first_of("xX");
  const auto side = [](std::string_view digits) { return parse_integer(digits).value_or(0); };
  const int64_t width = side(text.substr(0, cross));
  const int64_t height = cross == std::string_view::npos ? 0 : side(text.substr(cross + 1));
  if (std::min(width, height) < 1 || std::max(width, height) > kLargestSide ||
      static_cast<size_t>(width * height) > kMostPixels) {
    throw InputError(fmt::format("{} takes WxH, each from 1 to {} and at most {} pixels in all, not {}", what,
                                 kLargestSide, kMostPixels, quote(text)));
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

std::string to_text(const SavedView& view) {
  Json object{{"schema", kSchema}, {"example", view.example->name}, {"params", to_json(view.params)}};
  if (view.resolution)
    object["resolution"] = fmt::format("{}x{}", view.resolution->width, view.resolution->height);
  object["time"] = view.time;
  if (!view.title.empty()) object["title"] = view.title;
  return print_json(object);
}

SavedView parse_view(std::string_view bytes) {
  if (is_other_picture(bytes)) throw InputError("of pictures, only a PNG holds a view");
  if (!is_png(bytes)) return parse_view_text(bytes);
  const auto text = find_png_text(bytes);
  if (!text)
    throw InputError("this PNG holds no view: hatviz did not write it, or an editor removed the text");
  return parse_view_text(*text);
}

bool looks_like_view(const fs::path& path) {
  const std::string start = read_start(path, 64);
  return is_png(start) || starts_as_json(start);
}

SavedView open_document(const fs::path& path, const ExampleInfo* wanted) {
  std::error_code error;
  const std::string start = read_start(path, 64);
  if (start.starts_with("\x93NUMPY")) {
    throw InputError(fmt::format(
        "'{0}' is an array, so choose a compute example for it, as in 'hatviz fft {0}'", path.string()));
  }
  const bool is_json = starts_as_json(start);
  const bool is_view = !fs::is_regular_file(path, error) || is_json || is_png(start) ||
                       is_other_picture(start) || to_lower(path.extension().string()) == ".json";
  const auto open_as = [&](const ExampleInfo* example) {
    const Opened opened =
        example->open != nullptr ? Opened{example->open(path)} : example->open_location(path);
    return SavedView{.example = example,
                     .params = example->assign(Params(example->parameters), opened.values),
                     .warning = opened.warning};
  };
  if (wanted != nullptr && wanted->takes_photos() && !is_json) return open_as(wanted);
  if (wanted == nullptr && is_png(start) && holds_view(path)) return load_view(path);
  for (const ExampleInfo* example : examples()) {
    if (example->recognises != nullptr && (wanted == nullptr || wanted == example) &&
        example->recognises(path))
      return open_as(example);
  }
  // An example with a format of its own has the last word on a JSON file that is no view, and on a name that
  // is no file.
  const auto names_example = [&] {
    return to_lower(decode_text(read_start(path, kLargestTextBytes))).find("\"example\"") !=
           std::string::npos;
  };
  if (wanted != nullptr && wanted->recognises != nullptr && wanted->open != nullptr && !names_example() &&
      !is_png(start) && !is_other_picture(start) && !fs::is_other(path, error))
    return open_as(wanted);
  for (const ExampleInfo* example : examples()) {
    if (!is_view && example->open != nullptr && example->recognises == nullptr &&
        (wanted == nullptr || wanted == example))
      return open_as(example);
  }
  return load_view(path);
}

SavedView load_view(const fs::path& path) {
  std::error_code error;
  const bool may_be_large =
      fs::is_regular_file(path, error) && to_lower(path.extension().string()) != ".json";
  const std::string bytes = read_file(path, may_be_large ? kLargestFileBytes : 16 * kLargestTextBytes);
  try {
    return parse_view(bytes);
  } catch (const InputError& problem) {
    throw InputError(
        fmt::format("cannot open '{}': {}. hatviz opens its own PNGs, bookmarks and JSON reports",
                    path.string(), problem.what()));
  }
}

}  // namespace hatviz
