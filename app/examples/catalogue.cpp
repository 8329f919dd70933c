// The table of examples.
#include <array>

#include "app/examples/compute/compute.hpp"
#include "app/examples/detect/detect.hpp"
#include "app/examples/example.hpp"
#include "app/examples/mandel/mandel.hpp"
#include "app/examples/nbody/nbody.hpp"
#include "app/examples/shaders/shaders.hpp"
#include "support/text.hpp"

namespace hatviz {

std::span<const ExampleInfo* const> examples() {
  static const std::array table{
      &mandel::info(),      &nbody::info(),          &shade::info(),
      &detect::info(),      &compute::vecadd_info(), &compute::matmul_info(),
      &compute::dft_info(), &compute::fft_info(),    &compute::attention_info(),
  };
  return table;
}

const ExampleInfo* find_example(std::string_view name) {
  for (const ExampleInfo* example : examples()) {
    if (example->name == to_lower(name) || (!name.empty() && example->alias == to_lower(name)))
      return example;
  }
  return nullptr;
}

}  // namespace hatviz
