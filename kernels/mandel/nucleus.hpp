// Finds a minibrot by Newton's method.
#pragma once

#include <functional>

#include "kernels/mandel/view.hpp"

namespace hatviz::mandel {

struct Nucleus {
  std::string re;
  std::string im;
  uint32_t period;
  Wide size;  ///< its scale and turn, where the whole set has 1
};

/// The one of lowest period within about `radius` of the view's centre, if there is any within its limit.
/// `keep_going` is told what is being done, and stops the search by returning false.
std::optional<Nucleus> find_nucleus(const View& view, Wide radius,
                                    const std::function<bool(const std::string& doing)>& keep_going);

}  // namespace hatviz::mandel
