// The edits that know about indents and comments. Each is one step to undo.
#pragma once

#include "app/window/editor/document.hpp"

namespace hatviz::editor {

/// One level as the text has it: a tab, or some spaces.
std::string indent_unit(const TextBuffer& buffer);

/// A } that starts a line goes under the line of its {.
void type_character(Document& document, char32_t code);
/// Keeps the indent, and adds a level after an opening bracket.
void break_line(Document& document);
/// Within an indent of spaces, it takes a level away.
void delete_back(Document& document);

// These work on every line that the selection touches.
/// With nothing selected, it types blanks up to the next level.
void indent(Document& document);
void outdent(Document& document);
/// Takes the // away if every line has one, and otherwise adds it.
void toggle_comment(Document& document);

}  // namespace hatviz::editor
