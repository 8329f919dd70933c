// Brings a simulation to the step that a scene asks for, and keeps account of what it conserves.
#include <fmt/core.h>

#include <cmath>

#include "app/examples/nbody/block_map.hpp"
#include "app/examples/nbody/formats.hpp"
#include "app/examples/nbody/nbody.hpp"
#include "app/examples/nbody/presets.hpp"
#include "kernels/nbody/reference.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"

namespace hatviz::nbody {
namespace {

constexpr int64_t kStepsPerAccount = 8;  ///< in the window; the potential makes a step half as dear again
constexpr size_t kAccountsKept = 240;
constexpr double kCatchUpPictureMs = 120;
constexpr double kAlarmingDrift = 0.05;
constexpr double kFinestShare = 1e-4;  ///< of the system's radius: a softening below this goes unnoticed
constexpr double kTrailFades = 8;      ///< after so many, a trail is black

/// The state of a run that does not depend on the device, and so can move to another.
struct Run {
  Params origin;
  std::shared_ptr<const System> system;
  int64_t step = 0;
  double time = 0;
  std::optional<Totals> first{};
  Totals last{};
  int64_t last_step = -1;
  std::string hint{};  ///< about a file's units
  Trace energy{"Energy drift"};
  Trace momentum{"Momentum drift"};
};

struct Carried {
  Run run;
  Bodies bodies;
  bool mid_step;
};

System system_for(const Params& params) {
  if (const auto& file = params.get<std::string>("file"); !file.empty()) {
    Loaded loaded = load_bodies(file);
    if (!loaded.recipe) fit(loaded.system, params.number("gravity"));
    return std::move(loaded.system);
  }
  const Preset& preset = find_preset(params.get<std::string>("preset"));
  return make_system(preset, static_cast<size_t>(params.number_or("size", static_cast<double>(preset.count))),
                     static_cast<uint64_t>(params.get<int64_t>("seed")), params.number("gravity"));
}

std::string hint_about_units(const Totals& totals, double gravity) {
  const double ratio = totals.kinetic / -totals.potential;
  if (!std::isfinite(ratio) || (ratio < 3 && ratio > 1e-3) || totals.kinetic == 0) return "";
  return fmt::format(
      "these bodies' kinetic energy is {:.3g} times their binding energy, so their units may need another G: "
      "about "
      "{:.3g} would balance them. --gravity is 43007.1 for kpc, km/s and 1e10 suns, and 6.6743e-11 for SI",
      ratio, 2 * gravity * ratio);
}

template <class Value>
NamedArray array_of(std::string name, std::vector<size_t> shape, const std::vector<Value>& values) {
  return {std::move(name),
          "<f8",
          std::move(shape),
          {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)}};
}

class NbodyRunner final : public Runner, public Tunable, public BlockLayout {
 public:
  NbodyRunner(Device& device, const KernelVariant& kernel)
      : Tunable(example(), kernel, device.info()), device_(device), kernel_(kernel) {}

  void configure(const Scene& scene, bool progressive) override {
    const Params& params = scene.params;
    is_live_ = progressive;
    const bool is_preset = params.get<std::string>("file").empty();
    target_ = steps_before(params) + std::llround(scene.time * kStepsPerSecond);
    // A file's time step is fitted to G, so a new G fits it again. Its bodies go on, unless the old G was
    // wrong for them.
    const bool is_new = !run_.system || has_other_bodies(run_.origin, params) || target_ < run_.step ||
                        (!run_.hint.empty() && run_.origin["gravity"] != params["gravity"]);
    if (is_new) {
      simulation_.reset();
      carried_.reset();
      film_.reset();
      run_ = {params, std::make_shared<System>(system_for(params))};
    } else if (!is_preset && run_.origin["gravity"] != params["gravity"]) {
      run_.system = std::make_shared<System>(system_for(params));
      run_.origin = params;
    }
    set_up(params);
    if (!film_) film_.emplace(device_, run_.system->tints);
    exposure_ = exposure_of(scene, *run_.system);
    film_->set_exposure(exposure_);
    if (!is_live_ && !run_.first) take_account_now();
    frame_start_ = run_.step;
    if (target_ > run_.step) begin_timing();
    unseen_ = true;
  }

  void restart() override {
    if (run_.step != frame_start_) {
      run_.step = 0;
      run_.time = 0;
      run_.last_step = -1;
      simulation_.reset();
      simulation_ = Simulation::create(device_, kernel_, recipe_.arithmetic, run_.system->bodies,
                                       recipe_.physics, false, tuning().knobs);
      film_->set_exposure({.size = exposure_.size});
      film_->set_exposure(exposure_);
      const int64_t target = std::exchange(target_, frame_start_);
      if (frame_start_ > 0) advance({});
      target_ = target;
    }
    if (run_.step == 0) simulation_->forget_forces(accounting_ = is_live_);
    if (!is_complete()) begin_timing();
  }

