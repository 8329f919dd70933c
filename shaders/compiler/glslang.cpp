#include "shaders/compiler/glslang.hpp"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

#include <cstring>
#include <memory>
#include <mutex>

#include "support/isolated.hpp"

namespace hatviz::shade {
namespace {

constexpr int kMostSeconds = 8;
constexpr size_t kLargestExpansionBytes = 8 << 20;
constexpr char kWorked = '+';
constexpr char kFailed = '-';

/// One of the two marks, and then the result or the log.
std::string run_glslang(const std::string& source, bool only_preprocess) {
  glslang_input_t input{};
  input.language = GLSLANG_SOURCE_GLSL;
  input.stage = GLSLANG_STAGE_FRAGMENT;
  input.client = GLSLANG_CLIENT_OPENGL;
  input.client_version = GLSLANG_TARGET_OPENGL_450;
  input.target_language = GLSLANG_TARGET_SPV;
  input.target_language_version = GLSLANG_TARGET_SPV_1_0;
  input.code = source.c_str();
  input.default_version = 450;
  input.default_profile = GLSLANG_CORE_PROFILE;
  input.messages = GLSLANG_MSG_SPV_RULES_BIT;
  input.resource = glslang_default_resource();

  const std::unique_ptr<glslang_shader_t, void (*)(glslang_shader_t*)> shader(glslang_shader_create(&input),
                                                                              glslang_shader_delete);
  glslang_shader_set_options(shader.get(),
                             GLSLANG_SHADER_AUTO_MAP_BINDINGS | GLSLANG_SHADER_AUTO_MAP_LOCATIONS);
  const auto failure = [&] { return kFailed + std::string(glslang_shader_get_info_log(shader.get())); };
  if (glslang_shader_preprocess(shader.get(), &input) == 0) return failure();
  if (only_preprocess) return kWorked + std::string(glslang_shader_get_preprocessed_code(shader.get()));
  if (glslang_shader_parse(shader.get(), &input) == 0) return failure();

  const std::unique_ptr<glslang_program_t, void (*)(glslang_program_t*)> program(glslang_program_create(),
                                                                                 glslang_program_delete);
  glslang_program_add_shader(program.get(), shader.get());
  if (glslang_program_link(program.get(), GLSLANG_MSG_SPV_RULES_BIT) == 0)
    return kFailed + std::string(glslang_program_get_info_log(program.get()));
  glslang_spv_options_t options{};
  options.generate_debug_info = true;  // for line numbers
  options.disable_optimizer = true;
  glslang_program_SPIRV_generate_with_options(program.get(), GLSLANG_STAGE_FRAGMENT, &options);
  return kWorked + std::string(reinterpret_cast<const char*>(glslang_program_SPIRV_get_ptr(program.get())),
                               sizeof(uint32_t) * glslang_program_SPIRV_get_size(program.get()));
}

std::string run_guarded(const std::string& source, const Listing& listing, bool only_preprocess) {
  static std::mutex mutex;  // so that no fork finds one of glslang's own locks taken
  const std::lock_guard lock(mutex);
  // The tables of built-in functions take longer to make than most shaders to compile. Forks inherit them.
  [[maybe_unused]] static const std::string warmed =
      glslang_initialize_process() != 0 ? run_glslang("#version 450\nvoid main() {}\n", false) : "";
  const auto result = run_isolated([&] { return run_glslang(source, only_preprocess); }, kMostSeconds);
  if (!result || (only_preprocess && result->size() > kLargestExpansionBytes)) {
    throw SourceError(
        listing.origin(1),
        "the source is too large or too deeply nested to compile, once its macros are expanded");
  }
  if (result->front() == kWorked) return result->substr(1);
  const std::string_view missing = "No function definition (body) found";
  if (const size_t at = result->find(missing); at != std::string::npos) {
    const size_t name = result->find_first_not_of(": \n", at + missing.size());
    throw SourceError(listing.end(), "there is no definition of the function " +
                                         result->substr(name, result->find('(', name) - name));
  }
  throw listing.error_from_log(result->substr(1));
}

}  // namespace

std::string preprocess(const std::string& source, const Listing& listing) {
  return run_guarded(source, listing, true);
}

std::vector<uint32_t> compile_to_spirv(const std::string& source, const Listing& listing) {
  const std::string bytes = run_guarded(source, listing, false);
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

}  // namespace hatviz::shade
