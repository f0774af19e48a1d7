// Runs every kernel of every instruction set over all small sizes, odd strides and seeded random data.
// Each must agree with the plain version.
#include "kernels/kernels.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <deque>
#include <iterator>
#include <numeric>
#include <random>
#include <vector>

namespace flawline {
namespace {

constexpr int kMaxCount = 100;

using Values = std::vector<float>;

// The inputs of one call. The same count always gives the same data.
class Trial {
 public:
  explicit Trial(int count) : count(count), random_(count) {}

  int Pick(int min, int max) { return min + static_cast<int>(random_() % (max - min + 1)); }

  float* Floats(int size, float min = -1, float max = 1) {
    Values& values = floats_.emplace_back(size + 2 * kRowSlack + 8);
    for (float& value : values) value = min + (max - min) * Pick(0, 65535) / 65535;
    return values.data() + kRowSlack + Pick(0, 7);
  }

  Rows Plane(int width, int height, float min = -1, float max = 1) {
    const int stride = width + kRowSlack + Pick(0, 9);
    return {Floats(stride * height, min, max), stride};
  }

  template <typename Sample>
  std::vector<Sample> Samples(int size) {
    std::vector<Sample> samples(size);
    for (Sample& sample : samples) sample = static_cast<Sample>(random_());
    return samples;
  }

  void Divide(Rows sums, int rows, float divisor) const {
    for (int at = 0; at < rows * count; at++) sums.data[at / count * sums.stride + at % count] /= divisor;
  }

  Values Result(Rows out, int rows = 1) const {
    Values all;
    for (int y = 0; y < rows; y++)
      all.insert(all.end(), out.data + y * out.stride, out.data + y * out.stride + count);
    return all;
  }

  const int count;

 private:
  std::mt19937 random_;
  std::deque<Values> floats_;
};

// Rows of numbers that fit both kinds of sample, with slack around them.
template <typename Sample>
struct SamplePlane {
  SamplePlane(Trial& t, int width, int height)
      : stride(width + kRowSlack + t.Pick(0, 9)), samples(stride * height + 2 * kRowSlack) {
    for (Sample& sample : samples) sample = t.Pick(0, kMaxCounts);
  }
  RowsOf<Sample> rows() { return {samples.data() + kRowSlack, stride}; }

