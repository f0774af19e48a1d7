// The reference: each kernel as its definition, in double precision, with no thought for speed.
#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>
#include <vector>

#include "kernels/kernels.h"

namespace flawline {
namespace {

template <typename Sample>
void Luma(const Sample* pixels, int channels, int count, float* out) {
  const double levels_per_count = sizeof(Sample) == 1 ? 1 : 1.0 / 257;
  for (int x = 0; x < count; x++, pixels += channels) {
    const double luma =
        channels == 1 ? pixels[0] : (77 * pixels[0] + 150 * pixels[1] + 29 * pixels[2]) / 256.0;
    out[x] = luma * levels_per_count;
  }
}

void SumBytes(const uint8_t* first, int rows, int count, float* out) {
  std::fill_n(out, count, 0);
  for (int at = 0; at < rows * count; at++) out[at % count] += first[at];
}

void FlatField(const uint16_t* dark, const uint16_t* gain, int count, float* row) {
  for (int x = 0; x < count; x++) row[x] = (double{row[x]} - dark[x] * kDarkUnit) * gain[x] * kGainUnit;
}

void Normalise(const float* gain, const float* gain_step, float mix, int count, float* row) {
  for (int x = 0; x < count; x++) row[x] = row[x] * (gain[x] + double{mix} * gain_step[x]) - 1;
}

void Quantise(const float* contrast, int count, uint16_t* out) {
  for (int x = 0; x < count; x++) {
    const float counts = (contrast[x] + 1.0) * kCountsPerContrast + 0.5;
    out[x] = std::isnan(counts) ? kNoCount : std::clamp<float>(counts, 0, kMaxCounts);
  }
}

void Add(const float* a, const float* b, int count, float* out) {
  for (int x = 0; x < count; x++) out[x] = a[x] + b[x];
}

void SlideAlong(float* row, int count, int window, float* out) {
  for (int x = 0; x + window <= count; x++) out[x] = std::accumulate(row + x, row + x + window, 0.0);
}

void SlideDown(const float* entering, float scale, int count, float* prefix, float* suffix) {
  for (int x = 0; x < count; x++) {
    prefix[x] += entering[x];
    suffix[x] = (double{suffix[x]} + prefix[x]) * scale;
  }
}

void WeightedSum(Rows in, const float* weights, int taps, int count, float* out) {
  for (int x = 0; x < count; x++) {
    double sum = 0;
    for (int tap = 0; tap < taps; tap++) sum += double{weights[tap]} * in.data[tap * in.stride + x];
    out[x] = sum;
  }
}

void SumCells(const float* in, int cell, int count, float* out) {
  for (int x = 0; x < count; x++) {
    double sum = 0;
    for (int i = 0; i < cell; i++) sum += in[x * cell + i];
    out[x] = sum;
  }
}

double Tap(const FilterBank& bank, int filter, int tap) {
  if (filter < 5) return bank.symmetric[filter][tap < 5 ? tap : 8 - tap];
  if (tap == 4) return 0;
  return tap < 4 ? bank.antisymmetric[filter - 5][tap] : -bank.antisymmetric[filter - 5][8 - tap];
}

void FilterEnergy(Rows in, int rows, int count, const FilterBank& bank, Rows sums) {
  for (int filter = 0; filter < 9; filter++) {
    for (int x = 0; x < count; x++) {
      double sum = 0;
      for (int y = 0; y < rows; y++) {
        double response = filter == 4 ? bank.bias : 0;
        for (int tap = 0; tap < 9; tap++) {
          response += Tap(bank, filter, tap) * in.data[(y + tap / 3) * in.stride + x + tap % 3];
        }
        sum += response * response;
      }
      sums.data[filter * sums.stride + x] = sum;
    }
  }
}

template <typename Sample>
Sample& At(RowsOf<Sample> rows, int y, int x) {
  return rows.data[y * rows.stride + x];
}

void Powers(Rows in, int rows, int count, Rows sums) {
  for (int power = 1; power <= 4; power++) {
    for (int x = 0; x < count; x++) {
      double sum = 0;
      for (int y = 0; y < rows; y++) sum += std::pow(At(in, y, x), power);
      At(sums, power - 1, x) = sum;
    }
  }
}

void FinishMoments(Rows means, int count) {
  for (int x = 0; x < count; x++) {
    const double m1 = At(means, 0, x), m2 = At(means, 1, x), m3 = At(means, 2, x), m4 = At(means, 3, x);
    const double variance = m2 - m1 * m1 + kMinVariance;
    At(means, 1, x) = variance;
    At(means, 2, x) = (m3 - 3 * m1 * m2 + 2 * std::pow(m1, 3)) / std::pow(variance, 1.5);
    At(means, 3, x) = (m4 - 4 * m1 * m3 + 6 * m1 * m1 * m2 - 3 * std::pow(m1, 4)) / (variance * variance);
  }
}

void PairSums(Rows in, int rows, int count, Rows sums) {
  for (int x = 0; x < count; x++) {
    double sum[8] = {};
    for (int y = 0; y < rows; y++) {
      const double pixel = At(in, y, x);
      sum[0] += pixel;
      sum[1] += pixel * pixel;
      for (int down = 0; down < 2; down++) {
        const double difference = At(in, y + down, x + 1 - down) - pixel;
        sum[2 + 3 * down] += difference * difference;
        sum[3 + 3 * down] += std::abs(difference);
        sum[4 + 3 * down] += 1 / (1 + kHomogeneityScale * difference * difference);
      }
    }
    for (int feature = 0; feature < 8; feature++) At(sums, feature, x) = sum[feature];
  }
}

void FinishPairs(Rows means, int count) {
  for (int x = 0; x < count; x++) {
    const double variance = At(means, 1, x) - std::pow(At(means, 0, x), 2) + kMinVariance;
    for (int down = 0; down < 2; down++) At(means, down, x) = 1 - At(means, 2 + 3 * down, x) / (2 * variance);
  }
}

void WindowPower(Rows in, const int* columns, const FourierSectors& sectors, double* power) {
  constexpr int kSide = kFourierSide;
  std::complex<double> turns[kSide];
  for (int i = 0; i < kSide; i++) turns[i] = std::polar(1.0, -2 * M_PI * i / kSide);
  for (int u = 0; u <= kSide / 2; u++) {
    std::complex<double> along[kSide];
    for (int y = 0; y < kSide; y++) {
      for (int j = 0; j < kSide; j++) along[y] += double{At(in, y, columns[j])} * turns[u * j % kSide];
    }
    for (int v = 0; v < kSide; v++) {
      std::complex<double> sum;
      for (int y = 0; y < kSide; y++) sum += along[y] * turns[v * y % kSide];
      if (sectors.of[v][u] >= 0) power[sectors.of[v][u]] += std::norm(sum);
    }
  }
}

void FourierPower(Rows in, const int* columns, int rows, int step, int count, const FourierSectors& sectors,
                  Rows out) {
  for (int top = 0; top + kFourierSide <= rows; top += step) {
    for (int x = 0; x < count; x++) {
      double power[kFourierFeatures] = {};
      WindowPower({&At(in, top, x), in.stride}, columns, sectors, power);
      for (int i = 0; i < kFourierFeatures; i++) At(out, top / step * kFourierFeatures + i, x) = power[i];
    }
  }
}

void Roughness(const float* in, int offset, int count, float* sums) {
  for (int x = 0; x < count / 16 * 16; x++) {
    const double curvature = double{in[x - offset]} - 2.0 * in[x] + in[x + offset];
    if (std::isnan(curvature)) continue;
    sums[0] += std::abs(curvature);
    sums[1]++;
  }
}

void BlendRows(const float* const* rows, int count, float* out) {
  for (int x = 0; x < count; x++)
    out[x] = (rows[0][x] + 3.0 * rows[1][x] + 3.0 * rows[2][x] + rows[3][x]) / 8;
}

void HalveRow(const float* in, int count, float* out) {
  for (int x = 0; x < count; x++, in += 2) out[x] = (in[-1] + 3.0 * in[0] + 3.0 * in[1] + in[2]) / 8;
}

template <typename Sample>
void Transpose(RowsOf<Sample> in, int width, int height, RowsOf<Sample> out) {
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) At(out, x, y) = At(in, y, x);
  }
}

