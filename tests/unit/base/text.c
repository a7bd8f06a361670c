#include "base/text.h"

#include <criterion/criterion.h>

Test(text, printable_keeps_letters_and_escapes_the_rest)
{
	AUTO_ARENA struct arena arena = {0};

	cr_expect_str_eq(text_printable(&arena, "naïve 日本"), "naïve 日本");
	cr_expect_str_eq(text_printable(&arena, "\x1b[m\n\xc2\x9b"), "\\x1b[m\\n\\xc2\\x9b");
	cr_expect_str_eq(text_printable(&arena, "\xc0\xaf\xed\xa0\x80\xf0"),
			 "\\xc0\\xaf\\xed\\xa0\\x80\\xf0");
}

Test(text, quoting_makes_one_shell_word)
{
	AUTO_ARENA struct arena arena = {0};

	cr_expect_str_eq(text_quote(&arena, "./a-b"), "./a-b");
	cr_expect_str_eq(text_quote(&arena, ""), "''");
	cr_expect_str_eq(text_quote(&arena, "$(a) b"), "'$(a) b'");
	cr_expect_str_eq(text_quote(&arena, "it's\\\n"), "$'it\\'s\\\\\\n'");
}

Test(text, numbers_are_whole_and_bounded)
{
	static const char *const bad[] = {
		"", "-1", "+1", " 1", "1x", "100", "99999999999999999999"};
	int64_t number = 0;

	cr_expect(text_to_number("099", 99, &number) && number == 99);
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		cr_expect_not(text_to_number(bad[i], 99, &number), "%s", bad[i]);
}

Test(text, a_guess_is_near_or_absent)
{
	struct text_guess swapped = {.typed = "pusle"};
	struct text_guess far = {.typed = "banana"};

	text_guess_consider(&swapped, "pulse");
	text_guess_consider(&swapped, "nest");
	text_guess_consider(&far, "pulse");
	cr_expect_str_eq(swapped.nearest, "pulse");
	cr_expect_null(far.nearest);
}
