#include "deep/runtime/fusion.h"

#include <cmath>

namespace phyto::deep {

bool is_activation(Op op) {
  return op == Op::relu || op == Op::gelu || op == Op::sigmoid || op == Op::tanh;
}

std::vector<FusedNode> fuse(const Graph& graph, const std::vector<Value>& wanted) {
  const std::vector<std::size_t> last = graph.last_uses(wanted);
  std::vector<FusedNode> fused;
  for (Value i = 1; i < graph.nodes.size(); ++i) {
    if (last[i] == 0) continue;
    FusedNode& node = fused.emplace_back(i, i);
    if (graph.nodes[i].op != Op::conv) continue;
    const auto next = [&] {
      return last[i] == i + 1 && i + 1 < graph.nodes.size() ? graph.nodes[i + 1].op : Op::input;
    };
    if (next() == Op::norm) node.norm = ++i;
    if (next() == Op::add && graph.nodes[i + 1].inputs[0] != graph.nodes[i + 1].inputs[1]) {
      const std::vector<Value>& terms = graph.nodes[++i].inputs;
      node.addend = std::min(terms[0], terms[1]);
    }
    if (is_activation(next())) node.activation = graph.nodes[++i].op;
    node.last = i;
  }
  return fused;
}

Affine norm_as_affine(const Node& norm, const Tensors& weights) {
  const auto values = [&](const char* part) -> const std::vector<float>& {
    return weights.at(norm.name + part).values;
  };
  Affine affine{values(".weight"), values(".bias")};
  const std::vector<float>& mean = values(".running_mean");
  const std::vector<float>& variance = values(".running_var");
  for (std::size_t c = 0; c < affine.scale.size(); ++c) {
    affine.scale[c] /= std::sqrt(variance[c] + static_cast<float>(norm_epsilon));
    affine.shift[c] -= mean[c] * affine.scale[c];
  }
  return affine;
}

}  // namespace phyto::deep
