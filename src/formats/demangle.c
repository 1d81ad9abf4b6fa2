/*
 * libiberty's callback entries.  Back-references let a short symbol stand for an enormous one, and
 * the library cannot be cancelled, so the callback jumps out of it once the output is too long.
 * Three constructs make it loop without any output; those are looked for.
 */
#include "formats/demangle.h"

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>

#include <libiberty/demangle.h>

#define OPTIONS (DMGL_PARAMS | DMGL_ANSI | DMGL_VERBOSE)
#define MAX_SYMBOL_SIZE 16384
#define MAX_OUTPUT_SIZE 65536

/* With no more back-references than this, even a C++ symbol that doubles at each stays small. */
#define HARMLESS_BACK_REFERENCES 16

/* The library's room for the parts of a C++ symbol, and the most that it agrees to print. */
#define COMPONENTS_PER_BYTE 2
#define MAX_COMPONENTS DEMANGLE_RECURSION_LIMIT

typedef struct demangle_component component;

typedef int (*demangler)(const char *symbol, int options, demangle_callbackref emit,
						 void *argument);

typedef struct sink
{
	px_buffer *out;
	size_t limit;
	bool is_rust;
	size_t silent_bytes; /* what the library may read again between two pieces of output */
	jmp_buf overflow;
} sink;

/* A Rust name outside ASCII is lent from malloc, and a jump would leak it.  Punctuation follows. */
static bool
can_jump(const sink *to, const char *text, size_t size)
{
	for (size_t i = 0; to->is_rust && i < size; i++)
		if ((uint8_t) text[i] >= 0x80)
			return false;
	return true;
}

static void
emit(const char *text, size_t size, void *argument)
{
	sink *to = argument;

	if (can_jump(to, text, size))
	{
		px_poll(to->out->arena->host);
		px_spend(to->out->arena->host, size, PX_PRICE_ITEM);
		px_spend(to->out->arena->host, to->silent_bytes, PX_PRICE_BYTE);
		if (to->out->size + size > to->limit)
			longjmp(to->overflow, 1); /* NOLINT(cert-err52-cpp) */
	}
	px_put(to->out, text, size);
}

/* Leaves "out" as it was unless it succeeds. */
static bool
run(demangler demangle, const char *symbol, int options, px_buffer *out)
{
	const size_t start = out->size;
	sink to = {out, start + MAX_OUTPUT_SIZE, demangle == rust_demangle_callback};

	/* A Rust back-reference can lead through an impl's path, which is parsed and not printed. */
	if (symbol[1] == 'R')
		to.silent_bytes = strlen(symbol);
	if (setjmp(to.overflow) == 0) /* NOLINT(cert-err52-cpp) */
		if (demangle(symbol, options, emit, &to) && out->size > start &&
			px_utf8_is_valid(px_text_from(px_buffer_text(out), start)))
			return true;
	out->size = start;
	return false;
}

/* In Rust, FG or DG opens a count of lifetimes in base 62, which is counted up to even if
 * unprinted. */
static bool
has_huge_binder(const char *symbol)
{
	static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

	for (const char *at = symbol; (at = strchr(at + 1, 'G')) != NULL;)
	{
		size_t size = at[-1] == 'F' || at[-1] == 'D' ? strspn(at + 1, digits) : 0;

		if (size > 1 && at[1 + size] == '_')
			return true;
		at += size;
	}
	return false;
}

/* Returns their number.  Only the parts that a search for a pack enters are of interest. */
static int
find_children(const component *part, const component *children[2])
{
	switch (part->type)
	{
		case DEMANGLE_COMPONENT_NAME:
		case DEMANGLE_COMPONENT_SUB_STD:
		case DEMANGLE_COMPONENT_BUILTIN_TYPE:
		case DEMANGLE_COMPONENT_FIXED_TYPE:
		case DEMANGLE_COMPONENT_OPERATOR:
		case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
		case DEMANGLE_COMPONENT_CTOR:
		case DEMANGLE_COMPONENT_DTOR:
		case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
		case DEMANGLE_COMPONENT_FUNCTION_PARAM:
		case DEMANGLE_COMPONENT_UNNAMED_TYPE:
		case DEMANGLE_COMPONENT_CHARACTER:
		case DEMANGLE_COMPONENT_NUMBER:
			return 0;
		case DEMANGLE_COMPONENT_LAMBDA:
		case DEMANGLE_COMPONENT_DEFAULT_ARG:
			children[0] = part->u.s_unary_num.sub;
			return 1;
		default:
			children[0] = part->u.s_binary.left;
			children[1] = part->u.s_binary.right;
			return 2;
	}
}

