#include "kernels/kernel_edit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "embedded/kernel_sources.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

constexpr std::string_view kKernelStart = "KERNEL void ";
constexpr std::string_view kKnobsStart = "// hatviz knobs:";

size_t definition_in(std::string_view text, std::string_view kernel) {
  return text.find(fmt::format("{}{}(", kKernelStart, kernel));
}

/// The function round `at`, from the empty line above it to its closing brace.
KernelSource excerpt_at(std::string_view file, std::string_view text, size_t at) {
  const auto line_at = [&](size_t offset) {
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
  };
  return {file, text, line_at(text.rfind("\n\n", at) + 2), line_at(text.find("\n}\n", at)) + 1};
}

/// Without white space.
std::string parameters_at(std::string_view text, size_t at) {
  std::string list(text.substr(at, text.find(')', at) - at));
  std::erase_if(list, [](char letter) { return letter == ' ' || letter == '\n' || letter == '\t'; });
  return list;
}

/// Puts includes in place as the build does, but with #line, so that messages name each file's own lines.
std::string expanded(std::string_view file, std::string_view replaced, const KernelEdit& edit, int depth) {
  constexpr std::string_view kInclude = "#include \"kernels/";
  constexpr int kDeepest = 8;
  const auto& sources = embedded::kernel_sources();
  std::string name = file == replaced ? printable(edit.name, 4096) : "kernels/" + std::string(file);
  std::ranges::replace_if(
      name, [](char letter) { return letter == '"' || letter == '\\'; }, '_');
  if (depth > kDeepest) throw InputError(fmt::format("'{}' includes itself", name));
  std::string text = fmt::format("#line 1 \"{}\"\n", name);
  int number = 0;
  for (const std::string_view line : lines_of(file == replaced ? edit.text : sources.at(file))) {
    ++number;
    const std::string_view other =
        line.starts_with(kInclude) ? line.substr(kInclude.size(), line.rfind('"') - kInclude.size()) : "";
    text +=
        sources.contains(other)
            ? fmt::format("{}#line {} \"{}\"\n", expanded(other, replaced, edit, depth + 1), number + 1, name)
            : std::string(line) + "\n";
  }
  return text;
}

}  // namespace

std::optional<KernelSource> find_kernel_source(std::string_view launch) {
  const std::string literal = fmt::format("\"{}\"", launch);
  std::optional<KernelSource> host;
  for (const auto& [file, text] : embedded::kernel_sources()) {
    if (const size_t at = definition_in(text, launch); at != std::string_view::npos)
      return excerpt_at(file, text, at);
    if (const size_t at = text.find(literal); at != std::string_view::npos) host = excerpt_at(file, text, at);
  }
  return host;
}

KernelSource source_of(const KernelCode& code) {
  if (code.module != nullptr) return find_kernel_source(code.function).value();
  const std::string_view text = embedded::kernel_sources().at(code.host_file);
  return excerpt_at(code.host_file, text, text.find(fmt::format(" {}(", code.function)));
}

bool KernelEdit::defines(std::string_view kernel) const {
  return definition_in(text, kernel) != std::string::npos;
}

Knobs KernelEdit::knobs_for(const KernelVariant& kernel) const {
  const size_t at = text.rfind(kKnobsStart);
  if (at == std::string::npos) return {};
  Knobs knobs;
  for (const Knob& knob : kernel.knobs) knobs[std::string(knob.name)] = knob.value_in({});
  for (const std::string& word :
       split(text.substr(at, text.find('\n', at) - at).substr(kKnobsStart.size()), ' ')) {
    const std::string knob_name = word.substr(0, word.find('='));
    const auto knob = std::ranges::find(kernel.knobs, knob_name, &Knob::name);
    if (knob == kernel.knobs.end())
      throw InputError(fmt::format("the {} kernel has no knob {}", kernel.name, quote(knob_name)));
    const int64_t value = parse_integer(word.substr(word.find('=') + 1)).value_or(0);
    if (!knob->takes(value))
      throw InputError(fmt::format("{} takes a power of two from {} to {}, not {}", knob->name, knob->least,
                                   knob->most, quote(word)));
    knobs[knob_name] = static_cast<unsigned>(value);
  }
  return knobs;
}

std::string KernelEdit::with_knobs(const Knobs& knobs) const {
  std::string result = text;
  if (const size_t at = result.rfind(kKnobsStart); at != std::string::npos)
    result.erase(at, std::min(result.find('\n', at), result.size()) - at + 1);
  if (knobs.empty()) return result;
  if (!result.ends_with('\n')) result += '\n';
  result += kKnobsStart;
  for (const auto& [knob, value] : knobs) result += fmt::format(" {}={}", knob, value);
  return result + "\n";
}

// The host packs the arguments, so other parameters would be read from the wrong bytes.
void KernelEdit::validate() const {
  bool has_built_in = false;
  for (size_t at = 0; (at = text.find(kKernelStart, at)) != std::string::npos; ++at) {
    const size_t start = at + kKernelStart.size();
    const std::string kernel = text.substr(start, text.find('(', start) - start);
    const std::optional<KernelSource> own = find_kernel_source(kernel);
    const size_t original = own ? definition_in(own->text, kernel) : std::string::npos;
    if (original == std::string::npos) continue;
    has_built_in = true;
    if (parameters_at(text, at) == parameters_at(own->text, original)) continue;
    throw InputError(
        fmt::format("{}:{}: {} must keep its parameters, which hatviz fills", name,
                    1 + std::count(text.begin(), text.begin() + static_cast<ptrdiff_t>(at), '\n'), kernel));
  }
  if (!has_built_in)
    throw InputError(fmt::format(
        "'{}' defines none of hatviz's kernels. Start from a copy of one, which the window's Save gives",
        name));
}

EditedKernels::EditedKernels(Device& device, std::shared_ptr<const KernelEdit> edit)
    : device_(device), edit_(std::move(edit)) {
  if (!device.info().traits.has_compiler)
    throw InputError(fmt::format("{} compiles no kernels. An edited one runs on cuda, opencl or emu",
                                 device.info().backend));
  edit_->validate();
  device.substitute = this;
}

// A program must outlive its launches.
EditedKernels::~EditedKernels() {
  if (device_.substitute == this) device_.substitute = nullptr;
  try {
    device_.finish();
  } catch (const std::exception&) {
    return;  // the device is lost, and the launches with it
  }
}

Kernel EditedKernels::kernel_for(const Kernel& kernel) {
  if (kernel.entry->function != nullptr) return kernel;
  if (!programs_.contains(kernel.entry)) {
    try {
      programs_[kernel.entry] =
          edit_->defines(kernel.entry->name)
              ? device_.compile({kernel.entry->name, source_of(kernel), kernel.entry->parameters})
              : nullptr;
    } catch (const CompileError& error) {
      throw InputError(error.what());
    }
  }
  const std::unique_ptr<Program>& program = programs_.at(kernel.entry);
  return program ? program->kernel() : kernel;
}

std::string EditedKernels::source_of(const Kernel& kernel) const {
  const std::string_view built = kernel.module->source;
  if (!edit_->defines(kernel.entry->name)) return std::string(built);
  is_used_ = true;
  size_t end = 0;  // of the module's own macros, which come before its file
  while (built.substr(end).starts_with("#define ")) end = built.find('\n', end) + 1;
  return std::string(built.substr(0, end)) +
         expanded(kernel.module->file, find_kernel_source(kernel.entry->name).value().file, *edit_, 0);
}

}  // namespace hatviz
