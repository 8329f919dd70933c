// What the keys do to a document.
#pragma once

#include <functional>

#include "app/window/editor/document.hpp"
#include "app/window/gui/input.hpp"

namespace hatviz::editor {

struct Clipboard {
  std::function<std::string()> get;
  std::function<void(const std::string&)> set;
};

/// Page Up and Page Down move by `page_rows`. Returns whether the key means anything to a document.
bool press_key(Document& document, const Keystroke& keystroke, const Clipboard& clipboard, size_t page_rows);

}  // namespace hatviz::editor