template <typename Sample>
void Deal(const Sample* in, int count, RowsOf<Sample> phases) {
  for (int x = 0; x < kSegmentPx * count; x++) At(phases, x % kSegmentPx, x / kSegmentPx) = in[x];
}

double ValueOf(float sample) { return sample; }
double ValueOf(uint16_t sample) { return sample == kNoCount ? NAN : sample; }

// In 16 bits, each segment is rounded down.
template <typename Sample>
double LineSum(RowsOf<Sample> phases, int line, int y, int segments, const RidgeSlope& slope) {
  double total = 0;
  for (int segment = 0; segment < segments; segment++) {
    double sum = 0;
    for (int phase = 0; phase < kSegmentPx; phase++) {
      const int row = y + slope.segment_shifts[segment] + slope.row_shifts[phase];
      const auto at = [&](int aside) {
        return ValueOf(At(phases, kSegmentPx * (row + aside) + phase, line + segment));
      };
      sum += (at(-1) + 2 * at(0) + at(1)) / 4;
    }
    total += sizeof(Sample) == 2 ? std::floor(sum) / kCountsPerContrast : sum;
  }
  return total;
}

template <typename Sample>
void Ridges(RowsOf<Sample> phases, int cells, int count, const RidgeLines& lines, Rows peaks) {
  for (int row = 0; row < 2 * cells; row++) std::fill_n(&At(peaks, row, 0), count, 0);
  for (int y = 0; y < cells * lines.cell_px; y++) {
    for (int line = 0; line < count; line++) {
      float &dark = At(peaks, y / lines.cell_px * 2, line), &bright = (&dark)[peaks.stride];
      for (const RidgeSlope* slope = lines.slopes; slope < lines.slopes + lines.slope_count; slope++) {
        const auto sum = [&](int at) { return LineSum(phases, line, at, lines.segments, *slope); };
        const double centre = sum(y), left = sum(y - lines.flank_px) - centre,
                     right = sum(y + lines.flank_px) - centre;
        if (std::isnan(left) || std::isnan(right)) continue;
        dark = std::max<double>(dark, 2 * slope->dark_weight * std::min(left, right));
        bright = std::max<double>(bright, -2 * slope->bright_weight * std::max(left, right));
      }
    }
  }
}

