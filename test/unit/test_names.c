/* Java's class names, and C++ and Rust symbols. */
#include "formats/demangle.h"
#include "formats/java_name.h"
#include "support/bytes.h"

static void
spells_java_classes(void **state)
{
	static const char *const cases[][2] = {
		{"java/util/Map$Entry", "java.util.Map$Entry"},
		{"", ""},
		{"B", "B"},
		{"[Z", "boolean[]"},
		{"[[B", "byte[][]"},
		{"[J", "long[]"},
		{"[[Ljava/lang/String;", "java.lang.String[][]"},
		{"[LI;", "I[]"},
		{"[", "[]"},
		{"[L", "L[]"},
		{"a/B$$Lambda$7/123", "a.B$$Lambda"},
		{"a/B$$Lambda$7.0x7f00", "a.B$$Lambda"},
		{"a/B$$Lambda$7+0x7F00", "a.B$$Lambda"},
		{"a/B$$Lambda$7+0x7f00/123", "a.B$$Lambda"},
		{"a/B$$Lambda/0x7f00", "a.B$$Lambda"},
		{"[La/B$$Lambda$7/123;", "a.B$$Lambda[]"},
		{"LambdaForm$MH+0x7f00/123", "LambdaForm$MH"},
		{"a/B$1", "a.B$1"},
		{"a/Base64", "a.Base64"},
		{"a/B+12", "a.B+12"},
		{"a/B$0x7f", "a.B$0x7f"},
		{"a/B$$Lambda$", "a.B$$Lambda$"},
		{"a/B$$Lambda$lambda$plan$3$118822113.0x00aa", "a.B$$Lambda$lambda$plan$3"},
		{"a/B$$Lambda$5f3ae01c", "a.B$$Lambda"},
		{"com/sun/proxy/$Proxy12", "com.sun.proxy.$Proxy"},
		{"$Proxy0", "$Proxy"},
		{"[Ljdk/proxy3/$Proxy12;", "jdk.proxy.$Proxy[]"},
		{"a/B$Proxy2", "a.B$Proxy2"},
		{"a/proxy3/B", "a.proxy3.B"},
		{"jdk/internal/reflect/GeneratedMethodAccessor14",
		 "jdk.internal.reflect.GeneratedMethodAccessor"},
		{"sun/reflect/GeneratedConstructorAccessor2", "sun.reflect.GeneratedConstructorAccessor"},
		{"a/FieldAccessor2", "a.FieldAccessor2"},
		{"a/B$$EnhancerBySpringCGLIB$$1a2b3c4d", "a.B$$EnhancerBySpringCGLIB"},
		{"a/B$$EnhancerByCGLIB$$1a_2$$FastClassByCGLIB$$f0",
		 "a.B$$EnhancerByCGLIB$$FastClassByCGLIB"},
		{"a/B$$SpringCGLIB$$0", "a.B$$SpringCGLIB"},
		{"a/B$$SpringCGLIB$$FastClass$$1", "a.B$$SpringCGLIB$$FastClass"},
		{"a/B$$FastClassByGuice$$1234567/0x7f00", "a.B$$FastClassByGuice"},
		{"a/B$ByteBuddy$Ab3dE9xZ$auxiliary$qW8rTy1u", "a.B$ByteBuddy$auxiliary"},
		{"a/B$ByteBuddy$ModuleSupport", "a.B$ByteBuddy$ModuleSupport"},
		{"a/B$HibernateProxy$k2JdP0aQ", "a.B$HibernateProxy"},
		{"a/B_$$_jvst3f_0", "a.B_$$_jvst"},
		{"a/B$MockitoMock$1234567890", "a.B$MockitoMock"},
		{"a/B$Settings$1", "a.B$Settings$1"},
		{"a/B$", "a.B$"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		px_bytes name = {(const uint8_t *) cases[i][0], strlen(cases[i][0])};
		px_buffer out = {&test->arena};

		px_put_java_class(&out, px_as_text(test_exact_copy(test, name)));
		assert_text_equal(test, px_buffer_text(&out), cases[i][1]);
	}
	assert_text_equal(test, px_java_package(PX_TEXT("java.util.Map$Entry")), "java.util");
	assert_text_equal(test, px_java_package(PX_TEXT("Main")), "[default package]");
}

static const char *
demangled(test_host *test, const char *symbol)
{
	px_buffer out = {&test->arena};

	px_put_byte(&out, '>'); /* what is there already must stay */
	px_put_demangled(&out, px_text_of(symbol));
	px_put_byte(&out, '\0');
	assert_int_equal(out.data[0], '>');
	return (const char *) out.data + 1;
}

static void
demangles_as_cxxfilt_does(void **state)
{
	static const char *const cases[][2] = {
		{"_ZN4shop4Cart3addEPKci", "shop::Cart::add(char const*, int)"},
		{"_Znwm@@GLIBCXX_3.4", "operator new(unsigned long)@@GLIBCXX_3.4"},
		{"_Z1fv.cold", "f() [clone .cold]"},
		{"_Z1fIJicEEvDpT_", "void f<int, char>(int, char)"},
		{"_Z4spanIiEDTsr1AIT_E1xEv", "decltype (A<int>::x) span<int>()"},
		{"_ZNSs4sizeEv",
		 "std::basic_string<char, std::char_traits<char>, std::allocator<char> >::size()"},
		{"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write::h0123456789abcdef"},
		{"_RNvNtCs1_3std2rt10lang_start", "std[3]::rt::lang_start"},
		{"_RNvC1au8gdel_5qa", "a[0]::gödel"},
		{"_RINvC1a1fFG_RL0_hEuE", "a[0]::f::<for<'a> fn(&'a u8)>"},
	};

	for (size_t i = 0; i < px_lengthof(cases); i++)
		assert_string_equal(demangled(*state, cases[i][0]), cases[i][1]);
}

static void
keeps_what_does_not_demangle(void **state)
{
	static const char *const symbols[] = {
		"",
		"main",
		"i",
		"_Z",
		"_R",
		"_Z99a@v1",
		"_Zürich",
		"@1",
		"_RNvC1a9x",
		"RawTable$LT$T$GT$::insert::h0123",
		"_Z1\xC3\xA9", /* the library would cut the character in two */
	};

	for (size_t i = 0; i < px_lengthof(symbols); i++)
		assert_string_equal(demangled(*state, symbols[i]), symbols[i]);
}

/* The C++ back-reference to the substitution of this number. */
static const char *
substitution(test_host *test, int number)
{
	static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

	if (number == 0)
		return "S_";
	return test_format(test, "S%c%c_", digits[(number - 1) / 36], digits[(number - 1) % 36]);
}

/* A type that doubles at each level, as P<P<P<A, A>, ...>, ...>.  "first" is its first
 * substitution. */
static const char *
doubling_type(test_host *test, int levels, int first)
{
	const char *type = "1A";

	for (int level = 0; level < levels; level++)
		type = test_format(test, "1PI%s%sE", type, substitution(test, first + levels + level));
	return type;
}

static void
assert_kept(test_host *test, const char *symbol)
{
	assert_string_equal(demangled(test, symbol), symbol);
}

static void
keeps_a_cxx_symbol_that_stands_for_an_enormous_one(void **state)
{
	test_host *test = *state;

	assert_string_equal(demangled(test, test_format(test, "_Z1f%s", doubling_type(test, 2, 0))),
						"f(P<P<A, A>, P<A, A> >)");
	assert_kept(test, test_format(test, "_Z1f%s", doubling_type(test, 60, 0)));
}

/* The library searches these for a pack before it prints anything. */
static void
keeps_an_enormous_pack_expansion(void **state)
{
	static const char *const forms[][2] = {
		{"Dp", ""},		 {"DpK", ""},	  {"DpPK", ""},		{"Dpr", ""},	   {"DpDp", ""},
		{"DTspst", "E"}, {"DTsZst", "E"}, {"DTsPDp", "EE"}, {"DTspcv", "_EE"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(forms); i++)
	{
		const char *start = forms[i][0];
		const char *end = forms[i][1];
		const char *small = test_format(test, "_Z1f%s%s%s", start, doubling_type(test, 2, 0), end);
		const char *huge = test_format(test, "_Z1f%s%s%s", start, doubling_type(test, 60, 0), end);

		assert_string_not_equal(demangled(test, small), small);
		assert_kept(test, huge);
	}
}

/* Each qualified expansion is two substitutions, and a reference must not be taken for another. */
static void
keeps_an_enormous_pack_expansion_after_others(void **state)
{
	test_host *test = *state;

	for (int before = 1; before <= 3; before++)
		assert_kept(test, test_format(test, "_Z1f%.*sDp%s", 4 * before, "DpKiDpKiDpKi",
									  doubling_type(test, 60, 2 * before)));
}

static void
demangles_a_long_symbol_that_has_a_pack(void **state)
{
	test_host *test = *state;
	const char *symbol = "_Z1fIJiEEvDpKT_1A";
	const char *expected = "void f<int>(int const, A";

	for (int i = 0; i < 40; i++)
	{
		symbol = test_format(test, "%sS3_", symbol);
		expected = test_format(test, "%s, A", expected);
	}
	assert_string_equal(demangled(test, symbol), test_format(test, "%s)", expected));
}

/* Each local function's argument is twice that of the one around it, and the first is empty. */
static const char *
doubling_silence(test_host *test, int levels)
{
	const char *type = "i";

	while (levels-- > 0)
		type = test_format(test, "Z1gIJJDpT_DpT_EEEv%sE1A", type);
	return test_format(test, "_Z1fIJEEv%s", type);
}

static void
keeps_a_symbol_that_prints_nothing_at_enormous_length(void **state)
{
	assert_string_equal(demangled(*state, doubling_silence(*state, 2)),
						"void f<>(g<>(g<>(int)::A)::A)");
	assert_kept(*state, doubling_silence(*state, 45));
}

/* A tuple that doubles at each level, around "innermost". */
static const char *
doubling_rust_symbol(test_host *test, int levels, const char *innermost)
{
	static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
	const char *path = "INvC1a1f";
	const char *type = innermost;

	for (int level = levels; level > 0; level--)
		type = test_format(test, "T%sB%c_E", type, digits[strlen(path) + level - 1]);
	return test_format(test, "_R%s%sE", path, type);
}

static void
keeps_an_enormous_rust_symbol(void **state)
{
	test_host *test = *state;

	assert_string_equal(demangled(test, doubling_rust_symbol(test, 2, "h")),
						"a[0]::f::<((u8, u8), (u8, u8))>");
	assert_kept(test, doubling_rust_symbol(test, 50, "h"));

	/* A binder's lifetimes are counted through even where they are not printed. */
	assert_kept(test, "_RINvC1a1fFGzzzzzzzzzz_EuE");
	assert_kept(test, "_RNvC1a1fINvC1a1gFGzzzzzzzzzz_EuE");
	assert_kept(test, "_RNvC1a1fINvC1a1gDGzzzzzzzzzz_EL_E");
}

static void
pays_for_what_a_rust_symbol_does_not_print(void **state)
{
	test_host *test = *state;
	char arguments[4000] = {0};
	const char *impl;

	memset(arguments, 'u', sizeof(arguments) - 1);
	impl = test_format(test, "MIC1a%sEu", arguments);
	test->host.limits.max_work = 10000000;
	assert_string_equal(demangled(test, doubling_rust_symbol(test, 1, impl)),
						"a[0]::f::<(<()>, <()>)>");
	assert_fails(test, demangled(test, doubling_rust_symbol(test, 12, impl)), PX_LIMIT,
				 "too much work");
}

/* The library decodes such a name into memory from malloc, and the sanitizer reports a leak. */
static void
gives_up_inside_a_unicode_name_without_a_leak(void **state)
{
	test_host *test = *state;
	const char *name = "Cu46aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_5qa";

	assert_contains(demangled(test, doubling_rust_symbol(test, 1, name)), "aaa[0], ");
	for (int levels = 40; levels < 50; levels++)
		assert_kept(test, doubling_rust_symbol(test, levels, name));
}

static void
keeps_a_symbol_that_nests_too_deeply(void **state)
{
	test_host *test = *state;
	char *pointers = memset(px_alloc_zeroed(&test->arena, 100001, 1), 'P', 100000);

	for (int depth = 10000; depth <= 100000; depth *= 10)
	{
		assert_kept(test, test_format(test, "_Z1f%.*si", depth, pointers));
		assert_kept(test, test_format(test, "_RINvC1a1f%.*shE", depth, pointers));
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(spells_java_classes),
		host_test(demangles_as_cxxfilt_does),
		host_test(keeps_what_does_not_demangle),
		host_test(keeps_a_cxx_symbol_that_stands_for_an_enormous_one),
		host_test(keeps_an_enormous_pack_expansion),
		host_test(keeps_an_enormous_pack_expansion_after_others),
		host_test(demangles_a_long_symbol_that_has_a_pack),
		host_test(keeps_a_symbol_that_prints_nothing_at_enormous_length),
		host_test(keeps_an_enormous_rust_symbol),
		host_test(pays_for_what_a_rust_symbol_does_not_print),
		host_test(gives_up_inside_a_unicode_name_without_a_leak),
		host_test(keeps_a_symbol_that_nests_too_deeply),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
