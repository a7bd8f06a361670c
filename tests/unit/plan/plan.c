/* Planning, for an imaginary host on which every path that is named is a directory. */
#include "plan/plan.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "plan/tree.h"
#include "policy/flags.h"

static struct policy policy;
static struct facts facts;
static struct plan plan;
static struct error err;

static void imagine_host(void)
{
	facts.sandbox_id = "id";
	facts.landlock_abi = 6;
	facts.identity.method = IDS_CALLER;
	facts.store = "/var/tmp/fortify-1000";
	facts.caller = (struct caller_facts){.uid = 1000,
					     .gid = 100,
					     .user = "ann",
					     .full_name = "",
					     .group = "users",
					     .home = "/home/ann",
					     .accounts_home = "/bin/sh",
					     .shell = "/home/ann/work"};
}

static void forget_host(void)
{
	plan_free(&plan);
	facts_free(&facts);
	policy_free(&policy);
}

TestSuite(plan, .init = imagine_host, .fini = forget_host);

static int build(const char *line)
{
	text_list words = text_split(&policy.arena, line, " ");

	cr_assert_eq(
		flags_parse((char *const *)words.items, (struct flag[]){{0}}, true, &policy, &err),
		0);
	for (size_t id = 0; id < OPTION_COUNT; id++)
		POLICY_EACH(setting, &policy, id)
			LIST_ADD(&facts.arena, facts.paths[id],
				 (struct host_path){.path = setting->text, .mode = S_IFDIR});
	return plan_build(&policy, &facts, &plan, &err);
}

Test(plan, parents_come_first_and_each_place_has_one_op)
{
	cr_assert_eq(build("--rw /a/b --ro /a-b --rw /a --ro /a --tmpfs /a/b/c --rw /tmp"), 0);
	for (size_t i = 0; i < plan.spec.mounts.count; i++)
		cr_expect_eq(tree_at(&plan.spec.mounts, plan.spec.mounts.items[i].target),
			     &plan.spec.mounts.items[i]);
	cr_expect_str_eq(tree_holder(&plan.spec.mounts, "/a/x")->origin, "--ro /a");
	cr_expect_str_eq(tree_holder(&plan.spec.mounts, "/a/b/x")->origin, "--rw /a/b");
	cr_expect_str_eq(tree_holder(&plan.spec.mounts, "/tmp")->origin, "--rw /tmp");
}

Test(plan, an_ops_cause_agrees_with_its_origin)
{
	cr_assert_eq(build("--rw /a --tmpfs /b --rw-at /c /d --symlink /a /e"), 0);
	LIST_EACH(op, plan.spec.mounts) {
		cr_expect_eq(op->cause == CAUSE_DEFAULT, text_equal(op->origin, ORIGIN_DEFAULT),
			     "%s", op->target);
		cr_expect_eq(op->cause == CAUSE_PLACED_SHARE, text_equal(op->target, "/d"), "%s",
			     op->target);
	}
}

Test(plan, private_directories_stay_private_beneath_a_share)
{
	cr_assert_eq(build("--ro /"), 0);
	cr_expect_null(tree_host_path(&plan.arena, &plan.spec.mounts, "/home/ann/.ssh"));
	cr_expect_str_eq(tree_host_path(&plan.arena, &plan.spec.mounts, "/srv"), "/srv");
	cr_expect_str_eq(plan.spec.command.directory, "/home/ann");
}

Test(plan, a_loop_of_links_is_refused)
{
	cr_expect_eq(build("--symlink /b /a --symlink /a /b --tmpfs /a/x"), -ELOOP);
}

Test(plan, an_odd_name_cannot_add_an_account)
{
	facts.caller.user = "ann\nevil:x:0:0";
	cr_assert_eq(build("true"), 0);
	cr_expect_null(strstr(tree_at(&plan.spec.mounts, "/etc/passwd")->file.bytes, "evil"));
}

Test(plan, roots_shares_are_id_mapped)
{
	facts.caller.uid = facts.caller.gid = 0;
	facts.root =
		(struct root_facts){.is_privileged = true, .spare_uid = 7000, .spare_gid = 7000};
	cr_assert_eq(build("--rw /src"), 0);
	cr_expect(plan.ids.uid == 0 && plan.ids.host_uid == 7000);
	cr_expect(tree_at(&plan.spec.mounts, "/src")->bind.id_mapped);
	cr_expect_eq(plan.warnings.count, 0);
}

Test(plan, a_kernel_without_scopes_is_noted)
{
	facts.landlock_abi = 2;
	cr_assert_eq(build("--net"), 0);
	cr_expect_not(plan.spec.landlock.scopes);
	cr_expect_not_null(strstr(text_join(&plan.arena, &plan.notes, "\n"), "abstract sockets"));
}

Test(plan, its_spec_reaches_init_whole_or_not_at_all)
{
	struct spec copy = {0};

	cr_assert_eq(build("--rw /a --hostname box --nest -- run this"), 0);

	struct bytes bytes = codec_encode(&plan.arena, spec_code, &plan.spec);

	cr_assert_eq(codec_decode(&plan.arena, spec_code, bytes, &copy, &err), 0);
	cr_expect_str_eq(text_join(&plan.arena, &copy.command.words, " "), "run this");
	cr_expect_str_eq(tree_at(&copy.mounts, "/etc/hostname")->file.bytes, "box\n");
	cr_expect_eq(copy.filter, plan.spec.filter);
	while (bytes.size-- > 0) {
		AUTO_ARENA struct arena arena = {0};

		cr_assert_eq(codec_decode(&arena, spec_code, bytes, &(struct spec){0}, &err),
			     -EPROTO);
	}
}
