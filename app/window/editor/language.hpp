// The languages that the editor colours, and their words.
#pragma once

#include <string_view>

namespace hatviz::editor {

/// `cuda` takes in OpenCL C and the portable kernel dialect.
enum class Language { cuda, glsl, ptx };

enum class Style {
  plain,
  keyword,
  type,
  built_in,
  function,
  number,
  string,
  comment,
  directive,
  punctuation
};

/// By a file's extension. Shaders go by many, so one that is not known means GLSL.
Language language_of_file(std::string_view name);
/// Style::plain for a word that is not the language's own.
Style style_of_word(Language language, std::string_view word);

}  // namespace hatviz::editor
