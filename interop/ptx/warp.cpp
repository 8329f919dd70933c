#include "interop/ptx/warp.hpp"

#include <fmt/core.h>

#include <cstring>

#include "interop/ptx/grid.hpp"

namespace hatviz::ptx {
namespace {

std::string describe_access(Use use, unsigned bytes) {
  return fmt::format("{} {} byte{}",
                     !writes(use) ? "reads"
                     : reads(use) ? "updates"
                                  : "writes",
                     bytes, bytes == 1 ? "" : "s");
}

bool holds(const Region& region, uint64_t address, unsigned bytes) {
  const uint64_t offset = address - region.address;
  return offset < region.bytes && bytes <= region.bytes - offset;
}

/// Finishes "reads 4 bytes", for an address that no region holds.
std::string describe_stray(const Warp& warp, uint64_t address) {
  constexpr uint64_t kNear = 1 << 16;
  const Grid& grid = warp.block.grid;
  const auto& explain = warp.block.launch.explain_address;
  if (const std::string why = explain ? explain(address) : ""; !why.empty())
    return fmt::format("at {:#x}: {}", address, why);
  const Region* nearest = nullptr;
  uint64_t least = kNear;
  for (const Region* region : {grid.region_near(address), grid.region_near(address + kNear)}) {
    if (region == nullptr) continue;
    const uint64_t offset = address - region->address;
    const uint64_t distance =
        address < region->address ? 0 - offset : offset - std::min(offset, region->bytes);
    if (distance < least + (address < region->address || nearest != nullptr ? 0 : region->bytes)) {
      least = distance;
      nearest = region;
    }
  }
  if (nearest != nullptr)
    return fmt::format("out of bounds, at byte {} of a buffer of {}",
                       static_cast<int64_t>(address - nearest->address), nearest->bytes);
  if (address < kNear) return fmt::format("at {:#x}, through a null pointer", address);
  return fmt::format("at {:#x}, which is not in device memory", address);
}

}  // namespace

Warp::Warp(BlockState& owner, unsigned number) : block(owner), index(number) {
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const Dim3 position = block.launch.block.position(thread_of(lane));
    thread_index[0][lane] = position.x;
    thread_index[1][lane] = position.y;
    thread_index[2][lane] = position.z;
  }
}

void Warp::access(const Address& address, unsigned bytes, Use use, Pointers& found, const uint64_t* values) {
  std::array<uint64_t, kLanes> addresses;
  const auto* base = lanes<uint64_t>(address.base);
  const uint64_t kept = address.space == Space::shared ? UINT32_MAX : UINT64_MAX;
  for (unsigned lane = 0; lane < kLanes; ++lane) addresses[lane] = (base[lane] + address.offset) & kept;
  access(mask_, addresses.data(), address.space, bytes, use, found, address.is_counted, values);
}

void Warp::access(Mask mask, const uint64_t* addresses, Space space, unsigned bytes, Use use, Pointers& found,
                  bool is_counted, const uint64_t* values) {
  uint64_t low_bits = 0;
  for_each_lane(mask, [&](unsigned lane) { low_bits |= addresses[lane]; });
  for_each_lane((low_bits & (bytes - 1)) != 0 ? mask : 0, [&](unsigned lane) {
    if (const uint64_t excess = addresses[lane] & (bytes - 1); excess != 0)
      fail(Fault::Kind::misaligned, lane,
           fmt::format("{} at a misaligned address, {} past a multiple of {}", describe_access(use, bytes),
                       excess, bytes));
  });
  locate(mask, addresses, space, bytes, use, found, is_counted ? counters() : nullptr, values);
}

std::byte* Warp::touch(unsigned lane, uint64_t address, Space space, unsigned bytes, Use use) {
  std::array<uint64_t, kLanes> addresses{};
  addresses[lane] = address;
  Pointers found;
  locate(1U << lane, addresses.data(), space, bytes, use, found, nullptr, nullptr);
  return found[lane];
}

