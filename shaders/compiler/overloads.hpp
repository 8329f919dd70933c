// Shaders may add overloads to a built-in function. In Mesa those would hide the built-in ones.
#pragma once

#include "shaders/compiler/tokens.hpp"

namespace hatviz::shade {

/// In front of a name that the shader uses, and the compiler must not know.
constexpr std::string_view kOwnPrefix = "hatviz_own_";

/// Renames each built-in function that the preprocessed source overloads. Returns definitions, to go before
/// it, that pass the other signatures on to the built-in one.
std::string rename_overloaded(std::vector<Token>& tokens);

}  // namespace hatviz::shade
