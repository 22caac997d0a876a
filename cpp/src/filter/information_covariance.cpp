// P as its inverse Λ, the information matrix. A sample adds HᵀΩ⁻¹H to Λ, but the gain and the
// process noise need P, so a step costs O(n³).
#include <algorithm>

#include "filter/belief.hpp"
#include "filter/cholesky.hpp"
#include "kernels/kernels.hpp"

namespace surefoot::detail {
namespace {

class InformationCovariance final : public Covariance {
 public:
  explicit InformationCovariance(Index n)
      : n_(n), information_(n * n), covariance_(n * n), lower_(n * n), inverse_lower_(n * n) {}

  std::unique_ptr<Covariance> clone() const override {
    return std::make_unique<InformationCovariance>(*this);
  }

  void reset(const double* variances) override {
    std::fill(information_.begin(), information_.end(), 0.0);
    for (Index i = 0; i < n_; ++i) information_[i * n_ + i] = 1 / variances[i];
    invert(information_, covariance_);
  }

  void diffuse(const double* noise) override {
    if (std::all_of(noise, noise + n_, [](double variance) { return variance == 0; })) return;
    for (Index i = 0; i < n_; ++i) covariance_[i * n_ + i] += noise[i];
    invert(covariance_, information_);
  }

  void project(const double* jacobian, Index k, double* cross, double* spread) override {
    std::fill_n(cross, k * n_, 0.0);
    std::fill_n(spread, k * k, 0.0);
    for (Index i = 0; i < k; ++i) {
      kernels().filter.add_product(covariance_.data(), n_, n_, jacobian + i * n_, cross + i * n_);
      kernels().filter.add_product(jacobian, k, n_, cross + i * n_, spread + i * k);
      spread[i * k + i] = std::max(spread[i * k + i], 0.0);
    }
  }

  void shrink(Innovation& sample) override {
    double* rows = sample.jacobian.data();
    factor(sample.noise.data(), sample.k, lower_.data());
    whiten(lower_.data(), sample.k, rows, n_);
    for (Index output = 0; output < sample.k; ++output, rows += n_) {
      for (Index i = 0; i < n_; ++i) {
        for (Index j = 0; j < n_; ++j) information_[i * n_ + j] += rows[i] * rows[j];
      }
    }
    invert(information_, covariance_);
  }

  void variances(const double* jacobian, Index rows, double* out) const override {
    for (Index row = 0; row < rows; ++row, jacobian += n_) {
      std::vector<double> cross(n_);
      double variance = 0;
      kernels().filter.add_product(covariance_.data(), n_, n_, jacobian, cross.data());
      kernels().filter.add_product(jacobian, 1, n_, cross.data(), &variance);
      out[row] = std::max(variance, 0.0);
    }
  }

  void expand(double* out) const override {
    std::copy(covariance_.begin(), covariance_.end(), out);
  }

  void embed(const Covariance& part, const std::vector<Index>& places) override {
    const std::size_t count = places.size();
    std::vector<double> entries(count * count);
    part.expand(entries.data());
    for (std::size_t at = 0; at < entries.size(); ++at)
      covariance_[places[at / count] * n_ + places[at % count]] = entries[at];
    invert(covariance_, information_);
  }

  // Both are saved, because inverting twice does not give the same bits back.
  void serialize(Archive& archive) override {
    archive.array("information", information_);
    archive.array("covariance", covariance_);
  }

 private:
  // A⁻¹ = L⁻ᵀ L⁻¹
  void invert(const std::vector<double>& matrix, std::vector<double>& inverse) {
    factor(matrix.data(), n_, lower_.data());
    for (Index col = 0; col < n_; ++col) {
      double* x = &inverse_lower_[col * n_];  // Column `col` of L⁻¹.
      for (Index i = col; i < n_; ++i) {
        double known = 0;
        kernels().filter.add_product(&lower_[i * n_ + col], 1, i - col, x + col, &known);
        x[i] = ((i == col) - known) / lower_[i * n_ + i];
      }
    }
    kernels().filter.gram(inverse_lower_.data(), n_, n_, nullptr, inverse.data());
  }

  Index n_;
  std::vector<double> information_;
  std::vector<double> covariance_;
  std::vector<double> lower_;
  std::vector<double> inverse_lower_;
};

}  // namespace

std::unique_ptr<Covariance> make_information_covariance(Index n) {
  return std::make_unique<InformationCovariance>(n);
}

}  // namespace surefoot::detail
