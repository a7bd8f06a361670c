#include "harness/accounts.h"

void accounts_give_subuids(void)
{
	as_root("echo tester:300000:65536 >/etc/subuid; echo 4242:400000:65536 >/etc/subgid");
}

void accounts_allow_sudo(void)
{
	as_root("sed -i '/:4343:/d' /etc/passwd /etc/group\n"
		"echo guest:x:4343:4343::/nonexistent:/bin/sh >>/etc/passwd; echo guest:x:4343: >>/etc/group\n"
		"printf '%s:*:20000::::::\\n' tester guest >>/etc/shadow\n"
		"printf 'Defaults use_pty, !fqdn, !syslog, lecture=never\\n"
		"tester ALL=(guest) NOPASSWD: %s\\n' $T/bin/fortify >/etc/sudoers");
}

void accounts_install_fsu(void)
{
	as_root("mount -t tmpfs -o mode=755 tmpfs /var/lib\n"
		"make -s -C $SOURCE BUILD=$T/fsu FORTIFY_PATH=$T/bin/fortify fsu\n"
		"make -s -C $SOURCE BUILD=$T/fsu PREFIX=$T install-fsu\n"
		"echo '4242 7' >/etc/fsurc; chmod 400 /etc/fsurc");
}
