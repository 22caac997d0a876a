// P as one triangle: P = S + diag(d) − Σ offdiag(u uᵀ) over the pending downdates u.
//
// S lies in the kernels' panels. A downdate waits until the next sample's P h, so that one sweep of
// memory does both. The diagonal d stands apart, in double and always up to date: process noise
// then costs one short loop, and float32 does not round it away.
#include <algorithm>
#include <cmath>
#include <limits>

#include "filter/belief.hpp"
#include "filter/long_steps.hpp"
#include "kernels/kernels.hpp"

namespace surefoot::detail {
namespace {

template <class T>
class DenseCovariance final : public Covariance {
 public:
  DenseCovariance(Index n, Index outputs, const PanelKernels<T>& kernels)
      : kernels_(&kernels),
        n_(n),
        padded_((n + kernels.block - 1) / kernels.block * kernels.block),
        outputs_(outputs),
        panels_(padded_ * (padded_ + kernels.block) / 2),
        diagonal_(n),
        pending_(outputs * padded_),
        h_(padded_),
        product_(padded_) {}

  std::unique_ptr<Covariance> clone() const override {
    return std::make_unique<DenseCovariance>(*this);
  }

  void reset(const double* variances) override {
    std::fill(panels_.begin(), panels_.end(), T{0});
    std::copy_n(variances, n_, diagonal_.begin());
    n_pending_ = 0;
  }

  void diffuse(const double* noise) override {
    const double one = 1;
    table_->add_rows(noise, 1, n_, &one, diagonal_.data());
  }

  // Row i's sweep applies one pending downdate, and those still waiting correct its product.
  void project(const double* jacobian, Index k, double* cross, double* spread) override {
    for (Index i = 0; i < k; ++i) {
      LongSteps::poll(i);
      const double* h = jacobian + i * n_;
      kernels_->narrow(h, n_, h_.data());
      if (n_pending_ > 0) {
        kernels_->downdate_and_multiply(panels_.data(), padded_, pending(--n_pending_), h_.data(),
                                        product_.data());
      } else {
        kernels_->multiply(panels_.data(), padded_, h_.data(), product_.data());
      }
      complete(h, product_.data(), cross + i * n_);
    }
    while (n_pending_ > 0) {
      kernels_->downdate_and_multiply(panels_.data(), padded_, pending(--n_pending_), h_.data(),
                                      product_.data());
    }
    for (double boost = 16 * kEpsilon; !measure(jacobian, k, cross, spread); boost *= 4) {
      if (boost > kMaxBoost) return drop_correlations(jacobian, k, cross, spread);
      for (Index at = 0; at < k * n_; ++at) cross[at] += boost * diagonal_[at % n_] * jacobian[at];
      for (double& variance : diagonal_) variance *= 1 + boost;
    }
  }

  void shrink(Innovation& sample) override {
    for (n_pending_ = 0; n_pending_ < sample.k; ++n_pending_) {
      kernels_->downdate_diagonal(&sample.cross[n_pending_ * n_], n_,
                                  &pending_[n_pending_ * padded_], diagonal_.data());
    }
  }

  void variances(const double* jacobian, Index rows, double* out) const override {
    AlignedVector<T> h(padded_), product(padded_);
    std::vector<double> cross(n_);
    for (Index row = 0; row < rows; ++row, jacobian += n_) {
      LongSteps::poll(row);
      kernels_->narrow(jacobian, n_, h.data());
      kernels_->multiply(panels_.data(), padded_, h.data(), product.data());
      complete(jacobian, product.data(), cross.data());
      out[row] = 0;
      table_->add_product(cross.data(), 1, n_, jacobian, out + row);
      out[row] = std::max(out[row], 0.0);
    }
  }

  void expand(double* out) const override {
    for (Index i = 0; i < n_; ++i) {
      for (Index j = 0; j < i; ++j) {
        double entry = panels_[offset(i, j)];
        for (Index p = 0; p < n_pending_; ++p) entry -= double{pending(p)[i]} * pending(p)[j];
        out[i * n_ + j] = out[j * n_ + i] = entry;
      }
      out[i * n_ + i] = diagonal_[i];
    }
  }

  void embed(const Covariance& part, const std::vector<Index>& places) override {
    const std::size_t count = places.size();
    std::vector<double> entries(count * count);
    part.expand(entries.data());
    for (std::size_t i = 0; i < count; ++i) {
      diagonal_[places[i]] = entries[i * count + i];
      for (std::size_t j = 0; j < i; ++j)
        panels_[offset(places[i], places[j])] = static_cast<T>(entries[i * count + j]);
    }
    mirror_blocks();
  }

