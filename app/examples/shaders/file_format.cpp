// Shaders as plain files: their includes, and the comments that bind their channels.
#include <fmt/core.h>

#include "app/examples/shaders/formats.hpp"
#include "app/examples/shaders/packing.hpp"
#include "embedded/gallery.hpp"
#include "shaders/compiler/tokens.hpp"
#include "support/text.hpp"

namespace hatviz::shade {
namespace {

constexpr size_t kMostIncludes = 1000;
constexpr size_t kDeepestIncludes = 32;
/// The most that one pass may read. Unlike kLargestSourceBytes, this counts comments and directives.
constexpr size_t kMostReadBytes = 4 * kLargestSourceBytes;
constexpr size_t kMostCommentWarnings = 20;
/// What a CUDA file includes by habit. NVRTC has their contents built in, and cannot open them.
constexpr std::string_view kBuiltInHeaders =
    "cuda.h cuda_runtime.h device_launch_parameters.h math.h cmath stdio.h cstdio stdint.h cstdint stdlib.h";

class FileReader {
 public:
  FileReader(const Request& request, Document& document)
      : request_(request),
        document_(document),
        is_on_disk_(request.source.empty() && fs::path(request.shader).is_absolute()) {}

  std::vector<PassSource> read() {
    const fs::path path = is_on_disk_               ? request_.shader
                          : request_.source.empty() ? open_gallery()
                                                    : open_source();
    std::error_code error;
    const bool is_folder = is_on_disk_ ? fs::is_directory(path, error) : !held_.contains(path);
    document_.is_folder = is_folder;
    folder_ = is_folder ? path : path.parent_path();
    if (is_folder) return read_folder();
    document_.image_text = name_of(path.filename());
    PassSource image;
    append(image, path.filename());
    return {image};
  }

 private:
  std::string open_gallery() {
    held_.insert(embedded::gallery().begin(), embedded::gallery().end());
    std::string path = find_in_gallery(request_.shader);
    if (path.empty())
      throw InputError(fmt::format("there is no shader {} in the gallery", quote(request_.shader)));
    return path;
  }

  std::string open_source() {
    unpacked_ = unpack(decode_text(request_.source));
    held_.insert(unpacked_.files.begin(), unpacked_.files.end());
    return unpacked_.entry;
  }

  std::vector<fs::path> list_folder() const {
    std::vector<fs::path> names;
    std::error_code error;
    if (is_on_disk_) {
      for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error)) {
        if (entry.is_regular_file(error)) names.push_back(entry.path().filename());
      }
    }
    for (const auto& [file, bytes] : held_) {
      if (fs::path(file).parent_path() == folder_) names.push_back(fs::path(file).filename());
    }
    std::sort(names.begin(), names.end());
    return names;
  }

  std::vector<PassSource> read_folder() {
    std::map<std::string, fs::path> files;  // by the pass's name
    for (const fs::path& file : list_folder()) {
      const std::string extension = to_lower(file.extension().string());
      if (!extension.empty() && !is_among(extension, ".glsl .frag .fs .fsh .shader .toy .txt")) continue;
      const std::optional<Slot> slot = slot_named(file.stem().string());
      const std::string pass = slot ? kSlotTitles[*slot] : to_lower(file.stem().string());
      if (!slot && pass != "common" && pass != "sound") continue;
      if (const auto [other, is_new] = files.emplace(pass, file); !is_new) {
        throw SourceError({name_of(file)}, fmt::format("this and {} are both the {} pass. Remove one",
                                                       quote(other->second.string()), pass));
      }
      if (is_on_disk_ && !path_within(folder_, file))
        throw SourceError({name_of(file)}, "this link leads outside the shader's folder");
    }
    if (!files.contains("Image"))
      throw SourceError({name_of("image.glsl")}, "the folder has no Image pass, which is this file");
    document_.image_text = name_of(files["Image"]);
    if (files.contains("sound")) document_.warn("the Sound pass is skipped: hatviz plays no audio");
    std::vector<PassSource> passes;
    for (size_t slot = 0; slot < kSlotCount; ++slot) {
      if (!files.contains(kSlotTitles[slot])) continue;
      PassSource& pass = passes.emplace_back(PassSource{static_cast<Slot>(slot)});
      for (size_t i = 0; i < kChannelCount; ++i) {
        if (files.contains(kSlotTitles[i]))
          pass.bindings[i] = Binding{.kind = Binding::Kind::pass, .slot = static_cast<Slot>(i)};
      }
      included_once_.clear();
      read_bytes_ = 0;
      if (files.contains("common")) append(pass, files["common"]);
      append(pass, files[kSlotTitles[slot]]);
    }
    return passes;
  }

