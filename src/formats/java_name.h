/* Java's class names as people write them. */
#ifndef PX_JAVA_NAME_H
#define PX_JAVA_NAME_H

#include "core/base/buffer.h"

#define PX_UNKNOWN_CLASS PX_TEXT("<unknown class>")

/*
 * Appends "java.util.Map" for "java/util/Map", and "byte[][]" for "[[B".  The address of a hidden
 * class is dropped, and so is all else that differs between JVMs; see generated_names.h.
 */
extern void px_put_java_class(px_buffer *out, px_text internal_name);
extern void px_put_java_method(px_buffer *out, px_text name);

/* As px_put_java_class, but nothing is dropped. */
extern void px_put_exact_java_class(px_buffer *out, px_text internal_name);

/* Appends "java.util.Map" for "Ljava/util/Map;", "int" for "I", and "int[]" for "[I". */
extern void px_put_java_descriptor(px_buffer *out, px_text descriptor);

/* Of a name that px_put_java_class wrote. */
extern px_text px_java_package(px_text class_name);

/* Of a hidden class, an array or a primitive type too, as Class.getPackageName has it. */
extern px_text px_java_type_package(px_text type_name);

#endif
