#include "policy/bus.h"

#include <criterion/criterion.h>

Test(bus, names_and_application_ids_are_checked)
{
	static const struct {
		const char *text;
		bool is_name, is_application;
	} cases[] = {
		{"org.example.App", true, true}, {"a.b-c", true, true},
		{"a-b.c", true, false},		 {"org.example.*", true, false},
		{"org", false, false},		 {"org..a", false, false},
		{"org.7zip", false, false},	 {"org.a.", false, false},
		{"a.b\nname=c.d", false, false}, {"", false, false},
	};
	struct error err;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		cr_expect_eq(bus_check_name(cases[i].text, &err) == 0, cases[i].is_name, "%s",
			     cases[i].text);
		cr_expect_eq(bus_check_application(cases[i].text, &err) == 0,
			     cases[i].is_application, "%s", cases[i].text);
	}
}
