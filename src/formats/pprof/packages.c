/* A name that has no package gives the empty text. */
#include "formats/pprof/packages.h"

#include "formats/java_name.h"

/* Type arguments and receivers may have slashes and dots too. */
px_text
px_go_package(px_text name)
{
	px_text path = px_text_before(px_text_before(name, '['), '(');
	px_text last = px_text_after_last(path, '/');
	size_t size = path.size - last.size + px_text_before(last, '.').size;

	return (px_text){name.data, size < path.size ? size : 0};
}

px_text
px_java_method_package(px_text name)
{
	px_text method = px_text_before(name, '(');
	size_t simple_size = px_text_after_last(method, '.').size;

	if (simple_size == method.size)
		return PX_EMPTY_TEXT;
	return px_java_package((px_text){method.data, method.size - simple_size - 1});
}

static bool
is_package_letter(char c)
{
	return (c >= 'a' && c <= 'z') || px_is_digit(c) || c == '_';
}

/* Go's names have slashes too, but then a package in lower case where Java's have a class. */
px_text
px_slashed_java_package(px_text name)
{
	size_t size = 0;
	px_text class_name;

	for (size_t i = 0; i < name.size && (is_package_letter(name.data[i]) || name.data[i] == '/');
		 i++)
		if (name.data[i] == '/')
			size = i;
	if (size == 0 || name.data[0] == '/')
		return PX_EMPTY_TEXT;
	class_name = px_text_before(px_text_from(name, size + 1), '.');
	if (class_name.size == 0 || size + 1 + class_name.size == name.size ||
		(is_package_letter(class_name.data[0]) && !memchr(class_name.data, '$', class_name.size)))
		return PX_EMPTY_TEXT;
	return (px_text){name.data, size};
}
