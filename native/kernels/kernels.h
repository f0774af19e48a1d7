// The row kernels. Each exists twice: as one vector source that is built for every instruction set,
// and as a plain version that is the tests' reference. Nothing here may pull in the standard library,
// whose inline code would be built for AVX2 and then shared with processors that lack it.
#pragma once

#include <stdint.h>

namespace flawline {

// Kernels work in whole vectors: every row needs this many spare elements after its last.
constexpr int kRowSlack = 128;
constexpr int kMaxFeatures = 16;
constexpr int kMaxCentres = 256;
constexpr int kFourierSide = 16;
constexpr int kFourierFeatures = 16;
constexpr int kMaxFourierRows = 48;

// Homogeneity halves at a difference of 1/16 of the local light.
constexpr float kHomogeneityScale = 256;
// Keeps the ratios of a blank window finite.
constexpr float kMinVariance = 1e-6F;

constexpr float kDarkUnit = 1.0F / 256;   // grey levels for each count of a dark map
constexpr float kGainUnit = 1.0F / 4096;  // gain for each count of a gain map

// Nine 3x3 filters with taps numbered 0 to 8 in reading order. Tap 8 - i of a symmetric filter equals
// its tap i; that of an antisymmetric filter is its negative.
struct FilterBank {
  float symmetric[5][5];
  float antisymmetric[4][4];
  float bias;  // added to the last symmetric response, whose square then tells dark from bright
};

// Rows at a fixed distance: the rows of a plane, or one row for each feature.
template <typename Sample>
struct RowsOf {
  Sample* data;
  int stride;
};
using Rows = RowsOf<float>;

// Contrast in 16 bits: 0 is black, and the most is four times the local light, so that a line's sum fits.
constexpr float kCountsPerContrast = 1024;
constexpr uint16_t kMaxCounts = 4095;
constexpr uint16_t kNoCount = 65535;  // stands for NaN

// Features are whitened, and then compared with the origin or with a set of centres.
struct Density {
  int dimensions;
  const float* mean;
  const float* whitening;  // lower triangle, row by row: the inverse of the covariance's Cholesky factor
  int centre_count;
  const float* centres;  // for each, its whitened coordinates times -2, then its squared length
  bool parzen;           // -2 log of the sum of a Gaussian at every centre, in place of the nearest centre
};

// For each coefficient [v][u] of a 16x16 transform with u from 0 to 8, the feature it adds to, or -1.
struct FourierSectors {
  int8_t of[kFourierSide][kFourierSide / 2 + 1];
};

// A line is a chain of segments four pixels long, each summed once and shared by all the lines through it.
constexpr int kSegmentPx = 4;
constexpr int kMaxSegmentShiftPx = 8;
constexpr int kMaxFlankPx = 5;
constexpr int kMaxSlopes = 8;
template <typename Sample>
constexpr int kMaxSegments = sizeof(Sample) == 2 ? 4 : 5;
// The most segments in a row.
template <typename Sample>
constexpr int kRidgeLanes = 192 / sizeof(Sample);
// How far beside a line's pixels count: for the steepest slope, the flank and the smoothing.
constexpr int kRidgeReachPx = 16;

struct RidgeSlope {
  int row_shifts[kSegmentPx];  // up to 2 either way
  int segment_shifts[kMaxSegments<float>];
  float dark_weight, bright_weight;
};

struct RidgeLines {
  int segments, flank_px, cell_px, slope_count;
  const RidgeSlope* slopes;
};

template <typename Sample>
struct RidgeKernels {
  // Both sides must be whole multiples of 16 bytes.
  void (*transpose)(RowsOf<Sample> in, int width, int height, RowsOf<Sample> out);
  // Element i of row p of `phases` is in[4 * i + p].
  void (*deal)(const Sample* in, int count, RowsOf<Sample> phases);
  // Each row of a plane is dealt into four rows of `phases`. Smooths that plane by 1 2 1 downwards, and sums
  // it along `count` lines that start at every fourth column. Writes two rows for each of `cells` down the
  // plane: twice the weighted depth of the deepest line below both its flanks, and the height above. At least
  // 0; a line that meets NaN does not count.
  void (*ridges)(RowsOf<Sample> phases, int cells, int count, const RidgeLines& lines, Rows peaks);
};

// A path gains the lesser of `cap` and `weight` times twice its depth at each step, and pays `toll`.
struct PathCosts {
  int flank_px;
  float weight, cap, toll;
  // If above 0, the second kind of path follows edges: its depth is half the flanks' difference times this.
  float edge_weight;
};
// From one row to the next, a path may move this many columns aside.
constexpr int kPathSwayPx = 2;

// Added to a contrast, it gives the ratio to the local light, plus enough to keep a black pixel's noise in
// bounds.
constexpr float kBlobBase = 1.1F;
constexpr int DiagonalOf(int radius) { return (7 * radius + 5) / 10; }

// Close to the logarithm of the ratio to the local light, but finite for a black pixel.
static constexpr float LogContrast(float contrast) { return contrast / (1 + 0.45F * contrast); }
// Beyond this many grains, a network's input rises only with the root of the contrast.
constexpr float kLinearGrains = 3;

// From a value to a score: straight from 0 to the knee, and from there on at `slope`.
struct ScoreScale {
  float knee, knee_score, slope;
};

// A product of matrices whose rows lie at listed offsets. With the right lists it is a convolution, or either
// of its gradients: out[row][column] = start + the sum over all terms of a[row][term] * b[term][column].
constexpr int kProductColumnStep = 8;
struct Product {
  int rows, terms, columns;  // the columns are a multiple of kProductColumnStep
  const float* a;
  const int *a_rows, *a_terms;
  const float* b;
  const int* b_terms;
  float* out;
  const int* out_rows;
  const float* bias;  // the start of each column; null to add to what `out` holds
  bool rectify;       // raise negative results to 0
};

struct Kernels {
  const char* name;
  // Grey or interleaved RGB to BT.601 luma from 0 to 255. These read exactly `count` pixels.
  void (*luma8)(const uint8_t* pixels, int channels, int count, float* out);
  void (*luma16)(const uint16_t* pixels, int channels, int count, float* out);
  // Sums `rows` rows of exactly `count` bytes; at most 256.
  void (*sum_bytes)(const uint8_t* first, int rows, int count, float* out);
  void (*flat_field)(const uint16_t* dark, const uint16_t* gain, int count, float* row);
  // row = row * (gain + mix * gain_step) - 1
  void (*normalise)(const float* gain, const float* gain_step, float mix, int count, float* row);
  void (*quantise)(const float* contrast, int count, uint16_t* out);
  // `out` may be `a`, and `b` may lie further along the same row.
  void (*add)(const float* a, const float* b, int count, float* out);
  // out[i] is the sum of the `window` elements from row[i] on. May overwrite `row`.
  void (*slide_along)(float* row, int count, int window, float* out);
  // prefix += entering; suffix = (suffix + prefix) * scale
  void (*slide_down)(const float* entering, float scale, int count, float* prefix, float* suffix);
  void (*weighted_sum)(Rows in, const float* weights, int taps, int count, float* out);
  // out[i] is the sum of the `cell` elements from in[i * cell] on.
  void (*sum_cells)(const float* in, int cell, int count, float* out);
  // Each filter's squared response, summed down `rows` rows. `in` starts at tap 0 of the first response.
  void (*filter_energy)(Rows in, int rows, int count, const FilterBank& bank, Rows sums);
  // The first four powers, summed down `rows` rows.
  void (*powers)(Rows in, int rows, int count, Rows sums);
  // In place, from the means of those powers: mean, variance, skewness and kurtosis.
  void (*finish_moments)(Rows means, int count);
  // The first two powers; then for the pixel to the right and the one below: the squared difference,
  // the absolute difference and the homogeneity.
  void (*pair_sums)(Rows in, int rows, int count, Rows sums);
  // In place, from their means: the first two become the correlations with those two pixels.
  void (*finish_pairs)(Rows means, int count);
  // Power by sector of 16x16 windows, every `step` rows, in `rows` rows. Column j of the window at x is
  // in.data[columns[j] + x]. Each row of windows writes one row of `out` for each feature.
  void (*fourier_power)(Rows in, const int* columns, int rows, int step, int count,
                        const FourierSectors& sectors, Rows out);
  // Adds the absolute second differences over `offset` that are numbers to sums[0], and counts them in
  // sums[1]. Leaves out the last count % 16.
  void (*roughness)(const float* in, int offset, int count, float* sums);

