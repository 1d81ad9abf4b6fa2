/* From the JVM's internal names and descriptors to source names. */
#include "formats/java_name.h"

#include "formats/generated_names.h"

static const char primitive_codes[] = "BCDFIJSZ";
static const char *const primitive_names[] = {"byte", "char", "double", "float",
											  "int",  "long", "short",	"boolean"};

static bool
is_hex_digit(char c)
{
	return px_is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

static px_text
without_trailing(px_text name, bool (*is_member)(char))
{
	while (name.size > 0 && is_member(name.data[name.size - 1]))
		name.size--;
	return name;
}

/* Removes one ending such as ".0x7f00", "+0x7f00" or "/123", if there is one. */
static bool
remove_ending(px_text *name)
{
	px_text before_hex = without_trailing(*name, is_hex_digit);
	px_text before_decimal = without_trailing(*name, px_is_digit);

	if (before_hex.size < name->size && (px_text_ends_with(before_hex, PX_TEXT(".0x")) ||
										 px_text_ends_with(before_hex, PX_TEXT("/0x")) ||
										 px_text_ends_with(before_hex, PX_TEXT("+0x"))))
		name->size = before_hex.size - 3;
	else if (before_decimal.size < name->size && (px_text_ends_with(before_decimal, PX_TEXT(".")) ||
												  px_text_ends_with(before_decimal, PX_TEXT("/"))))
		name->size = before_decimal.size - 1;
	else
		return false;
	return true;
}

static px_text
without_address(px_text name)
{
	while (remove_ending(&name))
		;
	return name;
}

static px_text
element_name(px_text descriptor)
{
	const char *code = descriptor.size == 1 ? memchr(primitive_codes, descriptor.data[0],
													 px_lengthof(primitive_names))
											: NULL;

	if (code)
		return px_text_of(primitive_names[code - primitive_codes]);
	if (px_text_starts_with(descriptor, PX_TEXT("L")) &&
		px_text_ends_with(descriptor, PX_TEXT(";")))
		return (px_text){descriptor.data + 1, descriptor.size - 2};
	return descriptor;
}

static size_t
count_dimensions(px_text name)
{
	size_t dimensions = 0;

	while (dimensions < name.size && name.data[dimensions] == '[')
		dimensions++;
	return dimensions;
}

static void
put_dotted(px_buffer *out, px_text name)
{
	uint8_t *spelled = px_buffer_room(out, name.size);

	for (size_t i = 0; i < name.size; i++)
		spelled[i] = name.data[i] == '/' ? '.' : name.data[i];
	out->size += name.size;
}

static void
put_dimensions(px_buffer *out, size_t dimensions)
{
	while (dimensions-- > 0)
	{
		px_poll(out->arena->host);
		px_put_text(out, PX_TEXT("[]"));
	}
}

void
px_put_java_class(px_buffer *out, px_text internal_name)
{
	size_t dimensions = count_dimensions(internal_name);
	px_text element = px_text_from(internal_name, dimensions);
	size_t start = out->size;

	put_dotted(out, without_address(dimensions > 0 ? element_name(element) : element));
	px_strip_generated_parts(out, start);
	put_dimensions(out, dimensions);
}

void
px_put_java_method(px_buffer *out, px_text name)
{
	size_t start = out->size;

	px_put_text(out, name);
	px_strip_generated_parts(out, start);
}

void
px_put_exact_java_class(px_buffer *out, px_text internal_name)
{
	if (count_dimensions(internal_name) > 0)
		px_put_java_descriptor(out, internal_name);
	else
		put_dotted(out, internal_name);
}

void
px_put_java_descriptor(px_buffer *out, px_text descriptor)
{
	size_t dimensions = count_dimensions(descriptor);
	px_text element = px_text_from(descriptor, dimensions);
	px_text name = element_name(element);

	if (name.data == element.data)
	{
		/* What is no descriptor keeps its slashes. */
		px_put_text(out, element);
		name = PX_EMPTY_TEXT;
	}
	put_dotted(out, name);
	put_dimensions(out, dimensions);
}

px_text
px_java_package(px_text class_name)
{
	size_t simple_size = px_text_after_last(class_name, '.').size;

	if (simple_size == class_name.size)
		return PX_TEXT("[default package]");
	return (px_text){class_name.data, class_name.size - simple_size - 1};
}

px_text
px_java_type_package(px_text type_name)
{
	px_text element = px_text_before(type_name, '[');

	for (size_t i = 0; i < px_lengthof(primitive_names); i++)
		if (px_text_is(element, primitive_names[i]))
			return PX_TEXT("java.lang");
	return px_java_package(without_address(element));
}
