// What a study found, in words and as a chart of its units against time.
#pragma once

#include "app/inspect/study.hpp"

namespace hatviz {

/// How the overlay's figures were got: measured, counted or sampled, of which kernel, and where.
std::string describe_method(const Study& study, Overlay overlay);
/// Of the whole kernel: "2.0 sectors a request, where 1.5 would do". Empty if there is nothing to add.
std::string describe_totals(const Study& study, Overlay overlay);

/// A row for each SM or thread, with time across.
struct UnitChart {
  Image image{Size{}};
  std::string caption{};
};
/// For a sampled study it is a model: each SM takes the next block when it has issued the last one's
/// instructions.
UnitChart chart_units(const Study& study);

/// The instructions that a line of the source became, within one kernel's PTX. A `file` is matched by its
/// end.
std::string ptx_of_line(std::string_view ptx, std::string_view kernel, std::string_view file, int line);

}  // namespace hatviz
