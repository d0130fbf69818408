#pragma once

#include "deep/runtime/fusion.h"

/// The operators that oneDNN lacks. Maps are channels-last.
namespace phyto::deep {

void scale_and_shift(const float* from, const Shape& shape, const Affine& affine, float* to);

void adaptive_pool(const float* from, const Shape& shape, Extent cells, float* to);

/// Puts each of `values` where the 2 x 2 max pool of `pooled_from` found its maximum.
void unpool(const float* values, const float* pooled_from, const Shape& shape, float* to);

}  // namespace phyto::deep
