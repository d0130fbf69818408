// PSPNet: features at stride 8, joined with their averages over 1, 2, 3 and 6 cells a side.

#include <algorithm>

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Value build(Builder& net, const Features& features, const DecoderSpec& spec) {
  const Value deep = features.levels.back().value;
  const Conv narrow{.channels = std::max(1, net.channels(deep) / 4), .kernel = 1, .bias = true};
  std::vector<Value> branches{deep};
  for (const int cells : {1, 2, 3, 6}) {
    branches.push_back(net.resize_like(
        net.relu(net.conv(net.adaptive_pool(deep, cells), "pool" + std::to_string(cells), narrow)),
        deep));
  }
  return net.dropout(net.conv_block(net.concat(branches), "join", {widened(512, spec.width)}), 0.1);
}

}  // namespace

Decoder pspnet() { return {build, 8}; }

}  // namespace phyto::deep
