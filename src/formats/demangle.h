/* C++ and Rust symbols as c++filt prints them. */
#ifndef PX_DEMANGLE_H
#define PX_DEMANGLE_H

#include "core/base/buffer.h"

/*
 * Appends the readable form of valid text.  A symbol that is not mangled, or that would take
 * unreasonable work, is appended as it is.
 */
extern void px_put_demangled(px_buffer *out, px_text symbol);

/* The same as addr2line prints it: without Rust's hashes, which differ from build to build. */
extern void px_put_briefly_demangled(px_buffer *out, px_text symbol);

#endif