  /// The gallery's shaders share one library, which each sees as a folder of its own.
  std::string name_of(const fs::path& file) const {
    if (!is_on_disk_ && file.string().starts_with("library/")) return file.string();
    return (folder_ / file).lexically_normal().string();
  }

  std::string text_of(const fs::path& file) {
    const std::string name = name_of(file);
    if (!is_on_disk_) {
      if (!held_.contains(name)) throw SourceError({name}, "there is no such file");
      return document_.add({name, file.string(), std::string(held_.at(name)), {}, file.string()}, request_);
    }
    document_.watch(name);
    // Twice the limit, for UTF-16; and enough of a larger file to tell the line at which it passes.
    std::string bytes = read_start(name, 2 * kLargestSourceBytes + 4);
    std::error_code error;
    if (fs::is_other(name, error))
      throw InputError(fmt::format("'{}' is a device or a pipe, not a file", name));
    if (bytes.empty()) bytes = read_file(name, kLargestSourceBytes);  // this says why
    std::string text = decode_text(bytes);
    if (text.find('\0') != std::string::npos) throw SourceError({name}, "this is not a text file");
    return document_.add({name, file.string(), std::move(text), name, file.string()}, request_);
  }

  void append(PassSource& pass, const fs::path& file) {
    const std::string text = text_of(file);
    Where where{name_of(file)};
    read_bytes_ += text.size();
    if (read_bytes_ > kMostReadBytes)
      throw SourceError(where,
                        "with its includes and their comments, the source passes the limit of 8 MiB here");
    const std::string code = without_comments(text);
    const std::vector<std::string_view> lines = lines_of(text);
    const std::vector<std::string_view> code_lines = lines_of(code);
    open_.push_back(file.lexically_normal());
    for (size_t i = 0; i < lines.size(); ++i) {
      where.line = static_cast<int>(i) + 1;
      read_comment(trim(lines[i]), where, pass);
      if (i >= code_lines.size()) continue;
      if (!directive(code_lines[i], where, file, pass))
        pass.code.append(std::string(code_lines[i]) + "\n", where);
      if (pass.code.text().size() > kLargestSourceBytes)
        throw SourceError(where, "with its includes, the source passes the limit of 2 MiB here");
    }
    if (lines.empty()) pass.code.append("\n", where);
    open_.pop_back();
  }