/*
 * Whether the tree is too large once every back-reference is followed.  A later release of the
 * library may have leaves that are unknown here, so only pointers into its array are followed.
 */
static bool
is_huge_tree(const component *root, const component *array, size_t capacity)
{
	const component *pending[MAX_COMPONENTS + 2] = {root};
	size_t count = 1;

	for (int visited = 0; count > 0; visited++)
	{
		const component *part = pending[--count];
		uintptr_t offset = (uintptr_t) part - (uintptr_t) array;

		if (visited > MAX_OUTPUT_SIZE || count > MAX_COMPONENTS)
			return true;
		if (offset % sizeof(component) == 0 && offset / sizeof(component) < capacity)
			count += find_children(part, &pending[count]);
	}
	return false;
}

/* At least as many as there are: S for a substitution or T for a parameter, a number, and _. */
static int
count_references(const char *symbol, char letter)
{
	int count = 0;

	for (const char *at = symbol; (at = strchr(at + 1, letter)) != NULL;)
		count += at[1 + strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_';
	return count;
}

/* A dependent name has two grammars.  The library tries both to print it, but not for its tree. */
static bool
has_ambiguous_name(const char *symbol)
{
	for (const char *at = symbol; (at = strstr(at + 1, "sr")) != NULL;)
		if (strspn(at + 2, "0123456789abcdefghijklmnopqrstuvwxyzCUL") > 0)
			return true;
	return false;
}

/*
 * In C++, a pack expansion (Dp, sp, sZ) searches its whole operand before printing any of it.  The
 * library parses into memory from malloc here, and nothing can fail before that is freed.
 */
static bool
may_have_huge_pack(const char *symbol)
{
	size_t capacity = COMPONENTS_PER_BYTE * strlen(symbol);
	const component *root;
	void *array = NULL;
	bool is_huge;

	if ((!strstr(symbol, "Dp") && !strstr(symbol, "sp") && !strstr(symbol, "sZ")) ||
		count_references(symbol, 'S') <= HARMLESS_BACK_REFERENCES)
		return false;
	if (capacity > MAX_COMPONENTS || has_ambiguous_name(symbol))
		return true;
	root = cplus_demangle_v3_components(symbol, OPTIONS, &array);
	if (root == NULL)
		return true;
	is_huge = is_huge_tree(root, array, capacity);
	free(array);
	return is_huge;
}

/*
 * An empty pack (JE, or IE of old) prints nothing, and nor does a pack of references to it.  Each
 * nested function (Z) has parameters of its own, and so can multiply the references of the last.
 */
static bool
may_have_huge_silence(const char *symbol)
{
	double references;
	int scopes = 0;

	if (!strstr(symbol, "JE") && !strstr(symbol, "IE"))
		return false;
	references = count_references(symbol, 'S') + count_references(symbol, 'T');
	for (const char *at = symbol; (at = strchr(at + 1, 'Z')) != NULL;)
	{
		scopes++;
		if (pow(references / scopes, scopes) > MAX_OUTPUT_SIZE)
			return true;
	}
	return false;
}

/* Old Rust symbols are also valid C++ ones, so Rust goes first. */
static bool
demangle(const char *symbol, int options, px_buffer *out)
{
	if (symbol[1] == 'R')
		return !has_huge_binder(symbol) && run(rust_demangle_callback, symbol, options, out);
	return run(rust_demangle_callback, symbol, options, out) ||
		   (!may_have_huge_pack(symbol) && !may_have_huge_silence(symbol) &&
			run(cplus_demangle_v3_callback, symbol, options, out));
}

static void
put_demangled(px_buffer *out, px_text symbol, int options)
{
	px_text mangled = px_text_before(symbol, '@'); /* a version may follow */

	if (mangled.size <= MAX_SYMBOL_SIZE && (px_text_starts_with(mangled, PX_TEXT("_Z")) ||
											px_text_starts_with(mangled, PX_TEXT("_R"))))
	{
		char *terminated = (char *) px_text_copy(out->arena, mangled).data;

		px_spend(out->arena->host, mangled.size, PX_PRICE_ENTRY);
		if (demangle(terminated, options, out))
			symbol = px_text_from(symbol, mangled.size);
		px_free(out->arena, terminated);
	}
	px_put_text(out, symbol);
}

void
px_put_demangled(px_buffer *out, px_text symbol)
{
	put_demangled(out, symbol, OPTIONS);
}

void
px_put_briefly_demangled(px_buffer *out, px_text symbol)
{
	put_demangled(out, symbol, OPTIONS & ~DMGL_VERBOSE);
}
