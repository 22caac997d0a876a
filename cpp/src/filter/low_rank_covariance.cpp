// P as (D + WᵀW)⁻¹, with D diagonal and W (rank, n): the LoFi filter of Chang et al. (2023).
// Time and memory are linear in n.
//
//   Woodbury    P = D⁻¹ − D⁻¹Wᵀ G⁻¹ W D⁻¹, with G = I + W D⁻¹ Wᵀ
//   a sample    append Ω^(−1/2) H to W, keep its top directions, add the dropped squares to D
//   adding Q    D′ = D / (1 + Q D) and W′ = L⁻¹ W (D′/D), with L Lᵀ = I + W Q (D′/D) Wᵀ
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "filter/belief.hpp"
#include "filter/cholesky.hpp"
#include "filter/jacobi.hpp"
#include "kernels/kernels.hpp"

namespace surefoot::detail {
namespace {

using Array = Eigen::Map<Eigen::ArrayXd>;
using ConstArray = Eigen::Map<const Eigen::ArrayXd>;

class LowRankCovariance final : public Covariance {
 public:
  LowRankCovariance(Index n, Index outputs, Index rank)
      : kernels_(&kernels().filter),
        n_(n),
        rank_(rank),
        diagonal_(n),
        rows_((rank + outputs) * n),
        gram_((rank + outputs) * (rank + outputs)),
        lower_(gram_.size()),
        mix_(gram_.size()),
        along_(rank + outputs),
        order_(rank + outputs),
        scale_(n),
        added_(n),
        chunk_((rank + outputs) * FilterKernels::kMixColumns) {}

  std::unique_ptr<Covariance> clone() const override {
    return std::make_unique<LowRankCovariance>(*this);
  }

  void reset(const double* variances) override {
    diagonal_ = ConstArray(variances, n_).inverse();
    std::fill(rows_.begin(), rows_.end(), 0.0);
  }

  void diffuse(const double* noise) override {
    added_ = ConstArray(noise, n_);
    if ((added_ == 0).all()) return;
    scale_ = (1 + added_ * diagonal_).inverse();
    added_ *= scale_;
    factor_core(added_.data(), gram_.data(), lower_.data());
    invert_lower();
    kernels_->mix_rows(mix_.data(), rows_.data(), rank_, n_, chunk_.data());
    for (Index r = 0; r < rank_; ++r) Array(&rows_[r * n_], n_) *= scale_;
    diagonal_ *= scale_;
  }

  void project(const double* jacobian, Index k, double* cross, double* spread) override {
    scale_ = diagonal_.inverse();
    factor_core(scale_.data(), gram_.data(), lower_.data());
    std::fill_n(spread, k * k, 0.0);
    for (Index i = 0; i < k; ++i) {
      LongSteps::poll(i);
      multiply(scale_, lower_.data(), jacobian + i * n_, along_.data(), cross + i * n_);
      kernels_->add_product(jacobian, k, n_, cross + i * n_, spread + i * k);
      // (P h)ᵢ² ≤ hᵀP h / Dᵢ, unless the subtraction in Woodbury has lost its digits.
      const double least = (ConstArray(cross + i * n_, n_).square() * diagonal_).sum();
      spread[i * k + i] = std::max(spread[i * k + i], least);
    }
  }

  void shrink(Innovation& sample) override {
    const Index count = rank_ + sample.k;
    double* fresh = &rows_[rank_ * n_];
    std::copy_n(sample.jacobian.data(), sample.k * n_, fresh);
    factor(sample.noise.data(), sample.k, lower_.data());
    whiten(lower_.data(), sample.k, fresh, n_);

    kernels_->gram(rows_.data(), count, n_, nullptr, gram_.data());
    if (!ConstArray(gram_.data(), count * count).allFinite()) return;
    diagonalize(gram_.data(), count, lower_.data());
    std::iota(order_.begin(), order_.end(), Index{0});
    std::sort(order_.begin(), order_.begin() + count,
              [&](Index a, Index b) { return gram_[a * count + a] > gram_[b * count + b]; });
    for (Index r = 0; r < count; ++r)
      std::copy_n(&lower_[order_[r] * count], count, &mix_[r * count]);
    kernels_->mix_rows(mix_.data(), rows_.data(), count, n_, chunk_.data());
    for (Index r = rank_; r < count; ++r) diagonal_ += ConstArray(&rows_[r * n_], n_).square();
  }

