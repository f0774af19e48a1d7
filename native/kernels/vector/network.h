// The products and the input stage of a convolutional network.
#pragma once

#include "kernels/vector/vec.h"

namespace flawline {
namespace {

// A layer's width is a multiple of eight, so AVX-512 works in half vectors here.
#ifdef __AVX512BW__
using Columns = float __attribute__((vector_size(32)));
inline Columns MulAdd(Columns a, Columns b, Columns c) { return _mm256_fmadd_ps(a, b, c); }
#else
using Columns = Vec;
#endif
constexpr int kColumnLanes = sizeof(Columns) / sizeof(float);
using UnalignedColumns = float __attribute__((vector_size(sizeof(Columns)), aligned(4), may_alias));

// The sums of a tile stay in registers. Each adds its terms in their order, whatever the tile's shape.
template <int kRows, int kVectors>
void MultiplyTile(const Product& p, int first_row, int first_column) {
  const auto out = [&](int row) {
    return reinterpret_cast<UnalignedColumns*>(p.out + p.out_rows[first_row + row] + first_column);
  };
  Columns sums[kRows][kVectors];
  const float* a[kRows];
#pragma GCC unroll 8
  for (int row = 0; row < kRows; row++) {
    a[row] = p.a + p.a_rows[first_row + row];
    const UnalignedColumns* start =
        p.bias ? reinterpret_cast<const UnalignedColumns*>(p.bias + first_column) : out(row);
#pragma GCC unroll 3
    for (int i = 0; i < kVectors; i++) sums[row][i] = start[i];
  }
  const float* first_b = p.b + first_column;
  const int *a_terms = p.a_terms, *b_terms = p.b_terms;
  for (long term = 0, terms = p.terms; term < terms; term++) {
    const auto* b = reinterpret_cast<const UnalignedColumns*>(first_b + b_terms[term]);
    const long at = a_terms[term];
    Columns factors[kVectors];
#pragma GCC unroll 3
    for (int i = 0; i < kVectors; i++) factors[i] = b[i];
#pragma GCC unroll 8
    for (int row = 0; row < kRows; row++) {
      const Columns value = a[row][at] - Columns{};
#pragma GCC unroll 3
      for (int i = 0; i < kVectors; i++) sums[row][i] = MulAdd(value, factors[i], sums[row][i]);
    }
  }
  const Columns floor = (p.rectify ? 0 : -__builtin_inff()) - Columns{};
#pragma GCC unroll 8
  for (int row = 0; row < kRows; row++) {
    UnalignedColumns* to = out(row);
#pragma GCC unroll 3
    for (int i = 0; i < kVectors; i++) to[i] = floor > sums[row][i] ? floor : sums[row][i];
  }
}

template <int kRows, int kVectors>
void MultiplyColumns(const Product& p, int first_column) {
  int row = 0;
  for (; row + kRows <= p.rows; row += kRows) MultiplyTile<kRows, kVectors>(p, row, first_column);
  if (kRows > 4 && row + 4 <= p.rows) {
    MultiplyTile<4, kVectors>(p, row, first_column);
    row += 4;
  }
  for (; row < p.rows; row++) MultiplyTile<1, kVectors>(p, row, first_column);
}

inline void Multiply(const Product& p) {
  for (int column = 0; column < p.columns;) {
    const int left = (p.columns - column) / kColumnLanes, vectors = left == 4 ? 2 : left < 3 ? left : 3;
    if (vectors == 3) MultiplyColumns<4, 3>(p, column);
    if (vectors == 2) MultiplyColumns<6, 2>(p, column);
    if (vectors == 1) MultiplyColumns<8, 1>(p, column);
    column += vectors * kColumnLanes;
  }
}

// A plain loop, since these rows have no slack.
inline void Compress(const float* __restrict contrast, float gain, int count, float* __restrict out) {
  for (int x = 0; x < count; x++) {
    const float grains = LogContrast(contrast[x]) * gain;
    const float value = grains / __builtin_sqrtf(1 + __builtin_fabsf(grains) * (1 / kLinearGrains));
    const bool seen = !__builtin_isnan(grains);
    out[2 * x] = seen ? value : 0;
    out[2 * x + 1] = seen ? 1 : 0;
  }
}

}  // namespace
}  // namespace flawline
