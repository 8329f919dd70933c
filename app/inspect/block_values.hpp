// One figure for each block of a study, as an overlay colours it.
#pragma once

#include "app/inspect/study.hpp"
#include "support/media/npy.hpp"

namespace hatviz {

/// A share, such as idle lanes of all lanes. For a cost, `whole` is 1.
struct BlockValue {
  double part = 0;
  double whole = 0;

  double ratio() const { return whole > 0 ? part / whole : 0; }
};

/// Of one block, or of one line.
BlockValue value_of(Overlay overlay, const Counters& counters);
/// A block that has not been sampled takes the figure of the nearest that has.
std::vector<BlockValue> block_values(const Study& study, Overlay overlay);
/// "12,400 instructions", "31% of lanes idle"
std::string describe_value(const Study& study, Overlay overlay, double value);
/// Where divergence or memory lies on its fixed scale, from 0 to 1.
double heat_of(Overlay overlay, double ratio);

/// As [rows, columns] if the blocks tile the cells, with those of one tile summed. Otherwise in one row.
NamedArray block_cost_array(const Study& study);

}  // namespace hatviz
