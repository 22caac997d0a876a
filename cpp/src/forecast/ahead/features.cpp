#include "forecast/ahead/features.hpp"

#include <stdexcept>

#include "support/checks.hpp"

namespace surefoot::detail {

void InputWriter::finish() {
  if (written_ != count_) throw std::logic_error(join(written_, " inputs in a list of ", count_));
  kernels().ahead.signed_log(first_, count_);
}

void Features::read(const std::vector<double>& values, Cycles cycles) {
  context_.read(values, cycles);
  views_.read(context_);
  describe_origin(context_, views_, summary_, origin_);
  steps_.read(context_, views_, summary_);
}

}  // namespace surefoot::detail
