/* Makes the compiler inline every `cdef inline` function of the module that includes this. */

#include "_portable.h"

#undef CYTHON_INLINE
#define CYTHON_INLINE NGRAM_ALWAYS_INLINE
