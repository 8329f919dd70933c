// Where each block's bodies are on the picture, and the nodes of the tree.
#pragma once

#include "app/core/capabilities/block_layout.hpp"
#include "kernels/nbody/film.hpp"

namespace hatviz::nbody {

BlockMap map_of_bodies(Device& device, const Simulation& simulation, const Exposure& exposure);

}  // namespace hatviz::nbody
