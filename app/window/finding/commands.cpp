#include "app/window/finding/commands.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/core/capabilities/user_code.hpp"
#include "app/core/catalogue.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz::finding {
namespace {

using Commands = std::vector<PaletteCommand>;

// Added to a match's score.
constexpr int kElsewhere = -10;
constexpr int kSetsValueHere = 1000;
constexpr int kSetsValueElsewhere = 60;
constexpr int kRefusedValue = -1000;

void add_actions(WindowHost& host, Commands& commands) {
  for (const ActionInfo& info : actions()) {
    const Action action = info.action;
    std::string title(host.describe(action));
    std::string keys(info.keys_label);
    if (action == Action::zoom_in || action == Action::zoom_out) {  // which share a row of the help
      title = as_sentence(std::string(info.name));
      keys = action == Action::zoom_in ? "+" : "-";
    }
    if (title.empty() || action == Action::left || action == Action::dismiss || action == Action::palette)
      continue;
    commands.push_back({.kind = "Action",
                        .title = title,
                        .name = info.name,
                        .keys = keys,
                        .picture = {.icon = Icon::chevron_right},
                        .run = [&host, action] { host.perform(action); }});
  }
}

/// Away from its example, the detail names that.
PaletteCommand command_in(const Example& example, const Session& session, PaletteCommand command) {
  command.example = &example;
  command.is_elsewhere = &example != &session.example();
  command.other_words += fmt::format(" {} {}", example.name, example.title);
  if (command.is_elsewhere) command.detail = fmt::format("{}  ·  {}", example.title, command.detail);
  return command;
}

void add_parameters(const WindowParts& parts, const Example& example, Commands& commands) {
  for (const Parameter& parameter : example.parameters) {
    if (parameter.group.empty()) continue;
    commands.push_back(command_in(example, parts.session,
                                  {.kind = "Parameter",
                                   .title = std::string(parameter.label),
                                   .detail = std::string(parameter.help),
                                   .name = parameter.name,
                                   .other_words = std::string(parameter.group),
                                   .picture = {.icon = Icon::panels},
                                   .run = [&parts, &parameter] { parts.host.reveal(parameter); }}));
  }
}

/// With an obstacle, it says that in place of running.
PaletteCommand unless_barred(std::string_view obstacle, Notices& notices, PaletteCommand command) {
  if (obstacle.empty()) return command;
  command.detail = fmt::format("Not here: {}", obstacle);
  command.run = [&notices, text = fmt::format("{} cannot be used here: {}", command.title, obstacle)] {
    notices.complain(text);
  };
  return command;
}

void add_kernels(const WindowParts& parts, const Example& example, Commands& commands) {
  // An example with the user's code may move to a device of its own, so only the engine can judge its
  // kernels.
  const bool is_device_known =
      &example == &parts.session.example() || example.capability<UserCode>() == nullptr;
  for (const KernelVariant& kernel : example.kernels) {
    commands.push_back(command_in(
        example, parts.session,
        unless_barred(is_device_known ? kernel.obstacle_on(parts.engine.device()) : "", parts.notices,
                      {.kind = "Kernel",
                       .title = std::string(kernel.name),
                       .detail = as_sentence(std::string(kernel.summary)),
                       .picture = {.icon = Icon::code},
                       .run = [&parts, &kernel] { parts.engine.switch_kernel(kernel.name); }})));
  }
}

void add_backends(const WindowParts& parts, Commands& commands) {
  const Work work = work_for(parts.session.example(), parts.session.params());
  for (const Backend& backend : backends()) {
    const std::string name(backend.name);
    commands.push_back(
        unless_barred(obstacle_to(work, name), parts.notices,
                      {.kind = "Back end",
                       .title = name,
                       .detail = as_sentence(std::string(backend.summary)),
                       .other_words = "backend device",
                       .picture = {.icon = Icon::terminal},
                       .run = [&parts, name] { parts.engine.switch_device(name, std::nullopt); }}));
  }
}

void add_gallery(const Session& session, const std::vector<GallerySection>& sections, Commands& commands) {
  for (const GallerySection& section : sections) {
    for (const GalleryItem& item : section.items) {
      const bool is_example = item.face.title == item.example->title;
      commands.push_back(
          {.kind = section.kind,
           .title = item.face.title,
           .detail = item.face.detail.empty() ? std::string(item.example->title) : item.face.detail,
           .name = is_example ? item.example->name : "",
           .other_words = fmt::format("{} {}", item.example->name, item.example->alias),
           .picture = item.face.thumbnail,
           .is_elsewhere = !is_example && item.example != &session.example(),
           .run = item.open});
    }
  }
}

/// The values that the typed one may mean, each with its score. None if the parameter refuses it.
std::vector<std::pair<std::string, int>> values_meant(const Parameter& parameter, const std::string& typed) {
  std::vector<std::pair<std::string, int>> values;
  const bool is_switch = parameter.kind == Parameter::Kind::boolean;
  for (const std::string& choice : is_switch ? std::vector<std::string>{"on", "off"} : parameter.choices) {
    if (const auto match = fuzzy_match(typed, choice)) values.emplace_back(choice, match->score);
  }
  if (!values.empty() || !parameter.choices.empty()) return values;
  try {
    parameter.parse(typed);
    return {{typed, 0}};
  } catch (const InputError&) {
    return {};
  }
}

/// For a query that is a parameter's name or label, and then a value.
void find_settings(std::string_view query, const Example& example, Session& session,
                   std::vector<FoundCommand>& found) {
  const size_t gap = query.find_last_of(" =");
  if (gap == std::string_view::npos) return;
  const std::string name = to_lower(trim(query.substr(0, query.find_last_not_of(" =", gap) + 1)));
  const std::string typed(query.substr(gap + 1));
  const bool is_here = &example == &session.example();
  for (const Parameter& parameter : example.parameters) {
    const bool is_free_text = parameter.kind == Parameter::Kind::text && parameter.choices.empty();
    const std::string_view label = parameter.label.empty() ? parameter.name : parameter.label;
    if (is_free_text || (name != parameter.name && name != to_lower(label))) continue;
    const auto offer = [&](const std::string& value, const std::string& detail, int score) {
      const auto set = [&session, &parameter, value] { session.assign({{parameter.name, value}}); };
      found.push_back({command_in(example, session,
                                  {.kind = "Value",
                                   .title = fmt::format("Set {} to {}", label, value),
                                   .detail = detail,
                                   .picture = {.icon = Icon::check},
                                   .run = set}),
                       {score}});
    };
    const auto values = values_meant(parameter, typed);
    const std::string now = "Now " + to_text(session.last_params(example)[parameter.name]);
    for (const auto& [value, score] : values)
      offer(value, now, is_here ? kSetsValueHere + score : kSetsValueElsewhere);
    if (values.empty() && is_here) offer(typed, "It takes " + parameter.describe_values(), kRefusedValue);
  }
}

}  // namespace

Commands all_commands(const WindowParts& parts, const std::vector<GallerySection>& sections) {
  Commands commands;
  add_actions(parts.host, commands);
  add_gallery(parts.session, sections, commands);
  for (const Example* example : examples()) add_parameters(parts, *example, commands);
  add_backends(parts, commands);
  for (const Example* example : examples()) add_kernels(parts, *example, commands);
  return commands;
}

std::vector<FoundCommand> find_commands(std::string_view query, std::span<const PaletteCommand> commands,
                                        Session& session) {
  query = trim(query);
  std::vector<FoundCommand> found;
  for (const PaletteCommand& command : commands) {
    auto match = fuzzy_match(
        query, command.title,
        fmt::format("{} {} {} {}", command.kind, command.name, command.other_words, command.detail));
    if (!match) continue;
    if (const auto by_name = fuzzy_match(query, command.name))
      match->score = std::max(match->score, by_name->score);
    if (command.is_elsewhere) match->score += kElsewhere;
    found.push_back({command, std::move(*match)});
  }
  for (const Example* example : examples()) find_settings(query, *example, session, found);
  std::ranges::stable_sort(found, std::greater(), [](const FoundCommand& each) { return each.match.score; });
  return found;
}

}  // namespace hatviz::finding
