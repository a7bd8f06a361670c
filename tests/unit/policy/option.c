#include <criterion/criterion.h>

#include "base/text.h"
#include "feature/list.h"
#include "policy/remedy.h"

Test(option, the_columns_agree_with_each_other)
{
	for (const struct option *option = option_table; option < option_table + OPTION_COUNT;
	     option++) {
		cr_expect_eq(option->is_pattern, text_equal(option->placeholder, "PATTERN"), "%s",
			     option->name);
		cr_expect(!option->share || option->is_pattern != option->names_host_path, "%s",
			  option->name);
		cr_expect(!option->is_secret || (option->reaches_network &&
						 option->is_shown_by_ps && option->is_used_up),
			  "%s", option->name);
		cr_expect(!option->names_variable || (option->works_with_landlock &&
						      option->learning == LEARNING_CARRIED),
			  "%s", option->name);
	}
}

Test(option, each_way_to_the_network_brings_the_includes_of_ssh)
{
	OPTION_EACH_WITH(id, reaches_network)
		cr_expect(feature_has_option(&ssh_feature, id), "%s", option_table[id].name);
}

Test(option, each_can_be_a_remedy_whatever_its_value)
{
	AUTO_ARENA struct arena arena = {0};

	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		const struct option *option = &option_table[id];
		const bool is_switch = option->shape == SHAPE_SWITCH;
		const struct remedy remedy = remedy_adding(id, is_switch ? NULL : "a b");

		cr_expect_eq(remedy_option(&remedy), option);
		cr_expect(is_switch ? !remedy_value(&remedy)
				    : text_equal(remedy_value(&remedy), "a b"));
		cr_expect(text_equal(remedy_describe(&arena, &remedy),
				     arena_format(&arena, "add --%s%s", option->name,
						  is_switch ? "" : " 'a b'")));
	}
}

Test(option, advice_is_never_taken_for_an_option)
{
	AUTO_ARENA struct arena arena = {0};
	const struct remedy remedy = remedy_advising("add --nest");

	cr_expect_null(remedy_option(&remedy));
	cr_expect(text_equal(remedy_describe(&arena, &remedy), "add --nest"));
}
