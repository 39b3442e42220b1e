/* Double-precision functions with the same bits on every processor, to about 1e-15. libm picks its
 * code by processor, so its results must never reach a model's state. */
#ifndef BASE_EXACT_MATH_H
#define BASE_EXACT_MATH_H

double exact_log(double x); /* x > 0 */
double exact_exp(double x); /* |x| < 700 */
double exact_pow(double x, double y);
double exact_gamma(double x); /* 0 < x < 100, to about 1e-13 */

/* cos(pi x), for finite x. It is even to the bit, and exact at multiples of 1/2. */
double exact_cos_pi(double x);

#endif