  // out = (a + d + 3 * (b + c)) / 8, down four rows; and the same along a row, at every second place.
  void (*blend_rows)(const float* const* rows, int count, float* out);
  void (*halve_row)(const float* in, int count, float* out);
  RidgeKernels<float> floats;
  RidgeKernels<uint16_t> words;
  // One step of the best paths through `row`: for dark ones in row 0 of `before` and `after`, and for bright
  // ones in row 1. A path ends at NaN, and where its sum falls to 0. `row` needs NaN beside it, and `before`
  // zeros. Writes the highest sum of each kind to `peaks`.
  void (*paths)(const float* row, int count, PathCosts costs, Rows before, Rows after, float* peaks);
  // Down `rows` rows, the highest ratio by which a pixel is darker than all eight of a ring around it, in row
  // 0 of `peaks`, and brighter, in row 1. At least 0. NaN on the ring is skipped.
  void (*blobs)(Rows in, int rows, int count, int radius, Rows peaks);
  // Like sum_cells, for a cell of 1, 2, 4 or 8.
  void (*max_cells)(const float* in, int cell, int count, float* out);

  void (*square_root)(int count, float* row);
  // In place, of numbers above 0. Anything that is not finite gives NaN.
  void (*logarithm)(int count, float* row);
  // The squared distance that `density` defines.
  void (*distance)(Rows features, int count, const Density& density, float* out);
  // Raises exactly `count` scores, none below 0, to those of values * min(weights, weight). Returns the
  // highest of those, whatever the scores were before.
  float (*raise)(const float* values, const float* weights, float weight, ScoreScale scale, int count,
                 float* scores);
  void (*multiply)(const Product& product);
  // Writes two values for each pixel: its contrast times `gain`, with the extremes drawn in, and 1. NaN gives
  // two zeros. Reads and writes exactly `count` pixels.
  void (*compress)(const float* contrast, float gain, int count, float* out);
};

// Both versions give their functions these names, in the order of the table.
#define FLAWLINE_KERNELS                                                                               \
  Luma<uint8_t>, Luma<uint16_t>, SumBytes, FlatField, Normalise, Quantise, Add, SlideAlong, SlideDown, \
      WeightedSum, SumCells, FilterEnergy, Powers, FinishMoments, PairSums, FinishPairs, FourierPower, \
      Roughness, BlendRows, HalveRow, {Transpose<float>, Deal<float>, Ridges<float>},                  \
      {Transpose<uint16_t>, Deal<uint16_t>, Ridges<uint16_t>}, Paths, Blobs, MaxCells, SquareRoot,     \
      Logarithm, Distance, Raise, Multiply, Compress

// The kernels that this processor runs, fastest first and plain last, then null.
const Kernels* const* AvailableKernels();

}  // namespace flawline
