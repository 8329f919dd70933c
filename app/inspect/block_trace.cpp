#include "app/inspect/block_trace.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace hatviz {
namespace {

/// Calls `visit` with each lane in the mask that uses this memory, and the first element that it uses.
template <class Visit>
void visit_elements(const MemoryRequest& request, uint32_t lanes, DeviceSpan memory, size_t element_bytes,
                    const Visit& visit) {
  for (lanes &= request.lanes; lanes != 0; lanes &= lanes - 1) {
    const auto lane = static_cast<unsigned>(std::countr_zero(lanes));
    const uint64_t offset = request.addresses[lane] - memory.handle;
    for (uint64_t at = offset; offset < memory.bytes && at < offset + request.bytes; at += element_bytes)
      visit(lane, at / element_bytes);
  }
}

/// Elements of each input, and the whole pixels that they lie in.
class ReadElements {
 public:
  explicit ReadElements(const BlockMap& map) : inputs_(map.inputs), elements_(inputs_.size()) {}

  void add(const MemoryRequest& request, uint32_t lanes) {
    constexpr size_t kMostElements = 1 << 16;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (elements_[i].size() >= kMostElements) continue;
      visit_elements(request, lanes, inputs_[i].memory, inputs_[i].element_bytes,
                     [&](unsigned /*lane*/, uint64_t element) { elements_[i].insert(element); });
    }
  }

  std::vector<Rectangle> areas(bool outlined) const {
    constexpr size_t kMostAreas = 8000;
    std::set<Rectangle> found;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (inputs_[i].is_outlined != outlined) continue;
      for (const uint64_t element : elements_[i]) {
        const std::optional<Rectangle> area = inputs_[i].area_of(element);
        if (area && area->right > area->left && area->bottom > area->top && found.size() < kMostAreas)
          found.insert({std::floor(area->left), std::floor(area->top), std::ceil(area->right),
                        std::ceil(area->bottom)});
      }
    }
    return {found.begin(), found.end()};
  }

 private:
  const std::vector<BlockMap::Input>& inputs_;
  std::vector<std::set<uint64_t>> elements_;
};

/// Requests more than this far apart are taken to be to different arrays.
bool is_like(const WarpRequest& kept, const MemoryRequest& request) {
  const uint64_t near = request.is_shared ? 256 : 4096;
  const uint64_t first = kept.addresses.at(static_cast<size_t>(std::countr_zero(kept.lanes)));
  const uint64_t second = request.addresses[std::countr_zero(request.lanes)];
  return kept.is_shared == request.is_shared && kept.is_write == request.is_write &&
         std::max(first, second) - std::min(first, second) < near;
}

}  // namespace

ThreadTable threads_of(const Study& study, const StudiedBlock& block, const Patch& patch) {
  constexpr int64_t kMostCells = 1 << 18;
  const auto& thread_at = study.launch_of(block).coverage.thread_at;
  const bool has_stores = study.sampler() != nullptr && study.map().stored;
  if (patch.area() > kMostCells || (!thread_at && !has_stores)) return {};
  ThreadTable table{patch, std::vector(static_cast<size_t>(patch.area()), ThreadTable::kNone)};
  const auto fill = [&](const Patch& part, const auto& thread_of) {
    for (int64_t y = std::max(part.y, patch.y); y < std::min(part.y + part.height, patch.y + patch.height);
         ++y) {
      for (int64_t x = std::max(part.x, patch.x); x < std::min(part.x + part.width, patch.x + patch.width);
           ++x)
        table.threads[static_cast<size_t>((y - patch.y) * patch.width + x - patch.x)] =
            static_cast<int>(thread_of(x, y));
    }
  };
  const Dim3 index = study.index_of(block);
  if (thread_at) {
    fill(study.map().cells, [&](int64_t x, int64_t y) { return thread_at(index, x, y); });
    return table;
  }
  const DeviceSpan output = study.sampler()->output_of(block.launch);
  study.sampler()->run_block(block.launch, index, [&](const MemoryRequest& request) {
    if (request.is_shared || !request.is_write) return;
    visit_elements(request, ~0U, output, sizeof(float), [&](unsigned lane, uint64_t element) {
      fill(study.map().stored(element),
           [&](int64_t /*x*/, int64_t /*y*/) { return 32 * request.warp + lane; });
    });
  });
  return table;
}

BlockTrace trace_block(const Study& study, const StudiedBlock& block, unsigned thread) {
  constexpr size_t kMostRequestsInLine = 2;
  BlockTrace trace;
  ReadElements by_thread(study.map());
  ReadElements by_block(study.map());
  bool has_read_shared = false;
  std::map<const SourceLine*, std::vector<WarpRequest>*> lines;
  study.sampler()->run_block(block.launch, study.index_of(block), [&](const MemoryRequest& request) {
    has_read_shared |= request.is_shared && !request.is_write;
    const bool is_global_read = !request.is_shared && !request.is_write;
    if (is_global_read && !has_read_shared) by_block.add(request, ~0U);
    if (request.warp != thread / 32) return;
    if (is_global_read) by_thread.add(request, 1U << thread % 32);
    std::vector<WarpRequest>*& kept = lines[request.where];
    if (kept == nullptr) kept = &trace.requests[*request.where];
    if (kept->size() == kMostRequestsInLine ||
        std::ranges::any_of(*kept, [&](const WarpRequest& other) { return is_like(other, request); }))
      return;
    kept->push_back({request.is_shared, request.is_write, request.lanes, {}, request.bytes});
    std::copy_n(request.addresses, 32, kept->back().addresses.begin());
  });
  trace.read = by_thread.areas(false);
  trace.opened = by_thread.areas(true);
  if (has_read_shared) trace.tile = by_block.areas(false);
  return trace;
}

}  // namespace hatviz