  // The file holds the plain triangle by rows, whatever panels this instruction set uses.
  void serialize(Archive& archive) override {
    std::vector<T> triangle(n_ * (n_ - 1) / 2);
    if (!archive.loading()) {
      for_each_run([&](Index at, Index panel, Index count) {
        std::copy_n(&panels_[panel], count, &triangle[at]);
      });
    }
    archive.array("triangle", triangle.data(), static_cast<Index>(triangle.size()));
    if (archive.loading()) {
      for_each_run([&](Index at, Index panel, Index count) {
        std::copy_n(&triangle[at], count, &panels_[panel]);
      });
      mirror_blocks();
    }
    archive.array("diagonal", diagonal_.data(), n_);
    archive.field("n_pending", n_pending_, 0, outputs_);
    archive.list("pending", n_pending_,
                 [&](Index p) { archive.array("gain", &pending_[p * padded_], n_); });
  }

 private:
  static constexpr double kEpsilon = std::numeric_limits<T>::epsilon();
  static constexpr double kMaxBoost = 1e6;

  const T* pending(Index p) const { return pending_.data() + p * padded_; }

  Index offset(Index row, Index col) const {
    const Index block = kernels_->block, lanes = kernels_->lanes;
    const Index square = row / block * block;
    const Index panel = square * (square + block) / 2 + (row - square) / 4 * 4 * (square + block);
    return panel + (col / lanes * 4 + row % 4) * lanes + col % lanes;
  }

  // The blocks on the diagonal hold both of their triangles.
  void mirror_blocks() {
    for (Index i = 0; i < n_; ++i) {
      for (Index j = i - i % kernels_->block; j < i; ++j)
        panels_[offset(j, i)] = panels_[offset(i, j)];
    }
  }

  // Visits the stretches of the plain triangle that also lie together in the panels.
  template <class Visit>
  void for_each_run(Visit visit) const {
    const Index lanes = kernels_->lanes;
    for (Index row = 1; row < n_; ++row) {
      for (Index col = 0, panel = offset(row, 0); col < row; col += lanes, panel += 4 * lanes) {
        visit(row * (row - 1) / 2 + col, panel, std::min(lanes, row - col));
      }
    }
  }

  // P h from S h.
  void complete(const double* jacobian, const T* product, double* out) const {
    kernels_->add_diagonal(product, diagonal_.data(), jacobian, n_, out);
    for (Index p = 0; p < n_pending_; ++p) {
      const T* u = pending(p);
      double along = 0;
      for (Index i = 0; i < n_; ++i) along += u[i] * jacobian[i];
      for (Index i = 0; i < n_; ++i) out[i] -= u[i] * (along - u[i] * jacobian[i]);
    }
  }

  // Fills in H P Hᵀ, and tests (P h)ᵢ² ≤ Pᵢᵢ hᵀP h, which holds while P is positive semidefinite.
  // Once rounding breaks it the next downdate would blow P up, so `project` raises the diagonal by
  // the least share that mends it.
  bool measure(const double* jacobian, Index k, const double* cross, double* spread) const {
    bool sound = true;
    for (Index i = 0; i < k; ++i) {
      LongSteps::poll(i);
      const double* row = cross + i * n_;
      for (Index j = 0; j <= i; ++j) {
        double entry = 0;
        table_->add_product(row, 1, n_, jacobian + j * n_, &entry);
        spread[i * k + j] = spread[j * k + i] = entry;
      }
      spread[i * k + i] += rounding(jacobian + i * n_);
      const double variance = spread[i * k + i];
      if (!std::isfinite(variance)) return true;  // The caller skips this sample.
      sound &= table_->is_bounded(row, diagonal_.data(), (1 + 8 * kEpsilon) * variance, n_);
    }
    return sound;
  }

  // A bound on the rounding in hᵀP h. It counts as noise, so no sample claims a precision that
  // the triangle cannot hold.
  double rounding(const double* h) const {
    double uncorrelated = 0;
    table_->gram(h, 1, n_, diagonal_.data(), &uncorrelated);
    return 4 * kEpsilon * uncorrelated;
  }

  // The last resort when no boost mends P: its diagonal alone is always definite.
  void drop_correlations(const double* jacobian, Index k, double* cross, double* spread) {
    std::fill(panels_.begin(), panels_.end(), T{0});
    for (Index at = 0; at < k * n_; ++at) cross[at] = diagonal_[at % n_] * jacobian[at];
    measure(jacobian, k, cross, spread);
  }

  const FilterKernels* table_ = &kernels().filter;
  const PanelKernels<T>* kernels_;
  Index n_;
  Index padded_;
  Index outputs_;
  Index n_pending_ = 0;
  AlignedVector<T> panels_;
  AlignedVector<double> diagonal_;
  AlignedVector<T> pending_;  // (outputs, padded)
  AlignedVector<T> h_;
  AlignedVector<T> product_;
};

}  // namespace

std::unique_ptr<Covariance> make_dense_covariance(Index n, Index outputs, bool float32) {
  const FilterKernels& table = kernels().filter;
  if (float32) return std::make_unique<DenseCovariance<float>>(n, outputs, table.float_panels);
  return std::make_unique<DenseCovariance<double>>(n, outputs, table.panels);
}

}  // namespace surefoot::detail
