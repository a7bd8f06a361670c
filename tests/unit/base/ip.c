#include "base/ip.h"

#include <criterion/criterion.h>

#include "base/text.h"

Test(ip, addresses_fall_into_their_classes)
{
	static const char *const cases[][2] = {
		{"loopback",
		 "127.0.0.1 127.255.0.9 0.0.0.0 :: ::1 ::ffff:127.0.0.1 64:ff9b::7f00:1"},
		{"link-local", "169.254.0.0 169.254.255.255 fe80::1 febf::1 2002:a9fe:101::"},
		{"private", "10.0.0.0 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 fd00::1"},
		{"reserved", "198.19.0.1 224.0.0.1 255.255.255.255 ff02::1 ::10.0.0.1"},
		{NULL, "9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 169.255.0.0 100.128.0.0 "
		       "203.0.113.1 2001:db8::1 64:ff9b::cb00:7101"},
	};
	AUTO_ARENA struct arena arena = {0};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		text_list addresses = text_split(&arena, cases[i][1], " ");
		struct ip ip;

		LIST_EACH(address, addresses) {
			cr_assert(ip_parse(*address, &ip));
			cr_expect(cases[i][0] ? text_equal(ip_class(&ip), cases[i][0])
					      : !ip_class(&ip),
				  "%s", *address);
		}
	}
}

Test(ip, a_range_holds_only_its_own_family)
{
	struct ip_range all_v6 = ip_range_of("::/0");
	struct ip_range all_v4 = ip_range_of("1.2.3.4/0");
	struct ip_range range;

	cr_expect(ip_in_range(&all_v4.start, &all_v4) && ip_in_range(&all_v6.start, &all_v6));
	cr_expect(!ip_in_range(&all_v4.start, &all_v6) && !ip_in_range(&all_v6.start, &all_v4));
	cr_expect(!ip_parse_range("1.2.3.4/33", &range) && !ip_parse_range("1.2.3/8", &range));
}
