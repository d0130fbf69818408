#include "classical/learning/svm.h"

#include <dlib/svm/svm.h>
#include <dlib/svm/svm_c_linear_dcd_trainer.h>
#include <opencv2/ml.hpp>

namespace phyto::classical {
namespace {

Tensor to_tensor(const cv::Mat1f& matrix) {
  return {{matrix.rows, matrix.cols}, {matrix.begin(), matrix.end()}};
}

cv::Mat1f to_matrix(const Weights& weights, const std::string& name, int rows, int columns) {
  return cv::Mat1f(weights.tensor(name, {rows, columns}).values, true).reshape(1, rows);
}

cv::Mat1f products(const cv::Mat1f& rows, const cv::Mat1f& vectors) {
  cv::Mat1f result(rows.rows, vectors.rows);
  for (int i = 0; i < rows.rows; ++i) {
    for (int j = 0; j < vectors.rows; ++j)
      result(i, j) = static_cast<float>(rows.row(i).dot(vectors.row(j)));
  }
  return result;
}

cv::Mat1f squared_lengths(const cv::Mat1f& rows) {
  cv::Mat1f lengths;
  cv::reduce(rows, lengths, 1, cv::REDUCE_SUM2);
  return lengths;
}

std::vector<double> signs(const std::vector<bool>& positive) {
  std::vector<double> result;
  std::ranges::transform(positive, std::back_inserter(result),
                         [](bool yes) { return yes ? 1.0 : -1.0; });
  return result;
}

}  // namespace

void LabelledRows::add(const cv::Mat1f& row, bool is_positive) {
  rows.push_back(row);
  positive.push_back(is_positive);
}

LabelledRows LabelledRows::subset(const std::vector<int>& indices) const {
  LabelledRows chosen;
  for (const int i : indices) chosen.add(rows.row(i), positive[i]);
  return chosen;
}

bool LabelledRows::has_both_classes() const {
  return std::ranges::adjacent_find(positive, std::not_equal_to()) != positive.end();
}

Svm Svm::train(const LabelledRows& examples, const SvmSettings& settings) {
  const auto count = static_cast<double>(examples.size());
  const auto positives = static_cast<double>(std::ranges::count(examples.positive, true));
  Svm svm;
  cv::Mat1f variance;
  cv::reduce(examples.rows, svm.mean_, 0, cv::REDUCE_AVG);
  cv::reduce(examples.rows, variance, 0, cv::REDUCE_SUM2);
  variance = cv::max(variance / count - svm.mean_.mul(svm.mean_), 0);
  // Rows of about unit length make one range of C and one kernel width suit any feature count.
  cv::pow((variance + 1e-4) * examples.rows.cols, -0.5, svm.scale_);
  svm.vectors_ = cv::Mat1f(1, examples.rows.cols, 0.0F);
  svm.coefficients_ = cv::Mat1f(1, 1, 1.0F);
  if (!examples.has_both_classes()) {
    svm.bias_ = positives > 0 ? 10 : -10;
    return svm;
  }
  const cv::Vec2d costs =
      cv::Vec2d(count / (count - positives), count / positives) * (settings.c / 2);
  if (settings.gaussian_kernel) {
    svm.fit_gaussian(svm.standardized(examples.rows), examples.positive, costs);
  } else {
    svm.fit_linear(svm.standardized(examples.rows), examples.positive, costs);
  }
  return svm;
}

void Svm::fit_linear(const cv::Mat1f& rows, const std::vector<bool>& positive,
                     const cv::Vec2d& costs) {
  using Vector = dlib::matrix<float, 0, 1>;
  std::vector<Vector> samples;
  samples.reserve(rows.rows);
  for (int i = 0; i < rows.rows; ++i) samples.emplace_back(dlib::mat(rows[i], rows.cols));
  const std::vector<double> labels = signs(positive);
  dlib::svm_c_linear_dcd_trainer<dlib::linear_kernel<Vector>> trainer;
  trainer.set_c_class1(static_cast<float>(costs[1]));
  trainer.set_c_class2(static_cast<float>(costs[0]));
  trainer.set_max_iterations(60);
  const auto function = trainer.train(samples, std::vector<float>(labels.begin(), labels.end()));
  std::ranges::copy(function.basis_vectors(0), vectors_[0]);
  bias_ = -function.b;
}

void Svm::fit_gaussian(const cv::Mat1f& rows, const std::vector<bool>& positive,
                       const cv::Vec2d& costs) {
  gamma_ = 1;
  const auto machine = cv::ml::SVM::create();
  machine->setGamma(gamma_);
  machine->setC(1);
  machine->setClassWeights(cv::Mat(costs));
  machine->setTermCriteria({cv::TermCriteria::COUNT + cv::TermCriteria::EPS, 100000, 1e-3});
  machine->train(rows, cv::ml::ROW_SAMPLE,
                 cv::Mat1i(std::vector<int>(positive.begin(), positive.end()), true));
  cv::Mat1d alphas;
  cv::Mat1i indices;
  // OpenCV's decision function is positive for the lower label.
  bias_ = static_cast<float>(machine->getDecisionFunction(0, alphas, indices));
  cv::Mat1d(alphas.reshape(1, 1)).convertTo(coefficients_, CV_32F, -1);
  const cv::Mat support = machine->getSupportVectors();
  vectors_.release();
  for (const int i : indices) vectors_.push_back(support.row(i));
}

void Svm::calibrate(const LabelledRows& examples) {
  if (!examples.has_both_classes()) return;
  const cv::Mat1f scores = margins(examples.rows);
  const auto [slope, offset] = dlib::learn_platt_scaling(
      std::vector<double>(scores.begin(), scores.end()), signs(examples.positive));
  slope_ = static_cast<float>(-slope);
  offset_ = static_cast<float>(-offset);
}

cv::Mat1f Svm::standardized(const cv::Mat1f& rows) const {
  cv::Mat1f result(rows.size());
  for (int i = 0; i < rows.rows; ++i) {
    for (int j = 0; j < rows.cols; ++j) result[i][j] = (rows[i][j] - mean_[0][j]) * scale_[0][j];
  }
  return result;
}

cv::Mat1f Svm::margins(const cv::Mat1f& rows) const {
  const cv::Mat1f scaled = standardized(rows);
  if (gamma_ == 0) return products(scaled, vectors_) + bias_;
  cv::Mat1f kernel = scaled * vectors_.t();
  kernel = 2 * kernel - cv::repeat(squared_lengths(scaled), 1, vectors_.rows) -
           cv::repeat(squared_lengths(vectors_).t(), rows.rows, 1);
  cv::exp(gamma_ * kernel, kernel);
  return products(kernel, coefficients_) + bias_;
}

cv::Mat1f Svm::probabilities(const cv::Mat1f& rows) const {
  cv::Mat1f odds_against;
  cv::exp(-(slope_ * margins(rows) + offset_), odds_against);
  return 1 / (1 + odds_against);
}

void Svm::save(Weights& weights, const std::string& name) const {
  weights.tensors[name + ".mean"] = to_tensor(mean_);
  weights.tensors[name + ".scale"] = to_tensor(scale_);
  weights.tensors[name + ".vectors"] = to_tensor(vectors_);
  weights.tensors[name + ".coefficients"] = to_tensor(coefficients_);
  weights.tensors[name + ".gamma_bias_slope_offset"] =
      Tensor::list({gamma_, bias_, slope_, offset_});
}

Svm Svm::load(const Weights& weights, const std::string& name, int features) {
  Svm svm;
  const auto count = static_cast<int>(weights.tensor(name + ".coefficients").values.size());
  svm.mean_ = to_matrix(weights, name + ".mean", 1, features);
  svm.scale_ = to_matrix(weights, name + ".scale", 1, features);
  svm.vectors_ = to_matrix(weights, name + ".vectors", count, features);
  svm.coefficients_ = to_matrix(weights, name + ".coefficients", 1, count);
  const std::vector<float>& numbers = weights.tensor(name + ".gamma_bias_slope_offset", {4}).values;
  std::tie(svm.gamma_, svm.bias_, svm.slope_, svm.offset_) =
      std::tie(numbers[0], numbers[1], numbers[2], numbers[3]);
  return svm;
}

}  // namespace phyto::classical
