// An example with file formats of its own. Saved views and presets are every example's: see app/documents.
#pragma once

#include "app/core/scene.hpp"

namespace hatviz {

/// How sure an example is that a file is its own. The surest opens it.
enum class Certainty {
  no,
  if_named,  ///< it would try the file, but only if the user names the example
  perhaps,   ///< the contents could be, such as rows of numbers
  likely,    ///< by the name, or by a format that has other uses too
  sure,      ///< by contents that nothing else has
};

struct Opened {
  Assignments values;
  std::string warning{};
};

class FileInput {
 public:
  virtual ~FileInput() = default;
  /// For a message: "bodies as .csv, Tipsy or GADGET".
  virtual std::string_view input_formats() const = 0;
  /// Of a file or a folder. Throws InputError for a damaged file of its own kind.
  virtual Certainty recognises(const fs::path& path) const = 0;
  /// Throws InputError.
  virtual Opened open(const fs::path& path) const = 0;
  /// Whether a plain word after the example's name goes to open() even if no file has that name.
  virtual bool opens_names() const { return false; }
  /// Whether its benchmark takes several of its files, and opens them itself.
  virtual bool benchmarks_files() const { return false; }
};

/// Runner::save() gives the contents.
class FileOutput {
 public:
  struct Format {
    std::string_view title;
    std::string_view extension;
  };
  /// What --save writes, as the Export dialog offers it.
  struct Offer {
    std::string_view title;
    std::string_view help;
    std::vector<Format> formats;
  };

  virtual ~FileOutput() = default;
  /// Throws InputError unless --save can write this scene to a file of this name.
  virtual void require_saveable(const Scene& scene, const fs::path& path) const = 0;
  /// Whether --save can write this input again, and lose nothing that it holds.
  virtual bool may_save_over(const fs::path& /*input*/) const { return false; }

  virtual Offer offer() const = 0;
  /// The file's contents, where they follow from the scene with no runner. Throws InputError.
  virtual std::optional<std::string> view_text(const Scene& /*scene*/, const fs::path& /*path*/) const {
    return std::nullopt;
  }
};

}  // namespace hatviz
