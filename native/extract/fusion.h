#pragma once

#include "extract/plan.h"

namespace flawline {

// Raises each cell of `map` to the score of one feature of `grid` at that place, and returns the highest of
// those. A value is first multiplied by the lesser of the weights of its column and its row.
float RaiseScores(const Grid& grid, int feature, ScoreScale scale, const float* column_weights,
                  const float* row_weights, const Grid& map);

}  // namespace flawline
