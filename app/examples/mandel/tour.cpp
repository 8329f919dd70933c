// Deep locations. Each was found by aiming beside one minibrot, and asking Newton's method for the next.
#include "app/examples/mandel/mandel.hpp"

namespace hatviz::mandel {

std::span<const Place> tour() {
  static const std::vector<Place> table{};
  return table;
}

}  // namespace hatviz::mandel
