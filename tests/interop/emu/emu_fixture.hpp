// A fresh emulated machine for each test, and direct calls to its driver.
#pragma once

#include "interop/cuda/handles.hpp"
#include "interop/emu/emu.hpp"
#include "modules/faulty_specimens.hpp"
#include "support/error.hpp"
#include "tests/kit/devices.hpp"

namespace hatviz::test {

class EmuTest : public ::testing::Test {
 protected:
  void SetUp() override { emu::reset(); }
  void TearDown() override { emu::reset(); }

  static Kernel specimen(std::string_view name) { return {modules::faulty_specimens(), name}; }
  static auto violation(const std::string& part) { return ::testing::Contains(HasSubstr(part)); }
};

/// What a program that uses the driver by hand would hold.
struct RawCuda {
  RawCuda() {
    CUmodule module = nullptr;
    driver.call(driver.ModuleLoadData, &module, modules::faulty_specimens().fatbin.data());
    driver.call(driver.ModuleGetFunction, &fill_function, module, "fill");
  }

  /// Sets 16 words to 7.
  CUresult fill(CUdeviceptr words, const cuda::Stream& on) const {
    int shift = 0;
    unsigned value = 7;
    std::array<void*, 3> arguments{&words, &shift, &value};
    return driver.LaunchKernel(fill_function, 1U, 1U, 1U, 16U, 1U, 1U, 0U, on.get(), arguments.data(),
                               nullptr);
  }

  const cuda::Driver& driver = emu::driver();
  cuda::Context context{driver, 0};
  cuda::Stream stream = cuda::make_stream(context);
  cuda::Stream other_stream = cuda::make_stream(context);
  CUfunction fill_function = nullptr;
};

}  // namespace hatviz::test
