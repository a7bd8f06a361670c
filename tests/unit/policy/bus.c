#include "policy/bus.h"

#include <criterion/criterion.h>

Test(bus, names_and_application_ids_are_checked)
{
	static const struct {
		const char *text;
		bool is_name, is_application;
	} cases[] = {
		{.text = "org.example.App", .is_name = true, .is_application = true},
		{.text = "a.b-c", .is_name = true, .is_application = true},
		{.text = "a-b.c", .is_name = true, .is_application = false},
		{.text = "org.example.*", .is_name = true, .is_application = false},
		{.text = "org", .is_name = false, .is_application = false},
		{.text = "org..a", .is_name = false, .is_application = false},
		{.text = "org.7zip", .is_name = false, .is_application = false},
		{.text = "org.a.", .is_name = false, .is_application = false},
		{.text = "a.b\nname=c.d", .is_name = false, .is_application = false},
		{.text = "", .is_name = false, .is_application = false},
	};
	struct error err;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		cr_expect_eq(bus_check_name(cases[i].text, &err) == 0, cases[i].is_name, "%s",
			     cases[i].text);
		cr_expect_eq(bus_check_application(cases[i].text, &err) == 0,
			     cases[i].is_application, "%s", cases[i].text);
	}
}