  int stride;
  std::vector<Sample> samples;
};

template <typename Sample>
Values Transposed(const RidgeKernels<Sample>& kernels, Trial& t) {
  constexpr int kSide = 16 / sizeof(Sample);
  const int width = kSide * t.Pick(1, 9), height = (t.count + kSide - 1) / kSide * kSide;
  SamplePlane<Sample> in(t, width, height), out(t, height, width);
  kernels.transpose(in.rows(), width, height, out.rows());
  return {out.samples.begin(), out.samples.end()};
}

template <typename Sample>
Values RidgePeaks(const RidgeKernels<Sample>& kernels, Trial& t, Sample missing) {
  RidgeSlope slopes[kMaxSlopes];
  for (RidgeSlope& slope : slopes) {
    if (&slope != slopes && t.Pick(0, 1)) {
      slope = (&slope)[-1];
    } else {
      for (int& shift : slope.row_shifts) shift = t.Pick(-2, 2);
    }
    for (int& shift : slope.segment_shifts) shift = t.Pick(-kMaxSegmentShiftPx, kMaxSegmentShiftPx);
    slope.dark_weight = *t.Floats(1, 0.5F, 2);
    slope.bright_weight = *t.Floats(1, 0.5F, 2);
  }
  const RidgeLines lines{t.Pick(2, kMaxSegments<Sample>), t.Pick(1, kMaxFlankPx), 4 * t.Pick(1, 2),
                         t.Pick(1, kMaxSlopes), slopes};
  const int cells = t.count % 20 == 0 ? 25 : t.Pick(1, 3),
            rows = kSegmentPx * (cells * lines.cell_px + 2 * kRidgeReachPx);
  const int count = 1 + t.count % (kRidgeLanes<Sample> - 4);
  SamplePlane<Sample> in(t, count, rows);
  const int missing_row = t.Pick(0, rows - 1);
  in.rows().data[missing_row * in.stride + t.Pick(0, count - 1)] = missing;
  const Rows out = t.Plane(count, 2 * cells);
  kernels.ridges({in.rows().data + kSegmentPx * kRidgeReachPx * in.stride, in.stride}, cells, count, lines,
                 out);
  Values all;
  for (int y = 0; y < 2 * cells; y++)
    all.insert(all.end(), out.data + y * out.stride, out.data + y * out.stride + count);
  return all;
}

template <typename Sample>
Values Dealt(const RidgeKernels<Sample>& kernels, Trial& t) {
  SamplePlane<Sample> in(t, kSegmentPx * t.count, 1), out(t, t.count, kSegmentPx);
  kernels.deal(in.rows().data, t.count, out.rows());
  Values all;
  for (int phase = 0; phase < kSegmentPx; phase++)
    std::copy_n(out.rows().data + phase * out.stride, t.count, std::back_inserter(all));
  return all;
}

struct Case {
  const char* name;
  Values (*run)(const Kernels& kernels, Trial& trial);
};

// clang-format off
const Case kCases[] = {
  {"luma8", [](const Kernels& k, Trial& t) {
    const Rows out = t.Plane(t.count, 2);
    k.luma8(t.Samples<uint8_t>(t.count).data(), 1, t.count, out.data);
    k.luma8(t.Samples<uint8_t>(3 * t.count).data(), 3, t.count, out.data + out.stride);
    return t.Result(out, 2);
  }},
  {"luma16", [](const Kernels& k, Trial& t) {
    const Rows out = t.Plane(t.count, 2);
    k.luma16(t.Samples<uint16_t>(t.count).data(), 1, t.count, out.data);
    k.luma16(t.Samples<uint16_t>(3 * t.count).data(), 3, t.count, out.data + out.stride);
    return t.Result(out, 2);
  }},
  {"flat_field", [](const Kernels& k, Trial& t) {
    const auto dark = t.Samples<uint16_t>(t.count), gain = t.Samples<uint16_t>(t.count);
    const Rows row = t.Plane(t.count, 1, 0, 255);
    k.flat_field(dark.data(), gain.data(), t.count, row.data);
    return t.Result(row);
  }},
  {"normalise", [](const Kernels& k, Trial& t) {
    const Rows gain = t.Plane(t.count, 2), row = t.Plane(t.count, 1);
    k.normalise(gain.data, gain.data + gain.stride, 0.3125F, t.count, row.data);
    return t.Result(row);
  }},
  {"add, in place along a row", [](const Kernels& k, Trial& t) {
    const Rows row = t.Plane(t.count + 20, 1);
    k.add(row.data, row.data + t.Pick(1, 20), t.count, row.data);
    return t.Result(row);
  }},
  {"weighted_sum", [](const Kernels& k, Trial& t) {
    const int taps = t.Pick(1, 21);
    const Rows in = t.Plane(t.count, taps), out = t.Plane(t.count, 1);
    k.weighted_sum(in, t.Floats(taps), taps, t.count, out.data);
    return t.Result(out);
  }},
  {"sum_cells", [](const Kernels& k, Trial& t) {
    const Rows in = t.Plane(9 * t.count, 1), out = t.Plane(t.count, 9);
    for (int cell = 1; cell <= 9; cell++) k.sum_cells(in.data, cell, t.count, out.data + (cell - 1) * out.stride);
    return t.Result(out, 9);
  }},
  {"filter_energy", [](const Kernels& k, Trial& t) {
    const int rows = t.Pick(1, 9);
    FilterBank bank;
    bank.bias = 0.5F;
    for (auto& filter : bank.symmetric) std::copy_n(t.Floats(5), 5, filter);
    for (auto& filter : bank.antisymmetric) std::copy_n(t.Floats(4), 4, filter);
    bank.symmetric[t.Pick(0, 4)][0] = 0;
    const Rows in = t.Plane(t.count + 2, rows + 2), out = t.Plane(t.count, 9);
    k.filter_energy(in, rows, t.count, bank, out);
    return t.Result(out, 9);
  }},
  {"powers and finish_moments", [](const Kernels& k, Trial& t) {
    const Rows in = t.Plane(t.count, 16), out = t.Plane(t.count, 4);
    k.powers(in, 16, t.count, out);
    t.Divide(out, 4, 16);
    k.finish_moments(out, t.count);
    return t.Result(out, 4);
  }},
  {"pair_sums and finish_pairs", [](const Kernels& k, Trial& t) {
    const Rows in = t.Plane(t.count + 1, 17), out = t.Plane(t.count, 8);
    k.pair_sums(in, 16, t.count, out);
    t.Divide(out, 8, 16);
    k.finish_pairs(out, t.count);
    return t.Result(out, 8);
  }},
  {"fourier_power", [](const Kernels& k, Trial& t) {
    const int step = 2 << t.Pick(0, 3), windows = t.Pick(1, 3), rows = kFourierSide + (windows - 1) * step + t.Pick(0, 1) * (windows < 3);
    FourierSectors sectors;
    for (auto& row : sectors.of) std::generate(std::begin(row), std::end(row), [&] { return t.Pick(-1, 15); });
    int columns[kFourierSide];
    for (int& column : columns) column = t.Pick(0, 40);
    const Rows in = t.Plane(t.count + 40, rows), out = t.Plane(t.count, windows * kFourierFeatures);
    k.fourier_power(in, columns, rows, step, t.count, sectors, out);
    return t.Result(out, windows * kFourierFeatures);
  }},
  {"roughness", [](const Kernels& k, Trial& t) {
    float* in = t.Floats(t.count);
    in[t.Pick(0, t.count - 1)] = NAN;
    Values sums{1, 2};
    k.roughness(in, t.Pick(1, 9), t.count, sums.data());
    return sums;
  }},
  {"blend_rows and halve_row", [](const Kernels& k, Trial& t) {
    const float* rows[] = {t.Floats(t.count), t.Floats(t.count), t.Floats(t.count), t.Floats(t.count)};
    const Rows out = t.Plane(t.count, 2);
    k.blend_rows(rows, t.count, out.data);
    k.halve_row(t.Floats(2 * t.count), t.count, out.data + out.stride);
    return t.Result(out, 2);
  }},
  {"quantise", [](const Kernels& k, Trial& t) {
    float* contrast = t.Floats(t.count, -1.5F, 3.5F);
    contrast[t.Pick(0, t.count - 1)] = NAN;
    std::vector<uint16_t> counts(t.count + kRowSlack);
    k.quantise(contrast, t.count, counts.data());
    // Byte by byte, so that an error of one count shows.
    Values remainders;
    for (int x = 0; x < t.count; x++) remainders.insert(remainders.end(), {static_cast<float>(counts[x] >> 8), static_cast<float>(counts[x] & 255)});
    return remainders;
  }},
  {"transpose", [](const Kernels& k, Trial& t) { return Transposed(k.floats, t); }},
  {"transpose in 16 bits", [](const Kernels& k, Trial& t) { return Transposed(k.words, t); }},
  {"deal", [](const Kernels& k, Trial& t) { return Dealt(k.floats, t); }},
  {"deal in 16 bits", [](const Kernels& k, Trial& t) { return Dealt(k.words, t); }},
  {"paths", [](const Kernels& k, Trial& t) {
    float* row = t.Floats(t.count);
    std::fill_n(row + t.count, kRowSlack, NAN);
    row[t.Pick(0, t.count - 1)] = NAN;
    const Rows after = t.Plane(t.count, 2);
    float peaks[2];
    const PathCosts costs{t.Pick(1, 5), 2, 1.5F, 0.5F, t.Pick(0, 1) * 0.7F};
    k.paths(row, t.count, costs, t.Plane(t.count, 2, 0, 1), after, peaks);
    Values result = t.Result(after, 2);
    result.insert(result.end(), peaks, peaks + 2);
    return result;
  }},
  {"blobs", [](const Kernels& k, Trial& t) {
    const int radius = t.Pick(1, 8), rows = t.Pick(1, 4);
    const Rows in = t.Plane(t.count + 2 * radius, rows + 2 * radius), peaks = t.Plane(t.count, 2);
    in.data[t.Pick(0, t.count)] = NAN;
    k.blobs({in.data + radius * in.stride + radius, in.stride}, rows, t.count, radius, peaks);
    return t.Result(peaks, 2);
  }},
  {"ridges", [](const Kernels& k, Trial& t) { return RidgePeaks<float>(k.floats, t, NAN); }},
  {"ridges in 16 bits", [](const Kernels& k, Trial& t) { return RidgePeaks(k.words, t, kNoCount); }},
  {"max_cells", [](const Kernels& k, Trial& t) {
    const Rows in = t.Plane(8 * t.count, 1), out = t.Plane(t.count, 2);
    k.max_cells(in.data, 2 << t.Pick(0, 1), t.count, out.data);
    k.max_cells(in.data, 8, t.count, out.data + out.stride);
    return t.Result(out, 2);
  }},
  {"square_root", [](const Kernels& k, Trial& t) {
    const Rows row = t.Plane(t.count, 1, 0, 9);
    k.square_root(t.count, row.data);
    return t.Result(row);
  }},
  {"logarithm", [](const Kernels& k, Trial& t) {
    const Rows row = t.Plane(t.count, 1, 0.002F, t.count % 2 ? 1 : 300);
    k.logarithm(t.count, row.data);
    return t.Result(row);
  }},
  {"sum_bytes", [](const Kernels& k, Trial& t) {
    const int rows = t.Pick(1, 8), count = 7 * t.count;
    Values sums(count);
    k.sum_bytes(t.Samples<uint8_t>(rows * count).data(), rows, count, sums.data());
    return sums;
  }},
  {"slide_along", [](const Kernels& k, Trial& t) {
    const Rows out = t.Plane(t.count, 70);
    for (int window = 1; window <= 70; window++) {
      k.slide_along(t.Floats(t.count + window), t.count + window - 1, window, out.data + (window - 1) * out.stride);
    }
    return t.Result(out, 70);
  }},
  {"slide_down", [](const Kernels& k, Trial& t) {
    const Rows sums = t.Plane(t.count, 2);
    k.slide_down(t.Floats(t.count), 0.3F, t.count, sums.data, sums.data + sums.stride);
    return t.Result(sums, 2);
  }},
  {"raise", [](const Kernels& k, Trial& t) {
    float *values = t.Floats(t.count, 0, 4), *weights = t.Floats(t.count, 0.5F, 1), *scores = t.Floats(t.count + 1, 0, 3);
    values[t.Pick(0, t.count - 1)] = NAN;
    const float peak = k.raise(values, weights, 0.8F, {1.5F, 3, 5}, t.count, scores);
    Values all(scores, scores + t.count + 1);
    all.push_back(peak);
    return all;
  }},
  {"multiply", [](const Kernels& k, Trial& t) {
    const int rows = t.count % 23 + 1, terms = t.Pick(0, 40), columns = kProductColumnStep * t.Pick(1, 5);
    const auto offsets = [&](int count, int step, int jitter) {
      std::vector<int> list(count);
      for (int i = 0; i < count; i++) list[i] = i * step + t.Pick(0, jitter);
      return list;
    };
    const auto a_rows = offsets(rows, 3, 20), a_terms = offsets(terms, 2, 20), b_terms = offsets(terms, 5, 9);
    const auto out_rows = offsets(rows, columns + 4, 4);
    const int size = rows * (columns + 4);
    float* out = t.Floats(size);
    const float *a = t.Floats(200), *b = t.Floats(260), *bias = t.count % 2 ? t.Floats(columns) : nullptr;
    k.multiply({rows, terms, columns, a, a_rows.data(), a_terms.data(), b, b_terms.data(), out, out_rows.data(), bias, t.count % 3 == 0});
    return Values(out, out + size + kRowSlack);
  }},
  {"compress", [](const Kernels& k, Trial& t) {
    float *contrast = t.Floats(t.count, -1, 4), *out = t.Floats(2 * t.count);
    contrast[t.Pick(0, t.count - 1)] = NAN;
    k.compress(contrast, 17, t.count, out);
    return Values(out, out + 2 * t.count + 8);
  }},
  {"distance", [](const Kernels& k, Trial& t) {
    const int size = t.Pick(1, kMaxFeatures), centre_count = t.Pick(1, 40);
    float* centres = t.Floats((size + 1) * centre_count, -4, 4);
    for (float* centre = centres; centre < centres + (size + 1) * centre_count; centre += size + 1) {
      centre[size] = std::inner_product(centre, centre + size, centre, 0.0) / 4;
    }
    const float *mean = t.Floats(size), *whitening = t.Floats(size * size);
    const Rows features = t.Plane(t.count, size), out = t.Plane(t.count, 3);
    k.distance(features, t.count, {size, mean, whitening, 0, nullptr, false}, out.data);
    k.distance(features, t.count, {size, mean, whitening, centre_count, centres, false}, out.data + out.stride);
    k.distance(features, t.count, {size, mean, whitening, centre_count, centres, true}, out.data + 2 * out.stride);
    return t.Result(out, 3);
  }},
};
// clang-format on

Values Run(const Case& test, const Kernels& kernels, int count) {
  Trial trial(count);
  return test.run(kernels, trial);
}

bool Agree(const Values& found, const Values& expected) {
  float size = 1;
  for (const float value : expected) size = std::max(size, std::abs(value));
  return std::equal(found.begin(), found.end(), expected.begin(), expected.end(),
                    [&](float a, float b) { return std::abs(a - b) <= 1e-5F * size; });
}

}  // namespace
}  // namespace flawline

// Prints "SET<tab>KERNEL<tab>CHECKSUM" for each pair, with "differs at COUNT" for a checksum if it does.
int main() {
  using namespace flawline;
  const Kernels* const* plain = AvailableKernels();
  while (plain[1]) plain++;
  for (const Kernels* const* kernels = AvailableKernels(); kernels != plain; kernels++) {
    for (const Case& test : kCases) {
      uint32_t checksum = 0;
      int count = 1;
      for (; count <= kMaxCount; count++) {
        const Values found = Run(test, **kernels, count);
        if (!Agree(found, Run(test, **plain, count))) break;
        for (const float value : found) {
          uint32_t bits;
          std::memcpy(&bits, &value, sizeof bits);
          checksum = checksum * 31 + bits;
        }
      }
      std::printf(count > kMaxCount ? "%s\t%s\t%u\n" : "%s\t%s\tdiffers at %u\n", (*kernels)->name, test.name,
                  count > kMaxCount ? checksum : count);
    }
  }
}
