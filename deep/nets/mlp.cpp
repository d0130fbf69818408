// A back-propagation network: one hidden layer on the pixels.

#include "deep/nets/built_in.h"

namespace phyto::deep {

Classifier mlp() {
  return {[](Builder& net, double width) {
            return net.apply(Op::sigmoid,
                             {net.dense(Builder::input, "hidden", widened(128, width), 0.5F)});
          },
          32};
}

}  // namespace phyto::deep
