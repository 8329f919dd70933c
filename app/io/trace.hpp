// Chrome's trace format, which Perfetto opens too.
#pragma once

#include "support/timeline.hpp"

namespace hatviz {

std::string encode_trace(const std::vector<timeline::Event>& events);

}  // namespace hatviz
