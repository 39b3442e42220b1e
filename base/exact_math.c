#include "base/exact_math.h"

#include <math.h>

/* ln 2 in two parts, of which the first has so few bits that its multiples are exact. */
static const double LN2_HIGH = 0.693145751953125, LN2_LOW = 1.42860682030941723e-6;

/* With x = m 2^n and s = (m - 1)/(m + 1), ln m = 2 (s + s^3/3 + s^5/5 + ...). */
double exact_log(double x) {
    int n = 0;
    double m = frexp(x, &n);
    if (m < M_SQRT1_2) {
        m *= 2.0;
        n--;
    }
    const double s = (m - 1.0) / (m + 1.0);
    double sum = 0.0;
#pragma GCC unroll 10
    for (int power = 19; power > 0; power -= 2)
        sum = sum * (s * s) + 1.0 / power;
    return n * LN2_HIGH + (n * LN2_LOW + 2.0 * s * sum);
}

/* With x = n ln 2 + r, e^x is 2^n times the Taylor series of r. */
double exact_exp(double x) {
    const double n = floor(x * M_LOG2E + 0.5), r = (x - n * LN2_HIGH) - n * LN2_LOW;
    double sum = 1.0;
#pragma GCC unroll 13
    for (int power = 13; power > 0; power--)
        sum = 1.0 + sum * (r * (1.0 / power));
    return ldexp(sum, (int)n);
}

double exact_pow(double x, double y) {
    return exact_exp(y * exact_log(x));
}

/* Gamma(x) = Gamma(x + 1)/x raises x to where four terms of Stirling's series are enough. */
double exact_gamma(double x) {
    double product = 1.0;
    while (x < 16.0)
        product *= x++;
    const double s = 1.0 / (x * x);
    const double series = (1.0 / 12.0 - s * (1.0 / 360.0 - s * (1.0 / 1260.0 - s / 1680.0))) / x;
    return sqrt(2.0 * M_PI / x) * exact_exp(x * (exact_log(x) - 1.0) + series) / product;
}

/* The Taylor series of cos(a) if `odd` is 0, and of sin(a) / a if it is 1, for |a| <= pi/4. */
static double alternating_series(double a, int odd) {
    double sum = 1.0;
    for (int power = 18 + odd; power > 1; power -= 2)
        sum = 1.0 - sum * (a * a) / (power * (power - 1));
    return sum;
}

/* Each step of the reduction to a quarter turn is exact. */
double exact_cos_pi(double x) {
    const double turn = fabs(x) - 2.0 * floor(0.5 * fabs(x));
    const double half = turn > 1.0 ? 2.0 - turn : turn, quarter = half > 0.5 ? 1.0 - half : half;
    const double rest = M_PI * (0.5 - quarter);
    const double size =
        quarter > 0.25 ? rest * alternating_series(rest, 1) : alternating_series(M_PI * quarter, 0);
    return half > 0.5 ? -size : size;
}
