/* The package in the name of a function. */
#ifndef PX_PPROF_PACKAGES_H
#define PX_PPROF_PACKAGES_H

#include "core/base/text.h"

/* "net/http" of "net/http.(*conn).serve". */
extern px_text px_go_package(px_text name);

/* "java.util" of "java.util.Map.get(java.lang.Object)". */
extern px_text px_java_method_package(px_text name);

/* "java/util" of "java/util/Map.get", as async-profiler and Alloy write it. */
extern px_text px_slashed_java_package(px_text name);

#endif
