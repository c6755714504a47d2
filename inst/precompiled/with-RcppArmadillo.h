#include <RcppArmadillo.h>