  void read_comment(std::string_view line, const Where& where, PassSource& pass) {
    if (!line.starts_with("//")) return;
    const size_t colon = line.find_first_of(":=");
    if (colon == std::string_view::npos) return;
    const std::string key = to_lower(trim(line.substr(2, colon - 2)));
    const std::string_view value = trim(line.substr(colon + 1));
    if (key == "hatviz steps")
      document_.steps = std::clamp<int64_t>(parse_integer(value).value_or(0), 0, 100'000);
    if (key == "hatviz least scale")
      document_.least_scale = std::clamp(parse_real(value).value_or(0), 0.0, 1.0);
    if (!is_among(key, "ichannel0 ichannel1 ichannel2 ichannel3") || value.empty()) return;
    std::optional<Binding>& binding = pass.bindings[static_cast<size_t>(key.back() - '0')];
    try {
      binding = to_lower(value) == "none" ? std::nullopt : std::optional(parse_binding(value, where));
    } catch (const SourceError& error) {  // it may be a comment for people
      if (document_.warnings.size() < kMostCommentWarnings)
        document_.warn(fmt::format("{}. The comment binds nothing", error.what()));
    }
  }

  /// Returns whether the line was an include, or otherwise used up. None is left for a compiler to follow.
  bool directive(std::string_view line, const Where& where, const fs::path& file, PassSource& pass) {
    line = trim(line);
    const size_t mark = line.starts_with('#')      ? 1
                        : line.starts_with("%:")   ? 2
                        : line.starts_with("?\?=") ? 3
                                                   : 0;
    if (mark == 0) return false;
    const std::vector<Token> words = tokenize(line.substr(mark));
    if (words[0] == "pragma" && words[1] == "once") included_once_.insert(open_.back());
    if (!is_among(words[0].text, "include include_next import embed")) return false;
    const std::string_view target = trim(line.substr(line.find(words[0].text) + words[0].text.size()));
    const bool is_quoted =
        target.size() > 2 &&
        (target.front() == '"' ? target.back() == '"' : target.front() == '<' && target.back() == '>');
    if (words[0] != "include" || !is_quoted)
      throw SourceError(where, "write #include \"FILE\", with a file in the shader's folder");
    std::string wanted(target.substr(1, target.size() - 2));
    if (target.front() == '<' && is_among(wanted, kBuiltInHeaders)) return true;
    std::replace(wanted.begin(), wanted.end(), '\\', '/');
    include((file.parent_path() / wanted).lexically_normal(), where, pass);
    return true;
  }

  /// Empty if there is none. A file may be open twice, since the second time its guard may leave it empty.
  std::string obstacle_to_including(const fs::path& file) {
    if (is_on_disk_ && !path_within(folder_, file)) return "it is outside the shader's folder";
    if (is_on_disk_) document_.watch(name_of(file));
    std::error_code error;
    if (is_on_disk_ ? !fs::is_regular_file(name_of(file), error) : !held_.contains(name_of(file)))
      return "there is no such file";
    if (std::count(open_.begin(), open_.end(), file) < 2) return "";
    return fmt::format("that is an include cycle, {} -> {}",
                       join({std::find(open_.rbegin(), open_.rend(), file).base() - 1, open_.end()}, " -> "),
                       file.string());
  }

  void include(const fs::path& file, const Where& where, PassSource& pass) {
    if (included_once_.contains(file)) return;
    if (open_.size() > kDeepestIncludes || ++includes_ > kMostIncludes)
      throw SourceError(where, "there are too many includes");
    const std::string why = obstacle_to_including(file);
    if (why.empty()) return append(pass, file);
    pass.code.append_fault(where, fmt::format("cannot include {}: {}", quote(file.string()), why));
  }

  const Request& request_;
  Document& document_;
  bool is_on_disk_;
  Unpacked unpacked_;
  std::map<std::string, std::string_view> held_;  ///< the files of a shader that is not on disk
  fs::path folder_;
  std::vector<fs::path> open_;
  std::set<fs::path> included_once_;
  size_t includes_ = 0;
  size_t read_bytes_ = 0;
};

}  // namespace

std::vector<PassSource> read_files(const Request& request, Document& document) {
  return FileReader(request, document).read();
}

std::string find_in_gallery(std::string_view name) {
  std::string stem = to_lower(name);
  if (embedded::gallery().contains(stem + "/image.glsl")) return stem;
  for (const char* extension : {".glsl", ".cu"}) {
    if (stem.find('/') == std::string::npos && embedded::gallery().contains(stem + extension))
      return stem + extension;
  }
  return "";
}

}  // namespace hatviz::shade