void Paths(const float* row, int count, PathCosts costs, Rows before, Rows after, float* peaks) {
  for (int kind = 0; kind < 2; kind++) {
    const float* from = before.data + kind * before.stride;
    const double sign = kind == 0 ? 1 : -1;
    peaks[kind] = 0;
    for (int x = 0; x < count; x++) {
      const double left = sign * (row[x - costs.flank_px] - row[x]),
                   right = sign * (row[x + costs.flank_px] - row[x]);
      const bool follows_edges = kind == 1 && costs.edge_weight > 0;
      const double depth =
          follows_edges ? costs.edge_weight * std::abs(left - right) / 2 : std::min(left, right);
      const double gain = std::min<double>(2 * costs.weight * depth, costs.cap);
      const double sum =
          gain - costs.toll + *std::max_element(from + x - kPathSwayPx, from + x + kPathSwayPx + 1);
      after.data[kind * after.stride + x] = std::isnan(left + right) ? 0 : std::max(sum, 0.0);
      peaks[kind] = std::max(peaks[kind], after.data[kind * after.stride + x]);
    }
  }
}

void Blobs(Rows in, int rows, int count, int radius, Rows peaks) {
  for (int x = 0; x < count; x++) {
    double dark = 0, bright = 0;
    for (int y = 0; y < rows; y++) {
      double low = INFINITY, high = -INFINITY;
      for (int place = 0; place < 9; place++) {
        const int across = place % 3 - 1, down = place / 3 - 1,
                  reach = across && down ? DiagonalOf(radius) : radius;
        if (!across && !down) continue;
        low = std::fmin(low, At(in, y + reach * down, x + reach * across));
        high = std::fmax(high, At(in, y + reach * down, x + reach * across));
      }
      dark = std::fmax(dark, (low - At(in, y, x)) / (At(in, y, x) + kBlobBase));
      bright = std::fmax(bright, (At(in, y, x) - high) / (high + kBlobBase));
    }
    peaks.data[x] = dark;
    peaks.data[peaks.stride + x] = bright;
  }
}

