#include "app/examples/detect/cascade_file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <pugixml.hpp>

#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz::detect {
namespace {

using Element = pugi::xml_node;

class CascadeReader {
 public:
  CascadeReader(std::string_view bytes, const std::string& name) : text_(decode_text(bytes)), name_(name) {}

  Cascade read() {
    pugi::xml_document document;
    const pugi::xml_parse_result parsed =
        document.load_buffer(text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!parsed) fail_at(parsed.offset, fmt::format("not valid XML: {}", to_lower(parsed.description())));
    const Element root = document.document_element().find_child(
        [](Element element) { return element.type() == pugi::node_element; });
    if (!root) fail(document.document_element(), "holds no cascade");
    const bool is_old = !root.child("size").empty();
    read_window(root, is_old);
    if (!is_old) {
      const std::string type = to_lower(trim(child(root, "featureType").child_value()));
      if (type != "haar" && type != "lbp")
        fail(root.child("featureType"), fmt::format("is {}; only HAAR and LBP are read", quote(type)));
      cascade_.is_lbp = type == "lbp";
      for (const Element feature : items(child(root, "features"))) add_feature(feature);
    }
    for (const Element stage : items(child(root, "stages"))) add_stage(stage, is_old);
    if (cascade_.stages.size() > kMostStages)
      fail(root.child("stages"), fmt::format("has more than {} stages", kMostStages));
    // Of a file with nothing but stumps, OpenCV ignores the children's numbers.
    for (Stage& stage : cascade_.stages) {
      for (Tree& tree : stage.trees) {
        if (has_only_stumps_) tree.nodes[0].children = {0, -1};
      }
    }
    return std::move(cascade_);
  }

 private:
  [[noreturn]] void fail_at(ptrdiff_t offset, const std::string& message) const {
    const auto line =
        1 +
        std::count(text_.begin(), text_.begin() + std::clamp<ptrdiff_t>(offset, 0, std::ssize(text_)), '\n');
    throw InputError(fmt::format("{}:{}: {}", name_, line, message));
  }

  [[noreturn]] void fail(Element element, const std::string& message) const {
    Element named = element;
    while (std::string_view(named.name()) == "_") named = named.parent();
    fail_at(element.offset_debug(), fmt::format("{}<{}> {}", named == element ? "" : "an item of ",
                                                printable(named.name(), 60), message));
  }

  Element child(Element parent, const char* name) const {
    if (!parent.child(name)) fail(parent, fmt::format("has no <{}>", name));
    return parent.child(name);
  }

  std::vector<Element> items(Element list) const {
    std::vector<Element> found(list.children("_").begin(), list.children("_").end());
    if (found.empty()) fail(list, "is empty");
    return found;
  }

