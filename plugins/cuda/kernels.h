#pragma once

#include <opencv2/core/cuda_types.hpp>

/// The formulas that OpenCV has no operation for. Each call waits for its result.
namespace phyto::cuda {

void strengthen_greens(cv::cuda::PtrStepSzb bgr, double limit);

/// Adds each pixel's vote to its cell. Cell i of a line starts at pixel `starts[i]`, and ends where
/// the next starts.
void add_votes(cv::cuda::PtrStepf magnitude, cv::cuda::PtrStepf degrees, const int* column_starts,
               const int* row_starts, cv::cuda::PtrStepSzf histograms);

}  // namespace phyto::cuda