  Progress advance(const Budget& budget) override {
    const Stopwatch slice;
    while (!is_complete() && slice.elapsed_ms() < budget.ms) {
      if (simulation_->is_settled()) begin_step();
      const bool was_mid_step = simulation_->is_mid_step();
      const bool has_settled = simulation_->work();
      if (is_live_) device_.finish();
      if (!has_settled) continue;
      ++evaluations_;
      // Headless, every step leaves its trail, so that a picture is the same however it is reached.
      if (was_mid_step &&
          (!is_live_ || static_cast<double>(target_ - run_.step) < kTrailFades * exposure_.trail_steps)) {
        film_->extend_trails(simulation_->state(), recipe_.physics.time_step);
      }
      if (std::exchange(accounting_, false)) take_account();
    }
    work_ms_ += slice.elapsed_ms();
    const bool has_moved_on = run_.step != shown_step_ && since_picture_.elapsed_ms() > kCatchUpPictureMs;
    return {
        .has_news = unseen_ || is_complete() || has_moved_on,
        .complete = is_complete(),
        .fraction = is_complete() ? 1 : static_cast<double>(run_.step) / static_cast<double>(target_ + 1)};
  }

  void resolve(const Target& target) override {
    film_->develop(simulation_->state(), target);
    unseen_ = false;
    shown_step_ = run_.step;
    since_picture_.restart();
  }

  std::vector<float> levels() override { return film_->levels(); }
  bool remembers() const override { return true; }

  Measurement measure() override {
    if (!is_live_ && run_.last_step != run_.step) take_account_now();
    const Physics& physics = recipe_.physics;
    const auto count = static_cast<double>(run_.system->bodies.size());
    const bool is_tree = physics.solver == Solver::tree;
    Measurement result{evaluations_ * (is_tree ? count / 1e6 : count * count / 1e9),
                       is_tree ? "Mbodies/s" : "Ginteractions/s", work_ms_};
    result.figures = {
        {"size", "Bodies", static_cast<int64_t>(count), "How many masses pull on each other"},
        {"solver", "Solver", is_tree ? "tree" : "direct",
         "Direct sums every pair; a tree takes a far group as one mass"},
        {"steps", "Step", run_.step, "Time steps since the start"},
        {"time", "Time", run_.system->time + run_.time, "The simulated time, in the bodies' own units"},
        {"dt", "", physics.time_step},
        {"softening", "", physics.softening},
        {"trails", "", static_cast<int64_t>(exposure_.trail_steps)},
        {"energy_start", "", run_.first->energy()},
        {"energy_end", "", run_.last.energy()},
        {"kinetic_start", "", run_.first->kinetic},
        {"potential_start", "", run_.first->potential},
        {"energy_drift", "", run_.energy.values.back()},
        {"momentum_drift", "", run_.momentum.values.back()}};
    result.unit_help = is_tree ? "Millions of bodies whose force is found in a second"
                               : "Billions of pairs of bodies in a second";
    result.flops = is_tree ? 0 : evaluations_ * count * count * kFlopsPerInteraction;
    result.is_double = recipe_.arithmetic != Arithmetic::float32;
    result.bytes = evaluations_ * count * (result.is_double ? 64 : 32);
    result.traces = {run_.energy, run_.momentum};
    result.remark = run_.hint;
    if (simulation_->least_softening() > std::max(physics.softening, kFinestShare * run_.system->radius)) {
      result.remark = fmt::format("a body is so far away that the others are softened by {:.2g}. {}",
                                  simulation_->least_softening(),
                                  result.is_double ? "Leave it out" : "Use --precision double");
    }
    if (result.remark.empty() && !(std::abs(run_.energy.values.back()) < kAlarmingDrift)) {
      result.remark =
          "the energy has drifted by more than 5%. Use a smaller --dt, or more --softening, and start again";
    }
    return result;
  }

  CheckResult check(std::span<const uint32_t> /*pixels*/) override {
    const Physics& physics = recipe_.physics;
    const Bodies bodies = simulation_->bodies();
    const size_t samples = std::clamp<size_t>(400'000'000 / bodies.size(), 200, bodies.size() + 200);
    const Stopwatch watch;
    const double error = reference::relative_error(bodies, simulation_->accelerations(), physics, samples);
    const double direct = recipe_.arithmetic == Arithmetic::float32 ? kDirectTolerance : 1e-10;
    const double tolerance = physics.solver == Solver::tree
                                 ? kTreeTolerance * std::max(1.0, std::pow(physics.theta / kDefaultTheta, 4))
                                 : direct;
    return {
        error <= tolerance, error, tolerance,
        fmt::format("the accelerations of {} bodies are off by {:.2g} (rms, relative), and may be by {:.2g}",
                    std::min(samples, bodies.size()), error, tolerance),
        watch.elapsed_ms()};
  }

