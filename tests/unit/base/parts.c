#include <criterion/criterion.h>

#include "base/parts.h"

struct whole {
	part_list parts;
};

struct first {
	int number;
};

struct second {
	int number;
};

DECLARE_PART(whole, first);
DECLARE_PART(whole, second);

Test(parts, an_early_reader_sees_what_is_filled_in_later)
{
	struct whole whole = {0};
	const struct first *early = first(&whole);

	cr_assert_eq(early->number, 0);
	second_to_fill(&whole)->number = 2;
	first_to_fill(&whole)->number = 1;
	cr_assert_eq(early->number, 1);
	cr_assert_eq(second(&whole)->number, 2);
	parts_free(&whole.parts);
}
