// Compiled once for the baseline instruction set, and on x86-64 also for AVX2 and AVX-512.
#include "kernels/vector/distance.h"
#include "kernels/vector/filter_bank.h"
#include "kernels/vector/fourier.h"
#include "kernels/vector/lines.h"
#include "kernels/vector/network.h"
#include "kernels/vector/pixels.h"
#include "kernels/vector/resample.h"
#include "kernels/vector/ridges.h"
#include "kernels/vector/statistics.h"
#include "kernels/vector/sums.h"

namespace flawline {

#if defined(__AVX512BW__)
extern const Kernels kAvx512Kernels = {"avx512", FLAWLINE_KERNELS};
#elif defined(__AVX2__)
extern const Kernels kAvx2Kernels = {"avx2", FLAWLINE_KERNELS};
#elif defined(__SSE2__)
extern const Kernels kBaselineKernels = {"sse2", FLAWLINE_KERNELS};
#elif defined(__ARM_NEON)
extern const Kernels kBaselineKernels = {"neon", FLAWLINE_KERNELS};
#else
extern const Kernels kBaselineKernels = {"generic", FLAWLINE_KERNELS};
#endif

}  // namespace flawline
