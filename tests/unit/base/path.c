#include "base/path.h"

#include <criterion/criterion.h>

Test(path, cleaning_removes_dots_and_slashes)
{
	static const char *const cases[][2] = {
		{"/", "/"},	 {"//a//b/", "/a/b"},	       {"/a/./b/..", "/a"},
		{"/../..", "/"}, {"/a/.../..b", "/a/.../..b"},
	};
	AUTO_ARENA struct arena arena = {0};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		cr_expect_str_eq(path_clean(&arena, cases[i][0]), cases[i][1]);
}

Test(path, only_a_whole_tilde_means_home)
{
	AUTO_ARENA struct arena arena = {0};

	cr_expect_str_eq(path_absolute(&arena, "~", "/here", "/home"), "/home");
	cr_expect_str_eq(path_absolute(&arena, "~//a", "/here", "/home"), "/home/a");
	cr_expect_str_eq(path_absolute(&arena, "~a", "/here", "/home"), "/here/~a");
	cr_expect_null(path_absolute(&arena, "a", NULL, "/home"));
}

Test(path, beneath_goes_by_whole_names)
{
	cr_expect_str_eq(path_beneath("/a/b/c", "/a"), "b/c");
	cr_expect_str_eq(path_beneath("/a", "/a"), "");
	cr_expect_str_eq(path_beneath("/a", "/"), "a");
	cr_expect_null(path_beneath("/ab", "/a"));
}

Test(path, a_directory_sorts_directly_before_its_contents)
{
	cr_expect_lt(path_compare("/a", "/a/z"), 0);
	cr_expect_lt(path_compare("/a/z", "/a b"), 0);
	cr_expect_lt(path_compare("/a/z", "/a\x01"), 0);
	cr_expect_eq(path_compare("/a", "/a"), 0);
}