  /// With `count` 0, any number of them.
  std::vector<double> numbers(Element element, size_t count) const {
    std::string text;
    for (const Element part : element.children()) text.append(part.value()).append(" ");
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c == '\n' || c == '\t'; }, ' ');
    std::vector<double> values;
    for (const std::string& word : split(text, ' ')) {
      const auto value = parse_real(word);
      if (!value || std::abs(*value) > 1e30) fail(element, fmt::format("has {} for a number", quote(word)));
      values.push_back(*value);
    }
    if (values.empty() || (count > 0 && values.size() != count))
      fail(element, fmt::format("has {} numbers, and needs {}", values.size(), std::max<size_t>(count, 1)));
    return values;
  }
  double number(Element parent, const char* name) const { return numbers(child(parent, name), 1)[0]; }

  int whole(Element element, double value, double low, double high, const char* what) const {
    if (value != std::floor(value) || value < low || value > high)
      fail(element,
           fmt::format("has {} for {}, which must be a whole number from {} to {}", value, what, low, high));
    return static_cast<int>(static_cast<int64_t>(value));
  }

  void read_window(Element root, bool is_old) {
    const std::vector<double> size =
        is_old ? numbers(root.child("size"), 2) : std::vector{number(root, "width"), number(root, "height")};
    cascade_.window = {whole(root.child(is_old ? "size" : "width"), size[0], 3, 1024, "the width"),
                       whole(root.child(is_old ? "size" : "height"), size[1], 3, 1024, "the height")};
    if (cascade_.window.area() > kLargestWindowArea)
      fail(root.child(is_old ? "size" : "width"),
           fmt::format("makes a window of more than {} pixels", kLargestWindowArea));
  }

  Box box_of(Element element, const std::vector<double>& values, bool is_tilted) const {
    const auto part = [&](size_t i) {
      return whole(element, values[i], 0, 1024, "a rectangle's place or size");
    };
    const Box box{part(0), part(1), part(2), part(3)};
    const int cells = cascade_.is_lbp ? 3 : 1;
    const bool fits = box.x + cells * box.width <= cascade_.window.width &&
                      box.y + cells * box.height + (is_tilted ? box.width : 0) <= cascade_.window.height &&
                      (!is_tilted || box.x >= box.height);
    if (!fits)
      fail(element,
           fmt::format("reaches outside the {}x{} window", cascade_.window.width, cascade_.window.height));
    return box;
  }

  size_t add_feature(Element element) {
    Feature feature;
    if (cascade_.is_lbp) {
      feature.boxes[0] = box_of(element.child("rect"), numbers(child(element, "rect"), 4), false);
    } else {
      feature.is_tilted = !element.child("tilted").empty() && number(element, "tilted") != 0;
      const std::vector<Element> boxes = items(child(element, "rects"));
      if (boxes.size() > feature.boxes.size()) fail(element.child("rects"), "has more than three rectangles");
      for (size_t k = 0; k < boxes.size(); ++k) {
        const std::vector<double> values = numbers(boxes[k], 5);
        feature.boxes[k] = box_of(boxes[k], values, feature.is_tilted);
        feature.weights[k] = static_cast<float>(values[4]);
      }
    }
    cascade_.features.push_back(feature);
    return cascade_.features.size() - 1;
  }

  /// A child comes after its parent, so a walk always ends.
  int child_index(Element element, double value, size_t parent, size_t nodes) const {
    const auto last = static_cast<double>(nodes);
    if (value > 0 && parent + 1 == nodes)
      fail(element, fmt::format("has {} for a child node, and no node follows this one", value));
    return value > 0 ? whole(element, value, static_cast<double>(parent) + 1, last - 1, "a child node")
                     : -whole(element, -value + 0.0, 0, last, "a leaf");
  }

  Tree read_tree(Element element) const {
    const Element list = child(element, "internalNodes");
    const std::vector<double> values = numbers(list, 0);
    const size_t stride = cascade_.is_lbp ? 11 : 4;
    if (values.size() % stride != 0)
      fail(list, fmt::format("has {} numbers, and needs {} for each node", values.size(), stride));
    Tree tree{std::vector<Node>(values.size() / stride), {}};
    for (size_t i = 0; i < tree.nodes.size(); ++i) {
      const double* fields = &values[stride * i];
      Node& node = tree.nodes[i];
      node.children = {child_index(list, fields[0], i, tree.nodes.size()),
                       child_index(list, fields[1], i, tree.nodes.size())};
      node.feature = static_cast<size_t>(
          whole(list, fields[2], 0, static_cast<double>(cascade_.features.size()) - 1, "a feature"));
      node.threshold = static_cast<float>(fields[3]);
      for (size_t k = 0; cascade_.is_lbp && k < node.subset.size(); ++k)
        node.subset[k] = static_cast<uint32_t>(whole(list, fields[3 + k], -0x1p31, 0x1p32 - 1, "a subset"));
    }
    for (const double leaf : numbers(child(element, "leafValues"), tree.nodes.size() + 1))
      tree.leaves.push_back(static_cast<float>(leaf));
    return tree;
  }

  Tree read_old_tree(Element element) {
    constexpr std::array<std::array<const char*, 2>, 2> kSides{
        {{"left_val", "left_node"}, {"right_val", "right_node"}}};
    const std::vector<Element> nodes = items(element);
    Tree tree;
    for (const Element source : nodes) {
      Node node{.feature = add_feature(child(source, "feature")),
                .threshold = static_cast<float>(number(source, "threshold"))};
      for (size_t side = 0; side < 2; ++side) {
        const auto [leaf, branch] = kSides[side];
        if (!source.child(branch).empty()) {
          node.children[side] = child_index(source.child(branch), std::max(number(source, branch), 0.5),
                                            tree.nodes.size(), nodes.size());
        } else {
          node.children[side] = -static_cast<int>(tree.leaves.size());
          tree.leaves.push_back(static_cast<float>(number(source, leaf)));
        }
      }
      tree.nodes.push_back(node);
    }
    return tree;
  }

  void add_stage(Element element, bool is_old) {
    Stage stage{static_cast<float>(number(element, is_old ? "stage_threshold" : "stageThreshold")) - 1e-5F};
    for (const Element source : items(child(element, is_old ? "trees" : "weakClassifiers"))) {
      const Tree& tree = stage.trees.emplace_back(is_old ? read_old_tree(source) : read_tree(source));
      if (tree.nodes.size() > kMostTreeNodes)
        fail(source, fmt::format("has more than {} nodes", kMostTreeNodes));
      std::vector<int> parents(tree.nodes.size());
      for (const Node& node : tree.nodes) {
        for (const int index : node.children) {
          if (index > 0 && ++parents[static_cast<size_t>(index)] > 1)
            fail(source, "is not a tree: a node has two parents");
        }
      }
      has_only_stumps_ &= tree.nodes.size() == 1;
    }
    cascade_.stages.push_back(std::move(stage));
  }

  std::string text_;
  const std::string& name_;
  Cascade cascade_;
  bool has_only_stumps_ = true;
};

}  // namespace

Cascade parse_cascade(std::string_view bytes, const std::string& name) {
  return CascadeReader(bytes, name).read();
}

}  // namespace hatviz::detect
