#include "harness/internet.h"

#include "harness/shell.h"

void internet_serve(const char *name, int port, const char *script)
{
	world_act_as_root();
	background(name, format("exec ip netns exec far %s", script));
	eventually(format("ss -N far -Htl sport = %d | grep .", port));
	world_act_as_user();
}

void internet_create_empty(void)
{
	as_root("ip netns add far; ip link add near type veth peer name far netns far\n"
		"for a in 203.0.113.1/24 10.9.0.1/24 '2001:db8::1/64 nodad'; do "
		"ip address add $a dev near; done\n"
		"for a in 203.0.113.{10,11}/24 10.9.0.10/24 '2001:db8::10/64 nodad'; do "
		"ip -n far address add $a dev far; done\n"
		"ip link set near up; ip -n far link set far up; ip -n far link set lo up\n"
		"rm -f /etc/hosts /etc/resolv.conf\n"
		"printf '%s\\n' 'nameserver 203.0.113.10' 'options timeout:1' >/etc/resolv.conf\n"
		"printf '%s\\n' '127.0.0.1 localhost loop.test' '203.0.113.1 self.test' "
		"'203.0.113.10 good.test a.b.good.test notgood.test' '203.0.113.11 other.test' "
		"'2001:db8::10 six.test' '10.9.0.10 inner.test' >/etc/hosts");
}

void internet_create(void)
{
	internet_create_empty();
	internet_serve("peer", 7, "peer serve 7");
	internet_serve("peer", 80, "peer serve 80");
}

static void make_certificate(void)
{
	succeeds(
		"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
		"-addext subjectAltName=DNS:good.test,DNS:other.test -keyout $T/tls.key -out ca.pem");
}

void internet_create_with_node(const char *server)
{
	internet_create_empty();
	make_certificate();
	internet_serve("node", 443, format("node $SOURCE/tests/%s $T/tls.key ca.pem", server));
}

void internet_create_with_echo(void)
{
	internet_create_with_node("echo_server.js");
}

void internet_serve_https(void)
{
	make_certificate();
	internet_serve("https", 443, "servers.py https ca.pem $T/tls.key");
}

void internet_serve_ssh(void)
{
	succeeds("ssh-keygen -qN '' -t ed25519 -f key");
	as_root("mkdir /run/sshd; sed -i s,Tester:/nonexistent,Tester:/, /etc/passwd; ssh-keygen -qN '' -t ed25519 -f /run/host-key\n"
		"echo 'tester:*:20000::::::' >>/etc/shadow");
	internet_serve("sshd", 22,
		       "/usr/sbin/sshd -Def /dev/null -h /run/host-key -o StrictModes=no "
		       "-o AuthorizedKeysFile=$PWD/key.pub");
}
