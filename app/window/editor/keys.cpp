#include "app/window/editor/keys.hpp"

#include <GLFW/glfw3.h>

#include "app/window/editor/indenting.hpp"
#include "support/text.hpp"

namespace hatviz::editor {
namespace {

/// Where a key takes the caret, unless it moves by rows or not at all.
std::optional<size_t> destination_of(const Document& document, const Keystroke& keystroke) {
  const std::string& text = document.text();
  const size_t caret = document.caret();
  const Span line = document.buffer().span_of(document.caret_line());
  const bool collapses = !keystroke.shift && !document.selection().empty();
  switch (keystroke.key) {
    case GLFW_KEY_LEFT:
      if (keystroke.control) return previous_word(text, caret);
      return collapses ? document.selection().span().begin : previous_character(text, caret);
    case GLFW_KEY_RIGHT:
      if (keystroke.control) return next_word(text, caret);
      return collapses ? document.selection().span().end : next_character(text, caret);
    case GLFW_KEY_HOME: {
      const size_t code = line.begin + indent_of(document.buffer().text(line)).size();
      return keystroke.control ? 0 : caret == code ? line.begin : code;
    }
    case GLFW_KEY_END:
      return keystroke.control ? text.size() : line.end;
    default:
      return std::nullopt;
  }
}

/// Deletes the selection, or else from the caret to there.
void delete_to(Document& document, size_t offset, EditKind kind) {
  if (!document.selection().empty()) return document.replace(document.selection().span(), "");
  document.replace(Selection{document.caret(), offset}.span(), "", kind);
}

/// Copies the selection, or else the caret's line, and returns which.
Span copy_selection(const Document& document, const Clipboard& clipboard) {
  const Span span = document.selection().empty() ? document.buffer().whole_span_of(document.caret_line())
                                                 : document.selection().span();
  if (!span.empty()) clipboard.set(std::string(document.buffer().text(span)));
  return span;
}

void paste(Document& document, const Clipboard& clipboard) {
  const std::string text = decode_text(clipboard.get());
  if (!text.empty()) document.replace(document.selection().span(), text);
}

bool press_with_control(Document& document, const Keystroke& keystroke, const Clipboard& clipboard) {
  const std::string& text = document.text();
  // Many European keyboards have their / at Shift+7.
  const int key = keystroke.key == '7' && keystroke.shift ? '/' : keystroke.key;
  // clang-format off
  switch (key) {
    case 'A': document.select({0, text.size()}); break;
    case 'C': case GLFW_KEY_INSERT: copy_selection(document, clipboard); break;
    case 'X': document.replace(copy_selection(document, clipboard), ""); break;
    case 'V': paste(document, clipboard); break;
    case 'Z': keystroke.shift ? document.redo() : document.undo(); break;
    case 'Y': document.redo(); break;
    case '/': case GLFW_KEY_KP_DIVIDE: toggle_comment(document); break;
    case GLFW_KEY_BACKSPACE: delete_to(document, previous_word(text, document.caret()), EditKind::other); break;
    case GLFW_KEY_DELETE: delete_to(document, next_word(text, document.caret()), EditKind::other); break;
    default: return false;
  }
  // clang-format on
  return true;
}

}  // namespace

bool press_key(Document& document, const Keystroke& keystroke, const Clipboard& clipboard, size_t page_rows) {
  if (keystroke.key >= kTyped) {
    type_character(document, static_cast<char32_t>(keystroke.key - kTyped));
    return true;
  }
  if (const auto destination = destination_of(document, keystroke)) {
    document.move_caret(*destination, keystroke.shift);
    return true;
  }
  if (keystroke.control) return press_with_control(document, keystroke, clipboard);
  const auto page = static_cast<ptrdiff_t>(page_rows);
  // clang-format off
  switch (keystroke.key) {
    case GLFW_KEY_UP: document.move_caret_by_rows(-1, keystroke.shift); break;
    case GLFW_KEY_DOWN: document.move_caret_by_rows(1, keystroke.shift); break;
    case GLFW_KEY_PAGE_UP: document.move_caret_by_rows(-page, keystroke.shift); break;
    case GLFW_KEY_PAGE_DOWN: document.move_caret_by_rows(page, keystroke.shift); break;
    case GLFW_KEY_ENTER: case GLFW_KEY_KP_ENTER: break_line(document); break;
    case GLFW_KEY_TAB: keystroke.shift ? outdent(document) : indent(document); break;
    case GLFW_KEY_BACKSPACE: delete_back(document); break;
    case GLFW_KEY_DELETE:
      delete_to(document, next_character(document.text(), document.caret()), EditKind::deleting_forward);
      break;
    case GLFW_KEY_INSERT: if (keystroke.shift) paste(document, clipboard); break;
    default: return false;
  }
  // clang-format on
  return true;
}

}  // namespace hatviz::editor