  void variances(const double* jacobian, Index rows, double* out) const override {
    Reader reader(*this);
    for (Index row = 0; row < rows; ++row, jacobian += n_) {
      out[row] = std::max((reader.times(jacobian) * ConstArray(jacobian, n_)).sum(), 0.0);
    }
  }

  void expand(double* out) const override {
    Reader reader(*this);
    std::vector<double> unit(n_);
    for (Index i = 0; i < n_; ++i) {
      unit[i] = 1;
      const Eigen::ArrayXd& column = reader.times(unit.data());
      for (Index j = 0; j <= i; ++j) out[i * n_ + j] = out[j * n_ + i] = column[j];
      unit[i] = 0;
    }
  }

  void embed(const Covariance& part, const std::vector<Index>& places) override {
    const auto* const other = dynamic_cast<const LowRankCovariance*>(&part);
    for (Index i = 0; other && i < other->n_; ++i) {
      diagonal_[places[i]] = other->diagonal_[i];
      for (Index r = 0; r < std::min(rank_, other->rank_); ++r)
        rows_[r * n_ + places[i]] = other->rows_[r * other->n_ + i];
    }
  }

  void serialize(Archive& archive) override {
    archive.array("precision", diagonal_.data(), n_);
    archive.array("directions", rows_.data(), rank_ * n_);
  }

 private:
  // Multiplies by P in memory of its own.
  class Reader {
   public:
    explicit Reader(const LowRankCovariance& owner)
        : owner_(owner),
          inverse_(owner.diagonal_.inverse()),
          product_(owner.n_),
          lower_(owner.rank_ * owner.rank_),
          along_(owner.rank_) {
      std::vector<double> gram(lower_.size());
      owner.factor_core(inverse_.data(), gram.data(), lower_.data());
    }

    const Eigen::ArrayXd& times(const double* h) {
      owner_.multiply(inverse_, lower_.data(), h, along_.data(), product_.data());
      return product_;
    }

   private:
    const LowRankCovariance& owner_;
    Eigen::ArrayXd inverse_, product_;
    std::vector<double> lower_, along_;
  };

  // L Lᵀ = I + W diag(scale) Wᵀ
  void factor_core(const double* scale, double* gram, double* lower) const {
    kernels_->gram(rows_.data(), rank_, n_, scale, gram);
    for (Index r = 0; r < rank_; ++r) gram[r * rank_ + r] += 1;
    factor(gram, rank_, lower);
  }

  // mix ← L⁻¹
  void invert_lower() {
    std::fill(mix_.begin(), mix_.end(), 0.0);
    for (Index r = 0; r < rank_; ++r) mix_[r * rank_ + r] = 1;
    whiten(lower_.data(), rank_, mix_.data(), rank_);
  }

  // out ← P h, given D⁻¹ and the factor of G.   along: (rank)
  void multiply(const Eigen::ArrayXd& inverse, const double* lower, const double* h, double* along,
                double* out) const {
    Array product(out, n_);
    product = -inverse * ConstArray(h, n_);
    std::fill_n(along, rank_, 0.0);
    kernels_->add_product(rows_.data(), rank_, n_, out, along);
    solve(lower, rank_, along);
    product = ConstArray(h, n_);
    kernels_->add_rows(rows_.data(), rank_, n_, along, out);
    product *= inverse;
  }

  const FilterKernels* kernels_;
  Index n_;
  Index rank_;
  Eigen::ArrayXd diagonal_;     // D
  AlignedVector<double> rows_;  // W, with room for a sample's rows below it.

  // Scratch.
  std::vector<double> gram_, lower_, mix_, along_;
  std::vector<Index> order_;
  Eigen::ArrayXd scale_, added_;
  AlignedVector<double> chunk_;
};

}  // namespace

std::unique_ptr<Covariance> make_low_rank_covariance(Index n, Index outputs, Index rank) {
  return std::make_unique<LowRankCovariance>(n, outputs, rank);
}

}  // namespace surefoot::detail
