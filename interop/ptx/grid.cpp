#include "interop/ptx/grid.hpp"

#include <cstdio>
#include <cstring>
#include <numeric>
#include <thread>

#include "interop/ptx/block.hpp"

namespace hatviz::ptx {

Grid::Grid(const Code& code, const Launch& launch, const std::vector<Region>& variables)
    : code_(code), launch_(launch), regions_(launch.memory), reported_(code.lines.size()) {
  regions_.insert(regions_.end(), variables.begin(), variables.end());
  std::ranges::sort(regions_, {}, &Region::address);
  for (size_t i = 0; i < code.parameters.size(); ++i) {
    const auto [offset, bytes] = code.parameters[i];
    parameters_.resize(offset + bytes);
    if (bytes > 0) std::memcpy(parameters_.data() + offset, launch.arguments[i], bytes);
  }
  // Steps of any length that shares no factor with the number of blocks reach each once.
  if (launch.seed == 0) return;
  stride_ = (launch.seed * 0x9E37'79B9'7F4A'7C15 >> 24) % launch.grid.volume();
  while (std::gcd(stride_, launch.grid.volume()) != 1) ++stride_;
}

Dim3 Grid::block_at(uint64_t turn) const {
  if (launch_.only_block) return *launch_.only_block;
  __extension__ using Wide = unsigned __int128;
  return launch_.grid.position(
      static_cast<uint64_t>((Wide{turn} * stride_ + launch_.seed) % launch_.grid.volume()));
}

Outcome Grid::run() {
  {
    std::vector<std::jthread> helpers;
    const uint64_t blocks = turns();
    const uint64_t threads =
        launch_.grid_barrier != 0 ? blocks : std::min(static_cast<uint64_t>(launch_.threads), blocks);
    try {
      for (uint64_t i = 1; i < threads; ++i) helpers.emplace_back([this] { work(); });
    } catch (const std::system_error&) {
      has_ended_ = true;  // or those that have started might wait for the rest
      throw;
    }
    work();
  }
  if (failure_) std::rethrow_exception(failure_);
  std::erase_if(outcome_.faults, [this](const Fault& fault) {
    return fault.kind == Fault::Kind::uninitialised && std::ranges::count(excused_, fault.where) > 0;
  });
  return std::move(outcome_);
}

void Grid::work() {
  try {
    Block block(*this, code_, launch_);
    try {
      for (uint64_t turn = next_turn_++; turn < turns() && !has_ended(); turn = next_turn_++)
        block.run(block_at(turn));
    } catch (const LaunchEnded&) {
      has_ended_ = true;
    }
    const std::lock_guard lock(mutex_);
    outcome_.profile.add(block.profile());
  } catch (const std::exception&) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    has_ended_ = true;
  }
}

const Region* Grid::region_near(uint64_t address) const {
  if (regions_.empty()) return nullptr;
  const auto above = std::ranges::upper_bound(regions_, address, {}, &Region::address);
  return &*(above == regions_.begin() ? above : above - 1);
}

void Grid::print(std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (launch_.print) return launch_.print(text);
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void Grid::report(Fault fault, uint32_t line) {
  const std::lock_guard lock(mutex_);
  if (outcome_.has_ended_early() || has_reported(fault.kind, line)) return;
  reported_[line] |= 1U << static_cast<int>(fault.kind);
  outcome_.faults.push_back(std::move(fault));
}

void Grid::excuse_read(uint32_t line) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(excused_, code_.lines[line]) == 0) excused_.push_back(code_.lines[line]);
}

}  // namespace hatviz::ptx
