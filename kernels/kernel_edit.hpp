// The kernels' own source files, and a user's text in place of one.
#pragma once

#include "kernels/variant.hpp"

namespace hatviz {

/// Where a kernel is written. Lines count from 1, and begin with the comment above it.
struct KernelSource {
  std::string_view file;  ///< under kernels/
  std::string_view text;  ///< the whole file
  int first_line = 0;
  int last_line = 0;
};
/// By the name of a launch; nothing for one that is compiled at run time.
std::optional<KernelSource> find_kernel_source(std::string_view launch);
KernelSource source_of(const KernelCode& code);

/// It replaces every built-in kernel that it defines, with the rest of that kernel's file.
struct KernelEdit {
  std::string name;  ///< as messages call its file
  std::string text;

  bool defines(std::string_view kernel) const;
  /// From a line such as "// hatviz knobs: BLOCK=64 STRIDE=8". Throws InputError.
  Knobs knobs_for(const KernelVariant& kernel) const;
  /// The text with that line at its end, so that no other line moves.
  std::string with_knobs(const Knobs& knobs) const;
  /// Throws InputError unless it defines a built-in kernel, and gives each the parameters that it has.
  void validate() const;
};

/// The device's substitute, for as long as it lives.
class EditedKernels final : public Device::Substitute {
 public:
  /// Throws InputError, also for a device that compiles nothing.
  EditedKernels(Device& device, std::shared_ptr<const KernelEdit> edit);
  EditedKernels(const EditedKernels&) = delete;
  EditedKernels& operator=(const EditedKernels&) = delete;
  ~EditedKernels();

  /// Throws InputError with the compiler's messages.
  Kernel kernel_for(const Kernel& kernel) override;
  std::string source_of(const Kernel& kernel) const override;
  /// Whether any launch so far has had the user's text.
  bool is_used() const { return is_used_; }

 private:
  Device& device_;
  mutable bool is_used_ = false;
  std::shared_ptr<const KernelEdit> edit_;
  std::map<const KernelEntry*, std::unique_ptr<Program>> programs_;  ///< null for one that stays as it is
};

}  // namespace hatviz