void Warp::locate(Mask mask, const uint64_t* addresses, Space space, unsigned bytes, Use use, Pointers& found,
                  Counters* counters, const uint64_t* values) {
  if (mask == 0) return;
  if (use >= Use::strong_read && reads(use)) knowledge.learn(block.published);
  if (space == Space::generic) {
    std::array<Mask, 4> in_window{};  // shared, local, parameters, and the rest
    std::array<uint64_t, kLanes> offsets{};
    for_each_lane(mask, [&](unsigned lane) {
      in_window[std::min<uint64_t>((addresses[lane] - kSharedWindow) / kWindowBytes, 3)] |= 1U << lane;
      offsets[lane] = addresses[lane] % kWindowBytes;
    });
    locate(in_window[0], offsets.data(), Space::shared, bytes, use, found, counters, values);
    locate(in_window[1], offsets.data(), Space::local, bytes, use, found, counters, values);
    locate(in_window[2], addresses, Space::parameter, bytes, use, found, counters, values);
    locate(in_window[3], addresses, Space::global, bytes, use, found, counters, values);
  } else if (space == Space::shared) {
    block.shared.touch_all(*this, mask, addresses, bytes, use, values);
    for_each_lane(mask, [&](unsigned lane) { found[lane] = block.shared.data() + addresses[lane]; });
    if (counters != nullptr) count_shared_request(*counters, mask, addresses, bytes);
  } else if (space == Space::local || space == Space::parameter) {
    access_private(mask, addresses, bytes, use, found);
  } else {
    access_global(mask, addresses, bytes, use, found);
    if (counters != nullptr) count_global_request(*counters, mask, addresses, bytes);
  }
  if (counters != nullptr && block.launch.observe && (space == Space::shared || space == Space::global))
    block.launch.observe(
        {&block.code.lines[line_], space == Space::shared, writes(use), index, mask, addresses, bytes});
}

// A value counts as written if any of its bytes is: a structure is copied with its padding.
void Warp::access_global(Mask mask, const uint64_t* addresses, unsigned bytes, Use use, Pointers& found) {
  Region region = recent_;
  for_each_lane(mask, [&](unsigned lane) {
    const uint64_t address = addresses[lane];
    if (!holds(region, address, bytes)) [[unlikely]] {
      const Region* near = block.grid.region_near(address);
      if (near == nullptr || !holds(*near, address, bytes))
        fail(Fault::Kind::out_of_bounds, lane,
             describe_access(use, bytes) + " " + describe_stray(*this, address));
      region = *near;
    }
    const uint64_t offset = address - region.address;
    found[lane] = region.host + offset;
    if (region.written == nullptr) return;
    uint8_t* flags = region.written + offset;
    if (reads(use) && flags[0] == 0 && std::count(flags, flags + bytes, 0) == bytes &&
        !has_reported(Fault::Kind::uninitialised)) {
      report(Fault::Kind::uninitialised, lane,
             fmt::format("{} that nothing has written, at byte {} of a buffer of {}",
                         describe_access(use, bytes), offset, region.bytes));
    }
    if (!writes(use) || (reads(use) && flags[0] != 0)) return;
    bytes == 4 ? std::memset(flags, 1, 4) : std::memset(flags, 1, bytes);
  });
  recent_ = region;
}

void Warp::access_private(Mask mask, const uint64_t* addresses, unsigned bytes, Use use, Pointers& found) {
  const std::span<std::byte> parameters = block.grid.parameters();
  const Region of_kernel{kParameterWindow, parameters.size()};
  const Region stack{0, block.code.stack_bytes};
  for_each_lane(mask, [&](unsigned lane) {
    const uint64_t address = addresses[lane];
    if (holds(stack, address, bytes)) {
      found[lane] = local_memory_ + lane * stack.bytes + address;
    } else if (holds(of_kernel, address, bytes) && !writes(use)) {
      found[lane] = parameters.data() + (address - kParameterWindow);
    } else {
      const bool is_parameter = address / kWindowBytes == kParameterWindow / kWindowBytes;
      fail(Fault::Kind::out_of_bounds, lane,
           fmt::format("{} out of bounds, at byte {} of {}, of {}", describe_access(use, bytes),
                       static_cast<int32_t>(address),
                       is_parameter ? "the kernel's parameters" : "its local memory",
                       is_parameter ? of_kernel.bytes : stack.bytes));
    }
  });
}

bool Warp::has_reported(Fault::Kind kind) const {
  return block.grid.has_reported(kind, line_);
}

void Warp::report(Fault::Kind kind, unsigned lane, std::string what) const {
  block.grid.report({kind, block.code.info.name, block.code.lines[line_], block.index,
                     block.launch.block.position(thread_of(lane)), std::move(what)},
                    line_);
}

void Warp::fail(Fault::Kind kind, unsigned lane, std::string what) const {
  report(kind, lane, std::move(what));
  throw LaunchEnded{};
}

void Warp::synchronise(Mask lanes) {
  const uint32_t now = block.shared.tick();
  if ((live_ & ~lanes) == 0) {
    knowledge.of_warp[index] = now;
    return;
  }
  std::array<uint32_t, kLanes> joined{};
  for_each_lane(lanes, [&](unsigned lane) { join(joined, knowledge.of_lane[lane]); });
  for_each_lane(lanes, [&](unsigned lane) { joined[lane] = now; });
  for_each_lane(lanes, [&](unsigned lane) { knowledge.of_lane[lane] = joined; });
}

std::array<uint32_t, 32> Warp::publish() {
  std::array<uint32_t, 32> times = knowledge.of_warp;
  times[index] = block.shared.tick();
  return times;
}

}  // namespace hatviz::ptx