void MaxCells(const float* in, int cell, int count, float* out) {
  for (int x = 0; x < count; x++) out[x] = *std::max_element(in + x * cell, in + (x + 1) * cell);
}

void SquareRoot(int count, float* row) {
  for (int x = 0; x < count; x++) row[x] = std::sqrt(row[x]);
}

void Logarithm(int count, float* row) {
  for (int x = 0; x < count; x++) row[x] = std::isfinite(row[x]) ? std::log(row[x]) : NAN;
}

void Distance(Rows features, int count, const Density& density, float* out) {
  const int size = density.dimensions;
  for (int x = 0; x < count; x++) {
    std::vector<double> whitened(size), distances(std::max(density.centre_count, 1));
    const float* weight = density.whitening;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j <= i; j++) whitened[i] += *weight++ * (double{At(features, j, x)} - density.mean[j]);
    }
    for (size_t centre = 0; centre < distances.size(); centre++) {
      for (int i = 0; i < size; i++) {
        const double place = density.centre_count ? density.centres[centre * (size + 1) + i] / -2 : 0;
        distances[centre] += std::pow(whitened[i] - place, 2);
      }
    }
    const double nearest = *std::min_element(distances.begin(), distances.end());
    double sum = 0;
    for (const double distance : distances) sum += std::exp((nearest - distance) / 2);
    out[x] = density.parzen ? nearest - 2 * std::log(sum) : nearest;
  }
}

float Raise(const float* values, const float* weights, float weight, ScoreScale scale, int count,
            float* scores) {
  float highest = 0;
  for (int x = 0; x < count; x++) {
    const double value = double{values[x]} * std::min(weights[x], weight);
    const double score = value < scale.knee ? value * scale.knee_score / scale.knee
                                            : scale.knee_score + (value - scale.knee) * scale.slope;
    if (score > scores[x]) scores[x] = score;
    if (score > highest) highest = score;
  }
  return highest;
}

void Multiply(const Product& p) {
  for (int row = 0; row < p.rows; row++) {
    for (int column = 0; column < p.columns; column++) {
      float& out = p.out[p.out_rows[row] + column];
      double sum = p.bias ? p.bias[column] : out;
      for (int term = 0; term < p.terms; term++)
        sum += double{p.a[p.a_rows[row] + p.a_terms[term]]} * p.b[p.b_terms[term] + column];
      out = p.rectify ? std::max(sum, 0.0) : sum;
    }
  }
}

void Compress(const float* contrast, float gain, int count, float* out) {
  for (int x = 0; x < count; x++) {
    const double grains = double{LogContrast(contrast[x])} * gain;
    const bool seen = !std::isnan(grains);
    out[2 * x] = seen ? grains / std::sqrt(1 + std::abs(grains) / kLinearGrains) : 0;
    out[2 * x + 1] = seen;
  }
}

}  // namespace

extern const Kernels kPlainKernels = {"plain", FLAWLINE_KERNELS};

}  // namespace flawline
