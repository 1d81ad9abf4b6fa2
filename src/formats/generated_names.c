/* A name is taken as parts between dollar signs.  What a part is depends on the one before it. */
#include "formats/generated_names.h"

#define BYTE_BUDDY_RANDOM_SIZE 8

/* Byte Buddy puts its random part after these, for itself, for Hibernate and for Mockito. */
static const char *const byte_buddy_marks[] = {
	"ByteBuddy",
	"auxiliary",
	"accessor",
	"original",
	"HibernateProxy",
	"HibernateBasicProxy",
	"HibernateInstantiator",
	"HibernateAccessOptimizer",
	"MockitoMock",
};

/* The JDK's reflection, whose classes are these with a counter. */
static const char *const accessors[] = {
	"GeneratedMethodAccessor",
	"GeneratedConstructorAccessor",
	"GeneratedSerializationConstructorAccessor",
};

static bool
consists_of(px_text text, const char *bytes)
{
	for (size_t i = 0; i < text.size; i++)
		if (!px_is_digit(text.data[i]) && strchr(bytes, text.data[i]) == NULL)
			return false;
	return text.size > 0;
}

static bool
is_one_of(px_text text, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (px_text_is(text, words[i]))
			return true;
	return false;
}

static px_text
without_counter(px_text text)
{
	while (text.size > 0 && px_is_digit(text.data[text.size - 1]))
		text.size--;
	return text;
}

static bool
is_random(px_text mark, px_text part)
{
	if (px_text_ends_with(mark, PX_TEXT("CGLIB")) || px_text_ends_with(mark, PX_TEXT("ByGuice")) ||
		px_text_is(mark, "FastClass"))
		return consists_of(part, "abcdef_-");
	return (part.size == BYTE_BUDDY_RANDOM_SIZE || consists_of(part, "")) &&
		   is_one_of(mark, byte_buddy_marks, px_lengthof(byte_buddy_marks));
}

/* Of a part that has its counter joined on: $Proxy12, and Javassist's _$$_jvst3f_0. */
static px_text
stem_of(px_text mark, px_text part)
{
	if ((mark.size == 0 || px_text_ends_with(mark, PX_TEXT("."))) &&
		px_text_is(without_counter(part), "Proxy"))
		return PX_TEXT("Proxy");
	if (px_text_starts_with(part, PX_TEXT("_jvst")))
		return PX_TEXT("_jvst");
	return px_text_starts_with(part, PX_TEXT("_javassist_")) ? PX_TEXT("_javassist") : part;
}

/* Of what precedes the first dollar sign: an accessor, or the package jdk.proxy3. */
static size_t
strip_head(char *head, size_t size)
{
	px_text stem = without_counter((px_text){head, size});
	px_text package;

	if (stem.size < size)
		return is_one_of(px_text_after_last(stem, '.'), accessors, px_lengthof(accessors))
				   ? stem.size
				   : size;
	if (!px_text_ends_with(stem, PX_TEXT(".")))
		return size;
	package = without_counter((px_text){head, size - 1});
	if (!px_text_ends_with(package, PX_TEXT("jdk.proxy")))
		return size;
	head[package.size] = '.';
	return package.size + 1;
}

void
px_strip_generated_parts(px_buffer *name, size_t start)
{
	px_text rest = px_text_from(px_buffer_text(name), start);
	char *to = (char *) rest.data;
	px_text mark = px_text_before(rest, '$');
	bool is_lambda = false;

	rest = px_text_from(rest, mark.size);
	mark.size = strip_head(to, mark.size);
	to += mark.size;
	while (rest.size > 0)
	{
		size_t dollars = 1;
		px_text part;

		px_poll(name->arena->host);
		while (dollars < rest.size && rest.data[dollars] == '$')
			dollars++;
		part = px_text_before(px_text_from(rest, dollars), '$');
		rest = px_text_from(rest, dollars + part.size);

		/* A lambda's class ends in a counter, or in the name of its method and then a hash. */
		if (is_random(mark, part) || (is_lambda && rest.size == 0 && consists_of(part, "abcdef")))
		{
			mark = PX_TEXT("$");
			continue;
		}
		is_lambda |= dollars > 1 && px_text_is(part, "Lambda");
		part = stem_of(mark, part);
		memset(to, '$', dollars);
		mark = (px_text){memmove(to + dollars, part.data, part.size), part.size};
		to += dollars + part.size;
	}
	name->size = to - px_buffer_text(name).data;
}