  std::vector<NamedArray> dump() override {
    std::vector<double> masses;
    std::vector<Vector3> positions;
    std::vector<Vector3> velocities;
    for (const Body& body : simulation_->bodies()) {
      masses.push_back(body.mass);
      positions.push_back(body.position);
      velocities.push_back(body.velocity);
    }
    const size_t count = masses.size();
    return {array_of("mass", {count}, masses), array_of("position", {count, 3}, positions),
            array_of("velocity", {count, 3}, velocities),
            array_of("acceleration", {count, 3}, simulation_->accelerations())};
  }

  BlockMap block_map(Size /*picture*/) override { return map_of_bodies(device_, *simulation_, exposure_); }

  std::string save(const fs::path& path) override {
    System system = *run_.system;
    system.bodies = simulation_->bodies();
    system.time += run_.time;
    return encode_bodies(system, recipe_, path);
  }

  std::any export_state() override {
    if (simulation_) return Carried{run_, simulation_->bodies(), simulation_->is_mid_step()};
    return carried_ ? std::any(*carried_) : std::any();
  }

  void import_state(std::any&& state) override {
    if (auto* carried = std::any_cast<Carried>(&state)) run_ = carried_.emplace(std::move(*carried)).run;
  }

 private:
  bool is_complete() const { return run_.step >= target_ && simulation_->is_settled(); }

  void begin_timing() {
    evaluations_ = 0;
    work_ms_ = 0;
  }

  /// Makes the simulation follow the parameters, keeping its bodies.
  void set_up(const Params& params) {
    const System& system = *run_.system;
    const auto& solver = params.get<std::string>("solver");
    const Recipe recipe{
        {params.number("gravity"), params.number_or("softening", system.softening),
         params.number_or("dt", system.time_step),
         solver == "auto"   ? faster_solver(device_.info(), system.bodies.size())
         : solver == "tree" ? Solver::tree
                            : Solver::direct,
         params.number("theta")},
        params.get<std::string>("precision") == "double" ? Arithmetic::float64 : Arithmetic::float32};
    const bool has_new_law = recipe.physics.gravity != recipe_.physics.gravity ||
                             recipe.physics.softening != recipe_.physics.softening;
    if (simulation_ && has_new_law) run_.first.reset();  // another law conserves another energy
    if (simulation_ && recipe.arithmetic != recipe_.arithmetic) {
      carried_ = {run_, simulation_->bodies(), simulation_->is_mid_step()};
      simulation_.reset();
    }
    if (!simulation_) {
      simulation_ =
          Simulation::create(device_, kernel_, recipe.arithmetic, carried_ ? carried_->bodies : system.bodies,
                             recipe.physics, carried_ && carried_->mid_step, tuning().knobs);
      carried_.reset();
      accounting_ = false;
    }
    simulation_->set_physics(recipe.physics);
    recipe_ = recipe;
    if (!run_.first && !accounting_) simulation_->forget_forces(accounting_ = true);
  }

  void begin_step() {
    simulation_->begin_step();
    ++run_.step;
    run_.time += recipe_.physics.time_step;
    if (is_live_ && run_.step % kStepsPerAccount == 0) simulation_->forget_forces(accounting_ = true);
  }

  void take_account_now() {
    simulation_->forget_forces(true);
    simulation_->settle();
    accounting_ = false;
    take_account();
  }

  void take_account() {
    const Totals now = simulation_->totals();
    if (!run_.first) {
      run_.first = now;
      if (run_.step == 0 && !run_.origin.get<std::string>("file").empty())
        run_.hint = hint_about_units(now, recipe_.physics.gravity);
      run_.energy.values.clear();
      run_.momentum.values.clear();
    }
    const Totals& first = *run_.first;
    const auto record = [](Trace& trace, double change, double scale) {
      if (trace.values.size() == kAccountsKept) trace.values.erase(trace.values.begin());
      trace.values.push_back(scale != 0 ? change / scale : 0);
    };
    record(run_.energy, now.energy() - first.energy(), std::abs(first.energy()));
    record(run_.momentum,
           length_of({now.momentum[0] - first.momentum[0], now.momentum[1] - first.momentum[1],
                      now.momentum[2] - first.momentum[2]}),
           std::max(first.momentum_scale, now.momentum_scale));
    run_.last = now;
    run_.last_step = run_.step;
  }

  Device& device_;
  const KernelVariant& kernel_;
  Run run_;
  std::optional<Carried> carried_;  ///< bodies that wait for a simulation to hold them
  Recipe recipe_{};
  std::unique_ptr<Simulation> simulation_;
  std::optional<Film> film_;
  Exposure exposure_;
  int64_t target_ = 0;
  int64_t frame_start_ = 0;
  int64_t shown_step_ = 0;
  bool is_live_ = false;
  bool accounting_ = false;  ///< the forces under way include the potential
  bool unseen_ = false;
  double evaluations_ = 0;
  double work_ms_ = 0;
  Stopwatch since_picture_;
};

}  // namespace

std::unique_ptr<Runner> make_runner(Device& device, const KernelVariant& kernel) {
  return std::make_unique<NbodyRunner>(device, kernel);
}

}  // namespace hatviz::nbody
