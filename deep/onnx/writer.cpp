// Writes a graph in ONNX's text syntax, which its own parser turns into a model.

#include <fmt/ranges.h>
#include <onnx/defs/parser.h>

#include "deep/onnx/onnx.h"

namespace phyto::deep {
namespace {

std::string window(const Node& node) {
  return fmt::format("kernel_shape = [{0}, {1}], strides = [{2}, {2}], pads = [{3}, {4}, {3}, {4}]",
                     node.kernel.height, node.kernel.width, node.stride, node.padding.height,
                     node.padding.width);
}

// A matrix that averages the pixels of an axis into cells. Pixel p is in cell i of n, along a
// length L, if (p + 1) n > i L and p n < (i + 1) L.
std::string averaging(const std::string& name, const std::string& x, int axis, int cells) {
  std::vector<std::string> places;
  places.reserve(cells);
  for (int i = 0; i < cells; ++i) places.push_back(std::to_string(i));
  return fmt::format(R"(
    {0}_i = Constant<value = float[{3}, 1] {{{4}}}>()
    {0}_n = Constant<value = float {{{3}}}>()
    {0}_shape = Shape<start = {2}, end = {5}>({1})
    {0}_side = Squeeze({0}_shape)
    {0}_length = Cast<to = 1>({0}_side)
    {0}_p = Range(zero, {0}_length, one)
    {0}_pn = Mul({0}_p, {0}_n)
    {0}_next = Add({0}_pn, {0}_n)
    {0}_start = Mul({0}_i, {0}_length)
    {0}_end = Add({0}_start, {0}_length)
    {0}_after = Greater({0}_next, {0}_start)
    {0}_before = Less({0}_pn, {0}_end)
    {0}_inside = And({0}_after, {0}_before)
    {0}_ones = Cast<to = 1>({0}_inside)
    {0} = LpNormalization<axis = 1, p = 1>({0}_ones)
  )",
                     name, x, axis, cells, fmt::join(places, ", "), axis + 1);
}

// Parameters are named for the parser by their node's number.
std::string node_text(const Node& node, std::size_t index) {
  const std::string y = fmt::format("v{}", index);
  std::vector<std::string> in;
  std::ranges::transform(node.inputs, std::back_inserter(in),
                         [](Value value) { return fmt::format("v{}", value); });
  const std::string parameters = fmt::format(
      "{}, {}_weight{}", in[0], y, node.bias || node.op == Op::norm ? ", " + y + "_bias" : "");
  switch (node.op) {
    case Op::conv:
      return fmt::format("{0} = Conv<{1}, dilations = [{2}, {2}], group = {3}>({4})", y,
                         window(node), node.dilation, node.groups, parameters);
    case Op::transposed_conv:
      return fmt::format("{} = ConvTranspose<{}>({})", y, window(node), parameters);
    case Op::norm:
      return fmt::format(
          "{0} = BatchNormalization<epsilon = {1:f}>({2}, {0}_running_mean, {0}_running_var)", y,
          norm_epsilon, parameters);
    case Op::max_pool:
    case Op::average_pool:
      return fmt::format("{} = {}Pool<{}>({})", y, node.op == Op::max_pool ? "Max" : "Average",
                         window(node), in[0]);
    case Op::adaptive_pool:
      if (node.kernel == Extent{1, 1}) return fmt::format("{} = GlobalAveragePool({})", y, in[0]);
      return averaging(y + "_rows", in[0], 2, node.kernel.height) +
             averaging(y + "_columns", in[0], 3, node.kernel.width) +
             fmt::format(
                 "{0}_across = Transpose({0}_columns)\n{0}_down = MatMul({0}_rows, {1})\n{0} = "
                 "MatMul({0}_down, {0}_across)",
                 y, in[0]);
    case Op::unpool:
      return fmt::format(
          "{0}_most, {0}_places = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>({2})\n"
          "{0} = MaxUnpool<kernel_shape = [2, 2], strides = [2, 2]>({1}, {0}_places)",
          y, in[0], in[1]);
    case Op::resize:
      return fmt::format(
          "{0}_maps = Shape<end = 2>({1})\n{0}_sides = Shape<start = 2>({2})\n{0}_sizes = "
          "Concat<axis = 0>({0}_maps, {0}_sides)\n"
          "{0} = Resize<mode = \"linear\">({1}, , , {0}_sizes)",
          y, in[0], in[1]);
    default:
      static const std::map<Op, std::string> plain{{Op::relu, "Relu"},
                                                   {Op::gelu, "Gelu"},
                                                   {Op::sigmoid, "Sigmoid"},
                                                   {Op::tanh, "Tanh"},
                                                   {Op::concat, "Concat<axis = 1>"},
                                                   {Op::add, "Add"},
                                                   {Op::multiply, "Mul"},
                                                   {Op::dropout, "Identity"}};
      return fmt::format("{} = {}({})", y, plain.at(node.op), fmt::join(in, ", "));
  }
}

std::string write(const Graph& graph, const Tensors& weights,
                  const std::map<std::string, std::string>& about) {
  std::string text = fmt::format(R"(<ir_version: 9, opset_import: ["" : 20], producer_name: "phyto">
    network (float[examples, 3, height, width] image) => (float[examples, {}, rows, columns] logits) {{
    mean = Constant<value = float[1, 3, 1, 1] {{{}}}>()
    deviation = Constant<value = float[1, 3, 1, 1] {{{}}}>()
    centred = Sub(image, mean)
    v0 = Div(centred, deviation)
  )",
                                 graph.nodes[graph.output].channels, fmt::join(input_mean, ", "),
                                 fmt::join(input_deviation, ", "));
  if (std::ranges::any_of(graph.nodes, [](const Node& node) {
        return node.op == Op::adaptive_pool && node.kernel.height > 1;
      }))
    text += "zero = Constant<value = float {0}>()\none = Constant<value = float {1}>()\n";
  for (std::size_t i = 1; i < graph.nodes.size(); ++i) text += node_text(graph.nodes[i], i) + "\n";
  text += fmt::format("logits = Identity(v{})\n}}", graph.output);
  onnx::ModelProto model;
  if (const auto status = onnx::OnnxParser::Parse(model, text.c_str()); !status.IsOK())
    throw Error("cannot write ONNX: " + status.ErrorMessage());
  for (std::size_t i = 1; i < graph.nodes.size(); ++i) {
    for (const std::string part : {"weight", "bias", "running_mean", "running_var"}) {
      const auto found = weights.find(graph.nodes[i].name + "." + part);
      if (found == weights.end()) continue;
      onnx::TensorProto& tensor = *model.mutable_graph()->add_initializer();
      tensor.set_name(fmt::format("v{}_{}", i, part));
      tensor.set_data_type(onnx::TensorProto::FLOAT);
      tensor.mutable_dims()->Assign(found->second.shape.begin(), found->second.shape.end());
      tensor.set_raw_data(found->second.values.data(), found->second.values.size() * sizeof(float));
    }
  }
  for (const auto& [key, value] : about) {
    onnx::StringStringEntryProto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  return model.SerializeAsString();
}

}  // namespace

Exporter onnx_exporter() { return {write}; }

}  // namespace phyto::deep
