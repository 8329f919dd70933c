// --help, HAT=HELP and --version, written from the tables.
#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/option_table.hpp"
#include "app/cli/vocabulary.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

void print_entry(std::string_view term, std::string_view text) {
  constexpr size_t kIndent = 24;
  constexpr size_t kWidth = 100;
  std::string line = fmt::format("  {:<{}}", term, kIndent - 3);
  for (const std::string& word : split(text, ' ')) {
    if (line.size() + word.size() >= kWidth) {
      fmt::print("{}\n", line);
      line.assign(kIndent - 1, ' ');
    }
    line += " " + word;
  }
  fmt::print("{}\n", line);
}

void print_parameters(const ExampleInfo& example) {
  fmt::print("\nParameters of {}, {}:\n", example.name, example.summary);
  for (const Parameter& parameter : example.parameters) {
    const Flag flag = flag_of(example, parameter);
    print_entry(fmt::format("--{} {}", flag.name, flag.value_name), flag.help);
  }
  fmt::print("\nKernels:\n");
  for (const KernelVariant& kernel : example.kernels) print_entry(kernel.name, kernel.summary);
}

}  // namespace

int print_help(const Options& options) {
  fmt::print(
      "hatviz: GPU computing by eye\n\n"
      "Usage:\n"
      "  hatviz [EXAMPLE] [FILE] [OPTIONS]              open the window\n"
      "  hatviz --headless [EXAMPLE] [FILE] [OPTIONS]   write EXAMPLE.png; needs no display\n"
      "  hatviz COMPUTE-EXAMPLE [FILE...] [OPTIONS]     time its kernels in the terminal; --window opens it\n"
      "  hatviz slurm [EXAMPLE] [FILE] [OPTIONS]        print an sbatch script that shares a headless run\n"
      "  hatviz list | devices\n"
      "  hatviz manual | completion bash|zsh            print the man page, or a shell's completion\n"
      "  hatviz doctor                                  examine this machine, and say how to fix it\n"
      "  hatviz selftest | tune | bench [EXAMPLE...]    prove, tune or measure the kernels\n"
      "  hatviz compare OLD.json NEW.json               what changed between two benchmarks\n"
      "  hatviz compile SHADER                          compile it with NVRTC; needs no GPU\n\n"
      "FILE is a PNG, preset, bookmark or report that hatviz wrote, a shader, a photo, a file of bodies,\n"
      "another explorer's Mandelbrot location, a .npy array or a WAV sound; flags override it.\n\n"
      "Examples:\n");
  for (const ExampleInfo* example : examples()) print_entry(example->name, example->summary);
  fmt::print("\nOptions:\n");
  for (const CommonOption& option : common_options()) {
    print_entry(fmt::format("--{} {}", option.name, option.value_name), option.help);
  }
  if (options.example_is_named) print_parameters(*options.example);
  fmt::print(
      "\n'hatviz EXAMPLE --help' lists its parameters, and 'HAT=HELP hatviz' what HAT= takes.\n"
      "Exit status: 0 done, 1 a check failed, 2 bad input or unwritable output, 3 the back end failed.\n");
  return kExitDone;
}

int print_hat_help() {
  fmt::print("HAT= takes a comma-separated list of:\n");
  for (const HatWord& word : hat_words()) print_entry(word.name, word.help);
  return kExitDone;
}

int print_version() {
  fmt::print("hatviz {}\n", HATVIZ_VERSION);
  return kExitDone;
}

}  // namespace hatviz
