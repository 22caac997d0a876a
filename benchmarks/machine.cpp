// Prints one core's peak GFLOP/s, or, given a size in bytes, its GB/s in changing such an array.
// With a second argument it only reads the array.
#include <immintrin.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace {

template <class Work>
double best_seconds(Work work) {
  double best = 1e9;
  for (int repeat = 0; repeat < 60; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count());
  }
  return best;
}

double peak_gflops() {
  constexpr long kRounds = 5'000'000, kChains = 12;
  const double seconds = best_seconds([] {
    __m256d sums[kChains], half = _mm256_set1_pd(0.5);
    for (auto& sum : sums) sum = half;
    for (long round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
      for (auto& sum : sums) asm volatile("vfmadd231pd %1, %1, %0" : "+x"(sum) : "x"(half));
    }
  });
  return 8e-9 * kRounds * kChains / seconds;
}

// Loads each byte, and does nothing with it. `size` is a multiple of 8.
void read_all(const double* values, long size) {
#pragma GCC unroll 8
  for (long i = 0; i < size; i += 4) asm volatile("" : : "x"(_mm256_load_pd(values + i)));
}

double bandwidth(long bytes, bool only_reads) {
  const long size = bytes / 64 * 8, sweeps = std::max(1L, 100'000'000 / bytes);
  constexpr long kPage = 1 << 21;  // Huge pages, as the filter asks for.
  const long whole = (bytes / kPage + 1) * kPage;
  auto* values = static_cast<double*>(std::aligned_alloc(kPage, whole));
  madvise(values, whole, MADV_HUGEPAGE);
  std::fill_n(values, size, 1.0);
  const double seconds = best_seconds([&] {
    for (long sweep = 0; sweep < sweeps; ++sweep) {
      if (only_reads) {
        read_all(values, size);
      } else {
#pragma GCC unroll 8
        for (long i = 0; i < size; ++i) values[i] += 1;
      }
      asm volatile("" : : "r"(values) : "memory");
    }
  });
  std::free(values);
  return 8e-9 * size * sweeps / seconds;
}

}  // namespace

int main(int argc, char** argv) {
  std::printf("%f\n", argc > 1 ? bandwidth(std::atol(argv[1]), argc > 2) : peak_gflops());
}
