#pragma once
// Roots and integrals of one variable.

#include <functional>

#include "gangq/models/distribution.hpp"

namespace gangq::queueing {

using Function = std::function<double(double)>;

/// A root of `f` in [low, high], to the relative `tolerance` (Brent's method). `f` must be finite.
/// Where it has one sign at both ends, or rounding has closed the range, this is the end at which it is
/// nearer to zero.
double find_root(const Function& f, double low, double high, double tolerance = 1e-12);

/// The integral of `f` from `low` to `high`, which may be infinite. An infinite range is resolved best
/// where `f` varies on a scale near 1.
double integrate(const Function& f, double low, double high, double tolerance = 1e-10);

/// E[f(X)].
double expectation(const Distribution& law, const Function& f, double tolerance = 1e-10);

/// The smallest t with P(T > t) <= 1 - p, for 0 < p < 1. `scale` is a positive guess, such as the mean.
double quantile_of(const Function& survival, double p, double scale, double tolerance = 1e-10);

}  // namespace gangq::queueing
