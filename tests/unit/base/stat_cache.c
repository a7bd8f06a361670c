#include "base/stat_cache.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"

Test(stat_cache, it_remembers_directories_and_absences_only_while_it_is_on)
{
	AUTO_ARENA struct arena arena = {0};
	char top[] = "/tmp/fortify-stat-XXXXXX";
	struct stat status;

	cr_assert_not_null(mkdtemp(top));

	const char *link = path_join(&arena, top, "link");

	stat_cache_switch(true);
	cr_assert_eq(stat_cache_lstat(link, &status), -1);
	cr_assert_eq(symlink("target", link), 0);
	cr_assert_eq(stat_cache_lstat(link, &status), -1);
	cr_assert_eq(errno, ENOENT);

	stat_cache_switch(true);
	cr_assert(stat_cache_lstat(link, &status) == 0 && S_ISLNK(status.st_mode));
	cr_assert_eq(unlink(link), 0);
	cr_assert_eq(stat_cache_lstat(link, &status), -1);

	cr_assert_eq(stat_cache_lstat(top, &status), 0);
	cr_assert_eq(rmdir(top), 0);
	cr_assert(stat_cache_lstat(top, &status) == 0 && S_ISDIR(status.st_mode));
	stat_cache_switch(false);
	cr_assert_eq(stat_cache_lstat(top, &status), -1);
}

Test(stat_cache, a_path_never_gets_the_answer_of_another)
{
	AUTO_ARENA struct arena arena = {0};
	struct stat status;

	stat_cache_switch(true);
	for (int number = 0; number < 1000; number++) {
		cr_assert_eq(stat_cache_lstat("/", &status), 0);
		cr_assert_eq(
			stat_cache_lstat(arena_format(&arena, "/proc/absent-%d", number), &status),
			-1);
	}
	stat_cache_switch(false);
}
